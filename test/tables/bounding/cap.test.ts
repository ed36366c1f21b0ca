import * as arrow from 'apache-arrow'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { EntropyPool } from '../../../src/base/entropy.js'
import { ABSENT } from '../../../src/columns/column.js'
import { readBatch } from '../../../src/columns/records.js'
import { unitsIn } from '../../../src/columns/units.js'
import { Cap } from '../../../src/tables/bounding/cap.js'
import { Choices } from '../../../src/tables/bounding/choices.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { seededRandom } from '../../helpers/strings.js'
import { times } from '../cases.js'

afterEach(() => {
  vi.restoreAllMocks()
  vi.unstubAllGlobals()
})

/** The caps that leave out rows with no unit. */
const skipping = new WeakSet()

function newCap({ skipsMissing = false, ...settings }, entropy = insecureSeededEntropy(1)) {
  const pool = new EntropyPool(entropy)
  const cap = new Cap({ maxCells: undefined, valueColumns: 0, pool, ...settings })
  if (skipsMissing) skipping.add(cap)
  return cap
}

function add(cap, user, cells, ...values) {
  const rows = { cells: Int32Array.from(cells), values: values.map((column) => Float64Array.from(column)) }
  cap.add(unitsIn(readBatch({ user }, ['user']), 'user', skipping.has(cap)), rows)
}

/** Each unit's rows, as [cell, ...values]. It spoils `isCapped`, as a reader may. */
function keptBy(cap) {
  const kept = []
  for (const { cells, values, units } of cap.kept()) {
    for (let unit = 0, start = 0; unit < units.ends.length; start = units.ends[unit++]) {
      const rows = times(units.ends[unit] - start, (at) => [cells, ...values].map((column) => column[start + at]))
      kept.push({ rows, isCapped: units.isCapped[unit] })
    }
    units.isCapped.fill(1)
  }
  return kept
}

function groupBy(items, keyOf) {
  const groups = new Map()
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item])
  return groups
}

const FORMS = [
  (ids) => Int32Array.from(ids),
  (ids) => ids.map(String),
  (ids) => BigInt64Array.from(ids, BigInt),
  (ids) => arrow.vectorFromArray(ids.map(String), new arrow.Utf8()),
  (ids) => ids,
  (ids) => arrow.vectorFromArray(ids.map(String)),
  (ids) => ids.map(BigInt),
]

test.each([
  ['a few rows', { maxRows: 3 }],
  ['more rows', { maxRows: 5 }],
  ['nothing', { maxRows: Infinity }],
  ['cells and their rows', { maxRows: 2, maxCells: 3 }],
  ['cells alone', { maxRows: Infinity, maxCells: 2 }],
])('a cap on %s keeps just what it allows of each unit, whatever the batches and the form of its id', (_, limits) => {
  const random = seededRandom('batches')
  const cap = newCap({ ...limits, valueColumns: 2 })
  const all = []
  for (const [batch, size] of [1, 0, 50, 3000, 20, 35_000, 1000, 1, 9000, 2000].entries()) {
    const rows = times(size, (at) => {
      const user = random.below(4) ? random.below(1 + all.length / 8 + size / 8) - 99 : 7
      return { user, cell: random.below(user === 7 ? 900 : 7) - 1, row: all.length + at }
    })
    const [users, cells, numbers] = ['user', 'cell', 'row'].map((name) => rows.map((row) => row[name]))
    add(cap, FORMS[batch % FORMS.length](users), cells, users, numbers)
    for (const row of rows) all.push(row)
    if (size === 20 || size === 1000) keptBy(cap)
  }
  const offered = groupBy(
    all.filter(({ cell }) => cell !== ABSENT),
    ({ user }) => user,
  )
  const kept = keptBy(cap)
  expect(kept.map(({ rows }) => rows[0][1]).sort()).toEqual([...offered.keys()].sort())
  const groupOf = (cell) => (limits.maxCells ? cell : 0)
  const wrong = kept.filter(({ rows, isCapped }) => {
    const own = offered.get(rows[0][1])
    const [had, has] = [groupBy(own, ({ cell }) => groupOf(cell)), groupBy(rows, ([cell]) => groupOf(cell))]
    return !(
      rows.every(([cell, user, row]) => user === own[0].user && all[row].user === user && all[row].cell === cell) &&
      new Set(rows.map(([, , row]) => row)).size === rows.length &&
      rows.filter(([cell], at) => at === 0 || groupOf(cell) !== groupOf(rows[at - 1][0])).length === has.size &&
      has.size === Math.min(had.size, limits.maxCells ?? 1) &&
      [...has].every(([group, { length }]) => length === Math.min(had.get(group).length, limits.maxRows)) &&
      isCapped === Number(rows.length < own.length)
    )
  })
  expect(wrong.slice(0, 3)).toEqual([])
  expect(JSON.stringify(keptBy(cap))).toBe(JSON.stringify(kept))
})

