// The seeds are fixed. With others, each comparison would reject correct code with probability under 10⁻⁹.
import { expect, test } from 'vitest'
import { markingScale, thinning } from '../../../src/exact/rare-events.js'
import { histogram, parseRelease, tabulate } from '../../../src/index.js'
import { Sampler } from '../../../src/kernel/sampler.js'
import { shownCells } from '../../../src/tables/release/empty-cells.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { chiSquaredExcess, FALSE_ALARM, surprise, upperTail } from '../../helpers/statistics.js'
import { noiseless, times, total } from '../cases.js'

const by = { page: { count: 1e7 }, country: ['de', 'fr'], hour: { count: 50_000 } }
const expectRate = (count, trials, chance) =>
  expect(surprise(count, trials, chance)).toBeLessThan(Math.log(2 / FALSE_ALARM))

test.each([
  [1, 1],
  [3, 4],
  [0.5, 2],
])('at scale %d and from %d, it gives what noising every cell does', (scale, least) => {
  const size = 120_000
  const truthOf = (cell) => [0, 0, 0, 1, 0, 5][cell % 6]
  const cells = times(size, (cell) => cell).filter(truthOf)
  const source = { entropy: insecureSeededEntropy(scale) }
  const sampler = new Sampler('discrete', scale, source)
  const values = Float64Array.from(cells, truthOf)
  sampler.noiseArray(values, values)
  const sparse = shownCells({ cells, values }, size, least, sampler, source)
  const options = {
    epsilon: 1 / scale,
    by: { key: { count: size } },
    counted: { column: 'n', sensitivity: 1 },
    hideBelow: least,
  }
  const dense = [
    ...noiseless(options)
      .add({ key: cells, n: cells.map(truthOf) })
      .release()
      .rows(),
  ]

  // Outcomes by the cell's place in its group of six, and by value: hidden, just shown, or higher.
  const outcomes = (shown) => {
    const counts = times(18, (bin) => (bin % 3 === 0 ? size / 6 : 0))
    for (const { key, value } of shown) {
      counts[3 * (key % 6)]--
      counts[3 * (key % 6) + (value === least ? 1 : 2)]++
    }
    return counts
  }
  const due = times(6, (cell) => {
    const [shown, higher] = [least, least + 1].map((edge) => upperTail('discrete', scale, edge - truthOf(cell)))
    return [1 - shown, shown - higher, higher].map((chance) => (chance * size) / 6)
  }).flat()
  expect(sparse.cells.every((cell, at) => at === 0 || cell > sparse.cells[at - 1])).toBe(true)
  for (const shown of [dense, sparse.cells.map((key, at) => ({ key, value: sparse.values[at] }))]) {
    expect(chiSquaredExcess(outcomes(shown), due, 12)).toBeLessThan(1)
  }
})

test('the first and the last cell are shown as often as any, and none past the end', () => {
  const source = { entropy: insecureSeededEntropy(1) }
  const sampler = new Sampler('discrete', 2, source)
  const shown = times(600, () => shownCells({ cells: [], values: [] }, 3, 1, sampler, source).cells).flat()
  for (const cell of [0, 1, 2]) expectRate(shown.filter((one) => one === cell).length, 600, upperTail('discrete', 2, 1))
  expect(Math.max(...shown)).toBe(2)
})

test.each([
  [1, 1],
  [1, 20],
  [1, 30],
  [2 ** 40, 1],
  [0.01, 1],
])('marks at scale %d from %d are thinned to the very chance', (scale, least) => {
  const kept = upperTail('discrete', scale, least) / -Math.expm1(-1 / markingScale(scale, least))
  const isKeptAt = (u) => {
    const words = times(8, (at) => Math.floor((u * 2 ** (32 * at + 32)) % 2 ** 32))
    return thinning(scale, least, () => words.shift())()
  }
  expect(kept).toBeLessThanOrEqual(1 + 1e-15)
  expect(isKeptAt(kept * (1 - 1e-12))).toBe(true)
  expect(isKeptAt(kept * (1 + 1e-12))).toBe(false)
})

