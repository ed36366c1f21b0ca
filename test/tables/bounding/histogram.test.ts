import { expect, test } from 'vitest'
import { KeyTable } from '../../../src/columns/numbering/key-table.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { noiseless, times, total, trueCells, valuesOf } from '../cases.js'

/** Within 5 standard deviations of a binomial's mean: a false alarm in 6·10⁻⁷ of seeds, for each count. */
function expectBinomial(count, trials, chance) {
  expect(Math.abs(count - trials * chance)).toBeLessThan(5 * Math.sqrt(trials * chance * (1 - chance)))
}

const UNITS = 4000
const users = times(UNITS, (user) => user)
const oneRowEach = (key) => ({ user: users, key: users.map(() => key) })

test.each([1, 3, 5, 17])('a cap of %i holds across batches, and favours neither early nor late rows', (cap) => {
  const options = { by: { key: { count: 20 } }, unit: 'user', maxContributions: cap }
  const counts = valuesOf(options, ...times(20, oneRowEach))
  expect(total(counts)).toBe(cap * UNITS)
  for (const count of counts) expectBinomial(count, UNITS, cap / 20)
})

test('maxCells picks among cells alike, however many rows each has', () => {
  const options = { by: { key: { count: 4 } }, unit: 'user', maxCells: 2, maxPerCell: 2 }
  const counts = valuesOf(options, ...[0, 0, 0, 0, 0, 1, 2, 1, 3, 3, 2, 0].map(oneRowEach))
  expect(total(counts)).toBe(4 * UNITS)
  for (const count of counts) expectBinomial(count / 2, UNITS, 1 / 2)
})

test('maxPerCell picks among the values of a cell alike', () => {
  const options = { by: {}, unit: 'user', maxCells: 1, maxPerCell: 1, sum: { column: 'key', lower: 0, upper: 1 } }
  expectBinomial(valuesOf(options, ...[1, 0, 0, 0].map(oneRowEach))[0], UNITS, 1 / 4)
  expectBinomial(valuesOf(options, ...[0, 0, 0, 1].map(oneRowEach))[0], UNITS, 1 / 4)
})

test('rows outside the domain use up none of a cap', () => {
  const key = [...times(99, () => 'other'), 'a']
  expect(valuesOf({ by: { key: ['a'] }, unit: 'user', maxContributions: 1 }, { key, user: key.map(() => 7) })).toEqual([
    1,
  ])
})

test('every spelling of a unit is one unit, and no two units are merged', () => {
  const options = { by: {}, unit: 'user', maxContributions: 1 }
  const same = [
    [1, 1n, '1'],
    [0, -0, '0'],
    ['é', 'e\u0301'],
    [2n ** 64n, '18446744073709551616'],
    [2 ** 40, 2n ** 40n],
  ]
  for (const user of same) expect(valuesOf(options, { user })).toEqual([1])
  const distinct = [
    1,
    '01',
    '1.0',
    ' 1',
    2 ** 32 + 1,
    -1,
    2 ** 32 - 1,
    '',
    '-0',
    0,
    2n ** 53n,
    2n ** 53n + 1n,
    '__proto__',
  ]
  expect(valuesOf(options, { user: distinct })).toEqual([distinct.length])
})

