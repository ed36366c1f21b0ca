import { expect, test } from 'vitest'
import { EntropyPool } from '../../../src/base/entropy.js'
import { KeyTable } from '../../../src/columns/numbering/key-table.js'
import { Choices } from '../../../src/tables/bounding/choices.js'
import { Log } from '../../../src/tables/bounding/log.js'
import { Slots } from '../../../src/tables/bounding/slots.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { seededRandom } from '../../helpers/strings.js'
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
  const rows = times(140_000, (row) => ({ user: idOf(row % 1000, row), key: row % 8, x: row % 8 }))
  const options = {
    by: { key: { count: 7 } },
    unit: 'user',
    maxContributions: 5,
    mean: { column: 'x', lower: 0, upper: 9 },
  }
  const made = noiseless(options).add(rows.slice(0, 1000)).add(rows)
  const released = [...made.release().rows()]
  expect(released.map(({ count }) => count)).toEqual(times(7, () => 625))
  for (const { key, value } of released) expect(value).toBeCloseTo(key, 5)
  expect(made.diagnostics()).toMatchObject({ units: 875, rowsOutsideDomain: 17_625, rowsKept: 4375 })
})

test('a large batch of text ids that fails leaves none of them behind', () => {
  let isBroken = true
  const source = insecureSeededEntropy(1)
  const entropy = (bytes) => (isBroken ? undefined : source(bytes))
  const made = noiseless({ by: {}, unit: 'user', maxContributions: 2, entropy })
  const user = times(140_000, (row) => `user-${row % 40_000}`)
  expect(() => made.add({ user })).toThrow(laplaceError('ENTROPY_FAILED'))
  isBroken = false
  expect([...made.add({ user }).release().values]).toEqual([80_000])
  expect(made.diagnostics()).toMatchObject({ rows: 140_000, units: 40_000 })
})

test('texts that differ only in trailing zeros are distinct, and come back whole', () => {
  const texts = times(9, (length) => '\0'.repeat(length)).flatMap((zeros) => [zeros, `ÿ${zeros}`])
  const table = new KeyTable(100, 'Too many.')
  expect(texts.map((text) => table.textOf(table.idOf(text, true)))).toEqual(texts)
})

test('every 16-bit word gives each choice equally often, or is refused', () => {
  for (const count of [3, 1000, 32_767]) {
    let next = 0
    const fill = (bytes) => new Uint16Array(bytes.buffer).fill(next++)
    const choices = new Choices({ fill }, 0)
    const tallies = new Int32Array(count)
    const each = Math.floor(65_536 / count)
    for (let draw = 0; draw < each * count; draw++) tallies[choices.below(count)]++
    expect(new Set(tallies)).toEqual(new Set([each]))
  }
})

test('slots take the first try just where Lemire’s method does, and otherwise draw afresh', () => {
  const random = seededRandom('slots')
  const ids = Int32Array.from(times(100_000, (row) => (row % 4 ? 0 : 1 + random.below(3000))))
  const halves = Uint16Array.from(ids, () => random.below(2 ** 16))
  const [kept, seen, redrawn] = [times(3001, () => []), times(3001, () => 0), []]
  for (const [row, id] of ids.entries()) {
    const count = ++seen[id]
    const isTaken = count <= 2 ** 16 && (halves[row] * count) % 2 ** 16 >= 2 ** 16 % count
    if (!isTaken) redrawn.push(count)
    const drawn = isTaken ? Math.floor((halves[row] * count) / 2 ** 16) : count % 5
    const slot = count <= 3 ? count - 1 : drawn
    if (slot < 3) kept[id][slot] = row
  }
  const choices = new Choices({ fill: (bytes) => bytes.set(new Uint8Array(halves.buffer)), wipeUsed() {} }, 0)
  const counts = []
  choices.below = (count) => counts[counts.push(count) - 1] % 5
  const slots = new Slots(3, 0)
  slots.offer(ids, { cells: ids.map((_, row) => row), values: [] }, 3001, choices)
  expect(counts.join()).toBe(redrawn.join())
  expect(slots.kept(3001, new Log(0)).cells.join()).toBe(kept.flat().join())
})

test('slots take each row once, though an offer fails part way and is made again', () => {
  const slots = new Slots(3, 1)
  const offer = (ids, bits) => {
    const choices = new Choices({ fill: (bytes) => bytes.fill(bits), wipeUsed() {} }, 0)
    const cells = Int32Array.from(ids.keys())
    slots.offer(Int32Array.from(ids), { cells, values: [Float64Array.from(cells)] }, 2, choices)
  }
  // Zeros settle a choice of 1 or 2, but never one of 3.
  expect(() => offer([0, 1, 1, 1], 0)).toThrow(laplaceError('ENTROPY_FAILED'))
  offer([0, 1, 1, 1, 0], 0xff)
  offer([0], 0xff)
  const { cells, values } = slots.kept(2, new Log(1))
  expect([cells.join(), values[0].join()]).toEqual(times(2, () => '0,4,0,1,2,3'))
})

test.each([
  [5, 0],
  [4, 1],
  [3, 2],
  [1, 4],
])(
  'every run of draws, taken once, samples each pair equally often from %i new items and %i earlier',
  (fresh, earlier) => {
    const choices = new Choices({}, 0)
    const tallies = new Map()
    const held = times(earlier, Number)
    const earlierSamples = earlier <= 2 ? [held] : held.flatMap((a) => held.slice(a + 1).map((b) => [a, b]))
    for (const sample of earlierSamples) {
      // The counts that are drawn below multiply to a factor of 60, so the digits of `run` take each course alike.
      for (let run = 0; run < 60; run++) {
        let rest = run
        choices.below = (count) => {
          const digit = rest % count
          rest = Math.floor(rest / count)
          return digit
        }
        const items = Int32Array.of(9, ...sample, ...times(fresh, (at) => earlier + at))
        choices.sample(items, 1, 1 + sample.length, items.length, earlier, 2)
        const pair = items.slice(1, 3).sort().join()
        tallies.set(pair, (tallies.get(pair) ?? 0) + 1)
      }
    }
    expect([...tallies.values()]).toEqual(times(10, () => 6 * earlierSamples.length))
  },
)

test('a choice among very many is not biased toward small ones', () => {
  const choices = new Choices(new EntropyPool(insecureSeededEntropy(1)), 1e4)
  expectBinomial(times(1e4, () => choices.below(3 * 2 ** 29)).filter((choice) => choice < 2 ** 29).length, 1e4, 1 / 3)
})

test('a source of zeros is an error, not a hang', () => {
  const made = noiseless({ by: {}, unit: 'user', maxContributions: 2, entropy: (bytes) => bytes.fill(0) })
  expect(() => made.add({ user: [1, 1, 1] })).toThrow(laplaceError('ENTROPY_FAILED'))
})

test.each([{ maxContributions: 1 }, { maxCells: 1, maxPerCell: 1 }])(
  'entropy that fails in add loses nothing: %o',
  (cap) => {
    let isBroken = true
    const source = insecureSeededEntropy(1)
    const entropy = (bytes) => (isBroken ? undefined : source(bytes))
    const made = noiseless({ by: { key: { count: 2 } }, unit: 'user', ...cap, entropy }).add({ key: [0], user: ['a'] })
    const before = made.diagnostics()
    expect(() => made.add({ key: [1, 1], user: ['b', 'a'] })).toThrow(laplaceError('ENTROPY_FAILED'))
    expect(made.diagnostics()).toEqual(before)
    isBroken = false
    expect([...made.add({ key: [1], user: ['c'] }).release().values]).toEqual([1, 1])
  },
)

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
