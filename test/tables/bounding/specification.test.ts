// The cap against its specification, draw for draw.
import fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { ABSENT } from '../../../src/columns/column.js'
import { SIZES } from '../../../src/tables/bounding/cap.js'
import * as choices from '../../../src/tables/bounding/choices.js'
import { keptRows } from '../../../src/tables/bounding/specification.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { seededRandom } from '../../helpers/strings.js'
import { times } from '../cases.js'
import { add, FORMS, groupBy, INTEGER_FORMS, keptBy, newCap, SMALL } from './helpers.js'

afterEach(() => vi.restoreAllMocks())

const EVERY_FORM = { ...FORMS, ...INTEGER_FORMS }

/**
 * Makes each draw depend on its count alone, so that the order of the draws does not matter. choices.test.ts shows that the
 * real ones are uniform. Setting `failsIn` makes a later call fail, as a broken source would.
 */
function scriptDraws(salt) {
  const script = {
    failsIn: Infinity,
    choose: (count) => (Math.imul(count + salt, 0x9e3779b1) >>> 8) % Math.min(count, 9),
  }
  vi.spyOn(choices, 'chooseSlots').mockImplementation((items, size) => {
    if (script.failsIn-- === 0) throw new RangeError('No draw.')
    for (let at = 0; at < items.length; at++) if (items[at] >= size) items[at] = script.choose(items[at] + 1)
  })
  return script
}

/** A row's values are its number, and one that is sometimes missing. */
const valuesOf = ({ number }) => [number, number % 3 === 0 ? Number.NaN : -number]

function addRows(cap, form, rows) {
  const values = [0, 1].map((column) => rows.map((row) => valuesOf(row)[column]))
  const [users, cells] = ['user', 'cell'].map((name) => rows.map((row) => row[name]))
  add(cap, EVERY_FORM[form](users), cells, values, true)
}

function expectSpecified(cap, rows, limits, choose) {
  const counted = rows.filter(({ user, cell }) => user !== null && cell !== ABSENT)
  const expected = [...groupBy(counted, ({ user }) => user).values()].map((own) => {
    const [kept, wholeCells] = Object.values(keptRows(own, limits, choose)).map((some) => ({
      rows: some.map((row) => [row.cell, ...valuesOf(row)]),
      isCapped: Number(some.length < own.length),
    }))
    return limits.keepsWholeCells ? { ...kept, wholeCells } : kept
  })
  const inOrder = (units) => units.sort((a, b) => a.rows[0][1] - b.rows[0][1]).map((unit) => JSON.stringify(unit))
  const [found, specified] = [keptBy(cap), expected].map(inOrder)
  expect(found.length).toBe(specified.length)
  const wrong = found.findIndex((unit, at) => unit !== specified[at])
  expect(found[wrong]).toBe(specified[wrong])
}

const LIMITS = [
  ['rows', fc.record({ maxRows: fc.constantFrom(1, 2, 3, 7, 1e12, Infinity) })],
  [
    'cells',
    fc.record({
      maxRows: fc.constantFrom(1, 2, 4, Infinity),
      maxCells: fc.constantFrom(1, 2, 3, 1e12),
      keepsWholeCells: fc.boolean(),
    }),
  ],
]
const INTEGERS = [0, 1, 2, 3, 7, -1, -2, -99, 2 ** 31 - 1, -(2 ** 31)]
const OTHERS = [2 ** 32 - 1, -(2 ** 40), '', 'a', '-0', 'user-12', 'é'.repeat(9), 'x'.repeat(40), 'x'.repeat(41), null]

const batches = fc.array(
  fc.record({
    form: fc.constantFrom(...Object.keys(EVERY_FORM), 'int32', 'dictionary'),
    length: fc.oneof(fc.nat(9), fc.constantFrom(39, 40, 41, 42), fc.nat(150)),
    after: fc.constantFrom('nothing', 'nothing', 'read', 'a bad batch', 'a failed draw'),
  }),
  { minLength: 1, maxLength: 9 },
)

