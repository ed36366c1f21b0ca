// specification.test.ts shows which rows are kept. These are the cap's real draws, its limits and its memory.
import { afterEach, describe, expect, test, vi } from 'vitest'
import { EntropyPool } from '../../../src/base/entropy.js'
import { SIZES } from '../../../src/tables/bounding/cap.js'
import * as choices from '../../../src/tables/bounding/choices.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { times } from '../cases.js'
import { add, FORMS, groupBy, keptBy, newCap, SMALL } from './helpers.js'

afterEach(() => {
  vi.restoreAllMocks()
  vi.unstubAllGlobals()
})

describe.each([
  ['rows', { maxRows: 2 }, [0, 1, 2, 3, 4]],
  ['rows of one cell', { maxRows: 2, maxCells: 1 }, [0, 1, 2, 3, 4]],
  ['cells', { maxRows: 1, maxCells: 2 }, [0, 0, 1, 2, 0, 3, 1, 4, 2]],
])('a unit keeps every pair of its five %s equally often', (name, limits, items) => {
  const users = Int32Array.from(times(5000, Number))
  /** Within 5 standard deviations, for each of ten pairs: a false alarm in 6·10⁻⁶ of seeds. */
  function expectUniform(cap) {
    const pairs = groupBy(keptBy(cap), ({ rows }) =>
      rows
        .map(([, item]) => item)
        .sort()
        .join(),
    )
    expect([...pairs.values()].map(([{ rows }]) => rows.length)).toEqual(times(10, () => 2))
    for (const { length } of pairs.values()) expect(Math.abs(length - 500)).toBeLessThan(106)
  }

  /** Each unit gets each of `some`, as a value and as a cell. */
  function addEach(cap, some) {
    const values = some.flatMap((item) => times(users.length, () => item))
    const cells = name === 'rows of one cell' ? values.map(() => 0) : values
    add(
      cap,
      some.flatMap(() => [...users]),
      cells,
      [values],
    )
  }

  test('in one batch', () => {
    const cap = newCap({ ...limits, valueColumns: 1 }, { ...SIZES, fewRows: 0 })
    addEach(cap, items)
    expectUniform(cap)
  })

  test('when sampled after every row', () => {
    const cap = newCap({ ...limits, valueColumns: 1 }, { ...SIZES, fewRows: 0 })
    for (const item of items) {
      addEach(cap, [item])
      keptBy(cap)
    }
    expectUniform(cap)
  })
})

test.each([30, 300])('the same %i rows are kept until the next batch', (length) => {
  const cap = newCap({ maxRows: 2 }, SMALL)
  const users = times(length, (row) => row % 3)
  add(cap, users, users.keys())
  expect(keptBy(cap)).toEqual(keptBy(cap))
})

test.each(Object.keys(FORMS))('a missing unit is refused by its row, as %s', (form) => {
  const cap = newCap({ maxRows: 2 }, SMALL)
  const users = times(99, (row) => (row === 77 ? null : row % 9))
  const error = expect.objectContaining({ column: 'user', row: 77 })
  expect(() => add(cap, FORMS[form](users), users.keys())).toThrow(error)
  expect(keptBy(cap)).toEqual([])
})

test('when entropy fails as earlier rows are sampled, the batch is refused and those are not lost', () => {
  let isBroken = false
  const source = insecureSeededEntropy(1)
  const cap = newCap({ maxRows: 2 }, SMALL, (bytes) => (isBroken ? undefined : source(bytes)))
  const users = times(500, (row) => row % 50)
  add(cap, users, users.keys())
  isBroken = true
  expect(() => add(cap, ['new'], [0])).toThrow(laplaceError('ENTROPY_FAILED'))
  isBroken = false
  expect(keptBy(cap).map(({ rows }) => rows.length)).toEqual(times(50, () => 2))
})

test.each(['values', 'dictionary'])('the batch that passes the limit on units is the one refused, as %s', (form) => {
  const cap = newCap({ maxRows: 1 }, { ...SMALL, mostUnits: 100 })
  const addThrice = (from, to) => {
    const users = times(3 * (to - from), (row) => `user-${from + (row % (to - from))}`)
    add(cap, FORMS[form](users), users.keys())
  }
  addThrice(0, 20)
  addThrice(10, 70)
  expect(() => addThrice(60, 101)).toThrow(laplaceError('LIMIT_EXCEEDED', 'more than 100 units'))
  addThrice(1000, 1030)
  addThrice(0, 70)
  expect(() => addThrice(70, 71)).toThrow(laplaceError('LIMIT_EXCEEDED', 'more than 100 units'))
  expect(keptBy(cap)).toHaveLength(100)
})

test('the batch that passes the limit on rows is the one refused', () => {
  const cap = newCap({ maxRows: Infinity }, { ...SMALL, mostRows: 100 })
  const addRows = (count) => add(cap, times(count, Number), times(count, Number))
  addRows(60)
  expect(() => addRows(41)).toThrow(laplaceError('LIMIT_EXCEEDED', 'too many rows'))
  addRows(40)
  expect(keptBy(cap).flatMap(({ rows }) => rows)).toHaveLength(100)
})

test('a page keeps every word of an id', () => {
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

test.each([{ maxRows: 2 }, { maxRows: 1, maxCells: 9 }])('the random choices are wiped after use: %o', (limits) => {
  for (const requests of [Infinity, 2]) {
    const source = insecureSeededEntropy(1)
    const given = []
    const cap = newCap(limits, SMALL, (bytes) => (given.push(bytes) > requests ? undefined : source(bytes)))
    const users = times(40_000, (row) => row % 500)
    add(cap, users, users.keys())
    const fills = vi.spyOn(EntropyPool.prototype, 'fill')
    const chosen = vi.spyOn(choices, 'chooseSlots')
    if (requests === 2) expect(() => keptBy(cap)).toThrow(laplaceError('ENTROPY_FAILED'))
    else keptBy(cap)
    const secrets = [fills, chosen].map(({ mock }) => mock.calls.map(([array]) => array))
    expect(secrets.every(({ length }) => length > 1)).toBe(true)
    // The pool hands out each request from its start.
    for (const array of [...secrets.flat(), given[1].subarray(0, 16)]) expect(array.some(Boolean)).toBe(false)
    vi.restoreAllMocks()
  }
})