test.each([
  ['small', (unit) => unit],
  ['wide', (unit) => (unit - 500) * 2 ** 32 + 1],
  ['bigint', (unit) => BigInt(unit)],
  ['text', (unit) => `user-${unit}`],
  ['long text', (unit) => `${'語'.repeat(unit % 10 ? 9 : 0)}${'x'.repeat(unit === 1 ? 20_000 : 40)}${unit}`],
  ['128-bit', (unit, row) => (row % 3 ? 2n ** 127n + BigInt(unit) : String(2n ** 127n + BigInt(unit)))],
  ['differently spelt', (unit, row) => `${row % 3 ? '\u0958é' : '\u0915\u093ce\u0301'}${unit}`],
  ['partly text', (unit) => (unit === 999 ? 'last' : String(unit))],
])('a large batch of %s ids keeps rows with their values, and agrees with small batches on who is who', (_, idOf) => {
  const rows = times(40_000, (row) => ({ user: idOf(row % 1000, row), key: row % 8, x: row % 8 }))
  const options = {
    by: { key: { count: 7 } },
    unit: 'user',
    maxContributions: 5,
    mean: { column: 'x', lower: 0, upper: 9 },
  }
  const made = noiseless(options).add(rows.slice(0, 1000)).add(rows)
  const released = [...made.release().rows()]
  expect(released.map(({ count }) => Math.round(count))).toEqual(times(7, () => 625))
  for (const { key, value } of released) expect(value).toBeCloseTo(key, 5)
  expect(made.diagnostics()).toMatchObject({ units: 875, rowsOutsideDomain: 5125, rowsKept: 4375 })
})

test.each([{ maxContributions: 1 }, { maxCells: 1, maxPerCell: 1 }])('entropy that fails loses nothing: %o', (cap) => {
  let isBroken = true
  const source = insecureSeededEntropy(1)
  const entropy = (bytes) => (isBroken ? undefined : source(bytes))
  const made = noiseless({ by: { key: { count: 2 } }, unit: 'user', ...cap, entropy })
  const batch = { key: [0, 1, 1], user: ['a', 'a', 'b'] }
  expect(() => made.add(batch)).toThrow(laplaceError('ENTROPY_FAILED'))
  isBroken = false
  made.add(batch)
  isBroken = true
  expect(() => made.diagnostics()).toThrow(laplaceError('ENTROPY_FAILED'))
  isBroken = false
  expect(made.diagnostics()).toMatchObject({ rows: 3, units: 2, rowsKept: 2 })
})

test('texts that differ only in trailing zeros are distinct, and come back whole', () => {
  const texts = times(9, (length) => '\0'.repeat(length)).flatMap((zeros) => [zeros, `ÿ${zeros}`])
  const table = new KeyTable(100, 'Too many.')
  expect(texts.map((text) => table.textOf(table.idOf(text, true)))).toEqual(texts)
})

test('a key that lost all of its rows to the cap is no candidate', () => {
  const options = { by: { key: 'unknown' }, delta: 0.1, unit: 'user', maxContributions: 2 }
  const { cells } = trueCells(options, { key: times(50, String), user: times(50, () => 1) })
  expect(cells.counts.filter((count) => count > 0)).toHaveLength(2)
})

test('the table of keys tells apart texts whose hashes collide, forgets on request, and refuses past its limit', () => {
  // Among this many texts about ten pairs share a 32-bit hash.
  const texts = times(300_000, (index) => `${Math.imul(index, 0x2545f491).toString(36)}ÿ語`)
  const table = new KeyTable(texts.length, 'Too many.')
  expect(texts.every((text, index) => table.idOf(text, true) === index)).toBe(true)
  expect(() => table.idOf('one more', true)).toThrow(laplaceError('LIMIT_EXCEEDED', 'Too many.'))
  table.truncate(1000)
  expect(texts.every((text, index) => table.idOf(text, false) === (index < 1000 ? index : -1))).toBe(true)
  expect(table.idOf('one more', true)).toBe(1000)
  expect([table.textOf(999), table.textOf(1000)]).toEqual([texts[999], 'one more'])
})

test.each([undefined, 'skip'])('typed columns are neither changed nor held on to, with missing: %s', (missing) => {
  const made = noiseless({ by: { key: { count: 2 } }, unit: 'user', sum: { column: 'x', maxTotal: 9 }, missing })
  const [key, x] = [Int32Array.of(0, 1, 1), Float64Array.of(1, 2, 4)]
  made.add({ key, x, user: [1, 2, missing ? null : 3] })
  expect([...key, ...x]).toEqual([0, 1, 1, 1, 2, 4])
  for (const column of [key, x]) column.fill(0)
  expect(Array.from(made.release().values, Math.round)).toEqual([1, missing ? 2 : 6])
})