describe.each([
  ['rows', { maxRows: 2 }, [0, 1, 2, 3, 4]],
  ['rows of one cell', { maxRows: 2, maxCells: 1 }, [0, 1, 2, 3, 4]],
  ['cells', { maxRows: 1, maxCells: 2 }, [0, 0, 1, 2, 0, 3, 1, 4, 2]],
])('a unit keeps every pair of its five %s equally often', (name, limits, items) => {
  // Enough that they outgrow one shard with their second rows, and are sampled three times after that.
  const users = Int32Array.from(times(20_000, Number))
  /** Within 5 standard deviations, for each of ten pairs: a false alarm in 6·10⁻⁶ of seeds. */
  function expectUniform(cap) {
    const pairs = groupBy(keptBy(cap), ({ rows }) =>
      rows
        .map(([, item]) => item)
        .sort()
        .join(),
    )
    expect([...pairs.values()].map(([{ rows }]) => rows.length)).toEqual(times(10, () => 2))
    for (const { length } of pairs.values()) expect(Math.abs(length - 2000)).toBeLessThan(212)
  }

  /** Each unit gets each of `some`, as a value and as a cell. */
  function addEach(cap, some) {
    const values = some.flatMap((item) => times(users.length, () => item))
    const cells = name === 'rows of one cell' ? values.map(() => 0) : values
    add(
      cap,
      some.flatMap(() => [...users]),
      cells,
      values,
    )
  }

  test('in one batch', () => {
    const cap = newCap({ ...limits, valueColumns: 1 })
    addEach(cap, items)
    expectUniform(cap)
  })

  test('when sampled after every row', () => {
    const cap = newCap({ ...limits, valueColumns: 1 })
    for (const item of items) {
      addEach(cap, [item])
      keptBy(cap)
    }
    expectUniform(cap)
  })
})

describe.each([{ maxRows: 2 }, { maxRows: 5 }, { maxRows: 1, maxCells: 2 }])(
  'a batch that throws leaves nothing behind: %o',
  (limits) => {
    const ids = (count, prefix) => times(count, (row) => (row % 2 ? `${prefix}-${row % 999}` : 7))
    const cellsOf = (users) => users.map((_, row) => row % 5)

    test.each([
      ['in one shard', [100, 10], ids(2000, 'bad')],
      ['as it outgrows one shard', [100, 10], ids(40_000, 'bad')],
      ['with rows in the buffers', [40_000, 900], ids(2000, 'bad')],
      ['having flushed a buffer', [40_000, 900], [...ids(2000, 900), ...ids(50_000, 'bad')]],
      ['with keys too long for a buffer', [40_000, 900], [...ids(99, 'long'.repeat(40_000)), ...ids(3000, 'bad')]],
    ])('%s', (_, sizes, bad) => {
      // A batch may draw before it fails, after which only bits that repeat make the two caps choose alike.
      const entropy = (bytes) => bytes.fill(0xff)
      const [failed, clean] = times(2, () => newCap({ ...limits, valueColumns: 1 }, entropy))
      const addToBoth = (users) => {
        for (const cap of [failed, clean]) add(cap, users, cellsOf(users), users.keys())
      }
      for (const size of sizes) addToBoth(ids(size, size))
      for (const last of [null, {}]) {
        const users = [...bad, last]
        const error = expect.objectContaining({ code: 'INVALID_VALUE', column: 'user', row: bad.length })
        expect(() => add(failed, users, cellsOf(users), users.keys())).toThrow(error)
      }
      addToBoth([...ids(500, 'later'), ...bad.slice(0, 9)])
      expect(JSON.stringify(keptBy(failed))).toBe(JSON.stringify(keptBy(clean)))
    })

    test('when entropy fails as waiting rows are sampled', () => {
      let isBroken = false
      const source = insecureSeededEntropy(1)
      const cap = newCap(limits, (bytes) => (isBroken ? undefined : source(bytes)))
      for (const users of [times(40_000, Number), times(900, (row) => -1 - row)]) add(cap, users, cellsOf(users))
      isBroken = true
      const users = ids(150_000, 'bad')
      for (const form of [users, arrow.vectorFromArray(users.map(String))]) {
        expect(() => add(cap, form, cellsOf(users))).toThrow(laplaceError('ENTROPY_FAILED'))
      }
      isBroken = false
      const kept = keptBy(cap)
      expect([kept.length, kept.filter(({ rows }) => rows.length !== 1).length]).toEqual([40_900, 0])
    })
  },
)