test.each(LIMITS)('a cap on %s keeps what is specified, through any batches, reads and failures', (_, anyLimits) => {
  const property = fc.property(anyLimits, batches, fc.nat(), (limits, steps, seed) => {
    const random = seededRandom(`rows ${seed}`)
    const script = scriptDraws(seed)
    const cap = newCap({ ...limits, valueColumns: 2 }, SMALL, insecureSeededEntropy(seed))
    const all = []
    for (const { form, length, after } of steps) {
      const ids = form in FORMS ? [...INTEGERS, ...OTHERS] : INTEGERS
      const rowAt = (at) => ({
        user: ids[random.below(ids.length)],
        cell: random.below(7) - 1,
        number: all.length + at,
      })
      const rows = times(length, rowAt)
      addRows(cap, form, rows)
      all.push(...rows)
      if (after === 'read') expectSpecified(cap, all, limits, script.choose)
      if (after === 'a bad batch') {
        const bad = [...times(length, rowAt), { user: {}, cell: 0, number: 0 }]
        expect(() => addRows(cap, 'values', bad)).toThrow(laplaceError('INVALID_VALUE'))
      }
      if (after === 'a failed draw') {
        script.failsIn = random.below(6)
        try {
          keptBy(cap)
        } catch (error) {
          expect(error).toBeInstanceOf(RangeError)
        }
        script.failsIn = Infinity
      }
    }
    expectSpecified(cap, all, limits, script.choose)
  })
  fc.assert(property, { seed: 1, numRuns: 150 })
})

describe.each([{ maxRows: 3 }, { maxRows: 2, maxCells: 2, keepsWholeCells: true }])('at full size: %o', (limits) => {
  test('it keeps what is specified as it is split among shards, fills pages and reads a dictionary', () => {
    const random = seededRandom('full size')
    const { choose } = scriptDraws(1)
    const cap = newCap({ ...limits, valueColumns: 2 })
    let all = []
    for (const [form, length] of [
      ['strings', SIZES.fewRows - 3000],
      ['int32', 3000],
      ['utf8', 1],
      ['dictionary', SIZES.dictionaryRows],
      ['int32', 9000],
    ]) {
      const rows = times(length, (at) => ({
        user: random.below(4) ? random.below(3000) - 1500 : 7,
        cell: random.below(7) - 1,
        number: all.length + at,
      }))
      addRows(cap, form, rows)
      all = all.concat(rows)
    }
    expectSpecified(cap, all, limits, choose)
  })
})

test.each(Object.keys(EVERY_FORM))('in many shards, an id is one unit as %s and in every other form', (form) => {
  const ids = [...INTEGERS, ...times(200, (at) => Math.imul(at + 9, 0x2545f491))]
  for (const other of ['int32', 'utf8']) {
    const cap = newCap({ maxRows: 1 }, { ...SMALL, many: { ...SMALL.many, shards: SIZES.many.shards } })
    // The first batch is split from one shard, and the others go straight to theirs.
    for (const [name, users] of [
      [form, ids.slice(0, 20)],
      [other, ids],
      [form, [...ids, ...ids]],
    ]) {
      add(cap, EVERY_FORM[name](users), users.keys())
    }
    expect(keptBy(cap).map(({ rows }) => rows.length)).toEqual(ids.map(() => 1))
  }
})

test('every run of draws, taken once, gives each pair of five rows or cells equally often', () => {
  const rows = times(5, (cell) => ({ cell }))
  for (const [given, limits] of [
    [rows, { maxRows: 2 }],
    [[rows[0], { cell: 0 }, ...rows.slice(1)], { maxRows: Infinity, maxCells: 2 }],
  ]) {
    // The counts are 3, 4 and 5, so the digits of `run` take each course once.
    const pairs = times(60, (run) => {
      let rest = run
      const choose = (count) => {
        const digit = rest % count
        rest = Math.floor(rest / count)
        return digit
      }
      return [...new Set(keptRows(given, limits, choose).kept.map(({ cell }) => cell))].sort().join()
    })
    expect([...groupBy(pairs, String)].map(([pair, { length }]) => [pair.length, length])).toEqual(
      times(10, () => [3, 6]),
    )
  }
})