test('10¹² cells give the occupied ones and the empty ones due, in the order of their keys', () => {
  const made = noiseless({ epsilon: 1, by, rowIsUnit: true, hideBelow: 18.5 })
  expect(made.expectedEmptyShown).toBeCloseTo(1e12 * upperTail('discrete', 1, 19), 6)
  const result = made
    .add(times(120, (at) => ({ page: at % 2 ? 0 : 1e7 - 1, country: at % 2 ? 'de' : 'fr', hour: at % 2 ? 0 : 49_999 })))
    .release()
  const rows = [...result.rows()]
  expect([rows[0], rows.at(-1)]).toEqual([
    { page: 0, country: 'de', hour: 0, value: expect.closeTo(60, -1.7) },
    { page: 1e7 - 1, country: 'fr', hour: 49_999, value: expect.closeTo(60, -1.7) },
  ])
  expectRate(rows.length - 2, 1e12, upperTail('discrete', 1, 19))
  expectRate(rows.filter(({ value }) => value === 19).length, rows.length - 2, 1 - Math.exp(-1))
  expectRate(rows.filter(({ page }) => page < 5e6).length, rows.length, 0.5)
  expect(rows.every(({ page }, at) => at === 0 || page >= rows[at - 1].page)).toBe(true)
  expect([...result.values]).toEqual(rows.map(({ value }) => value))
  expect(result.delta).toBe(0)

  const again = parseRelease(JSON.stringify(result))
  expect([again.toJSON().version, total(again.values), [...again.rows()]]).toEqual([3, total(result.values), rows])
})

test('one dimension may have 2⁵³ − 1 keys, given in any form', () => {
  const last = Number.MAX_SAFE_INTEGER - 1
  const made = noiseless({ by: { id: { count: last + 1 } }, rowIsUnit: true, hideBelow: 1 })
  const result = made.add({ id: [last, BigInt(last), String(last), 5, last + 1, -1, 0.5, null] }).release()
  expect([...result.rows()]).toEqual([
    { id: 5, value: 1 },
    { id: last, value: 3 },
  ])
})

test('too many empty cells is an error before any data, which names a hideBelow that would do', () => {
  const make = (hideBelow) => () => histogram({ epsilon: 1, by, rowIsUnit: true, hideBelow })
  for (const hideBelow of [-3, 0, 10])
    expect(make(hideBelow)).toThrow(laplaceError('LIMIT_EXCEEDED', 'hideBelow of 11 would do'))
  expect(make(11)().expectedEmptyShown).toBeLessThan(2 ** 24)
})

test('only a count alone with hideBelow may pass 2²⁸ cells, and nothing may pass 2⁵³ − 1', () => {
  const sum = { column: 'x', lower: 0, upper: 1 }
  const options = { epsilon: 1, rowIsUnit: true }
  const measures = { count: { kind: 'count' }, sum: { kind: 'sum', ...sum } }
  for (const make of [
    () => histogram({ ...options, by }),
    () => histogram({ ...options, by, sum, hideBelow: 99 }),
    () => histogram({ ...options, by: { a: { count: 2 ** 27 }, b: { count: 2 ** 26 } }, hideBelow: 99 }),
    () => tabulate({ ...options, dimensions: by, tables: { t: { by: ['page', 'hour'], measures, hideBelow: 99 } } }),
  ]) {
    expect(make).toThrow(laplaceError('LIMIT_EXCEEDED', 'a count alone with hideBelow'))
  }
})

test('with no seed, cells that come in any order keep their own counts', () => {
  const pages = Array.from({ length: 500 }, (_, at) => (at * 7919) % 1009)
  const rows = pages.flatMap((page) => Array.from({ length: 1 + (page % 3) }, () => ({ page, hour: page % 7 })))
  const by = { page: { count: 1e9 }, hour: { count: 1e4 } }
  const shown = histogram({ epsilon: 1e9, rowIsUnit: true, by, hideBelow: 2 }).add(rows).release()
  const expected = pages.filter((page) => page % 3 > 0).sort((a, b) => a - b)
  expect([...shown.rows()]).toEqual(expected.map((page) => ({ page, hour: page % 7, value: 1 + (page % 3) })))
})