test('a buffer keeps every word of an id', () => {
  const texts = times(50, (length) =>
    times(length + 1, (odd) => `${'a'.repeat(odd)}b`.padEnd(length, 'a').slice(0, length)),
  ).flat()
  const cap = newCap({ maxRows: 9 })
  const users = [...texts, ...texts.toReversed()]
  add(
    cap,
    users,
    users.map(() => 0),
  )
  expect(keptBy(cap).map(({ rows }) => rows.length)).toEqual(texts.map(() => 2))
})

test('ids too long for a buffer are units like any other', () => {
  const cap = newCap({ maxRows: 2, skipsMissing: true })
  const long = times(2500, (row) => (row % 10 ? `${'x'.repeat(row % 1000 === 1 ? 140_000 : 4000)}${row % 100}` : null))
  for (const users of [long, times(40_000, () => 1), long, long.slice(1, 3)])
    add(
      cap,
      users,
      users.map(() => 0),
    )
  expect(keptBy(cap).map(({ rows }) => rows.length)).toEqual(times(92, () => 2))
})

test.each([20_000, 40_000])('units in a dictionary that %i rows share are those of other batches', (size) => {
  const cap = newCap({ maxRows: 2, valueColumns: 1, skipsMissing: true })
  const some = times(300, (row) => row)
  const ids = times(size, (row) => (row % 1000 === 999 ? null : row % 1000))
  const vector = arrow.vectorFromArray(ids.map((id) => (id === null ? null : String(id))))
  add(cap, some, some, some)
  // Every row of the units from 900 on is outside the domain.
  add(
    cap,
    vector.slice(0, 77).concat(vector.slice(77)),
    ids.map((id) => (id >= 900 ? ABSENT : id)),
    ids,
  )
  add(cap, some, some, some)
  const kept = keptBy(cap).map(({ rows }) => rows.flat())
  expect(kept.sort(([a], [b]) => a - b)).toEqual(times(900, (id) => [id, id, id, id]))
  const error = expect.objectContaining({ column: 'user', row: 999 })
  expect(() => add(newCap({ maxRows: 2 }), vector, ids.keys())).toThrow(error)
})

test('the same entropy keeps the same rows', () => {
  const users = times(40_000, (row) => `user-${row % 5000}`)
  const [first, second] = times(2, () => {
    const cap = newCap({ maxRows: 1 })
    add(cap, users, users.keys())
    return JSON.stringify(keptBy(cap))
  })
  expect(first).toBe(second)
})

/** Every array of a type that `work` makes with `new`. */
function arraysMadeBy(type, work) {
  const made = []
  const construct = (target, values) => made[made.push(new target(...values)) - 1]
  const watched = new Proxy(type, { construct })
  vi.stubGlobal(type.name, watched)
  type.prototype.constructor = watched
  try {
    work()
  } finally {
    type.prototype.constructor = type
    vi.unstubAllGlobals()
  }
  return made
}

test('a hundred rows pay for no large buffer, even under a huge cap', () => {
  const users = times(100, (row) => `user-${row % 40}`)
  const made = arraysMadeBy(Int32Array, () => add(newCap({ maxRows: 1e12, maxCells: 1e12 }), users, users.keys()))
  const bytes = [...new Set(made.map(({ buffer }) => buffer))].reduce((sum, { byteLength }) => sum + byteLength, 0)
  expect(bytes).toBeGreaterThan(65_536)
  expect(bytes).toBeLessThan(65_536 + 30_000)
})

test.each([{ maxRows: 2 }, { maxRows: 99 }, { maxRows: 1, maxCells: 99 }])(
  'the random choices are wiped after use: %o',
  (limits) => {
    for (const requests of [Infinity, 2]) {
      const source = insecureSeededEntropy(1)
      const given = []
      const cap = newCap({ ...limits, valueColumns: 1 }, (bytes) =>
        given.push(bytes) > requests ? undefined : source(bytes),
      )
      const fills = vi.spyOn(EntropyPool.prototype, 'fill')
      const rooms = vi.spyOn(Choices.prototype, 'room')
      const users = times(70_000, (row) => row % 500)
      const sampleAll = () => {
        add(cap, users, users.keys(), users)
        keptBy(cap)
      }
      if (requests === 2) expect(sampleAll).toThrow(laplaceError('ENTROPY_FAILED'))
      else sampleAll()
      const drawn = fills.mock.calls.map(([target]) => target)
      expect(drawn.length).toBeGreaterThan(1)
      const places = rooms.mock.results.map(({ value }) => value)
      // The pool hands out each request from its start.
      for (const array of [...drawn, given[0].subarray(0, 16), ...places]) {
        expect(array.some((bits) => bits !== 0)).toBe(false)
      }
      vi.restoreAllMocks()
    }
  },
)
