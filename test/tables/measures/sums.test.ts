import fc from 'fast-check'
import { expect, test } from 'vitest'
import { histogram } from '../../../src/tables/histogram.js'
import { ExactSums } from '../../../src/tables/measures/exact-sums.js'
import { noiseless, rowsOf, times, trueCells, valuesOf } from '../cases.js'

const near = (values) => values.map((value) => expect.closeTo(value, 4))

test('sums of steps are exact, and are given as doubles only when a double holds them', () => {
  const steps = fc.array(fc.integer({ min: 1 - 2 ** 52, max: 2 ** 52 - 1 }), { maxLength: 50, size: 'max' })
  const property = fc.property(steps, (added) => {
    const sums = new ExactSums(2)
    for (const step of added) sums.add(0, step)
    const exact = added.reduce((sum, step) => sum + BigInt(step), 0n)
    sums.set(1, exact)
    const double = BigInt(Number(exact)) === exact ? Number(exact) : Number.NaN
    expect([sums.get(0), sums.get(1), sums.asDouble(0), sums.asDouble(1)]).toEqual([exact, exact, double, double])
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('a sum does not depend on the order of its rows, where one in doubles does', () => {
  const x = [...times(1000, () => 1), ...times(1000, () => 2 ** -50), ...times(1000, () => -1)]
  const options = { by: {}, rowIsUnit: true, sum: { column: 'x', lower: -1, upper: 1 } }
  expect(x.reduce((sum, value) => sum + value)).toBe(0)
  for (const order of [x, x.toSorted()]) expect(trueCells(options, { x: order }).cells.sums.get(0)).toBe(2000n)
})

test('the grid comes from the bounds, values round toward zero, and a billion rows lose under a millionth of one', () => {
  const { plan, cells } = trueCells(
    { by: { key: { count: 2 } }, rowIsUnit: true, sum: { column: 'x', lower: -100, upper: 1 } },
    { key: [0, 1], x: [1.9 * 2 ** -45, -1.9 * 2 ** -45] },
  )
  expect([cells.sums.get(0), cells.sums.get(1)]).toEqual([1n, -1n])
  expect(1e9 * 2 ** plan.grid.exponent).toBeLessThan(100e-6)
})

test('sums that no double holds get the same law, on the same grid, as those that one does', () => {
  const cells = 3000
  const rows = times(cells, (key) => times(key % 2 ? 9 : 0, (row) => ({ key, x: row ? 1 : 2 ** -51 }))).flat()
  const options = { by: { key: { count: cells } }, rowIsUnit: true, sum: { column: 'x', lower: 0, upper: 1 } }
  expect(trueCells(options, rows).cells.sums.asDouble(1)).toBeNaN()
  const values = valuesOf({ ...options, epsilon: 1 }, rows)
  expect(values.every((value) => Number.isInteger(value * 2 ** 24))).toBe(true)
  for (const parity of [0, 1]) {
    const errors = values.filter((_, key) => key % 2 === parity).map((value) => Math.abs(value - 8 * parity))
    // |noise| has mean 1 and deviation 1, so this is 5 standard errors: a false alarm in 10⁻⁶ of seeds.
    expect(Math.abs(errors.reduce((sum, error) => sum + error) / errors.length - 1)).toBeLessThan(
      5 / Math.sqrt(cells / 2),
    )
  }
})

test('maxTotal scales a unit down in proportion, over all batches and only within the domain', () => {
  const options = { by: { key: ['a', 'b', 'c'] }, unit: 'user', sum: { column: 'x', maxTotal: 100 } }
  for (const size of [30, 1e3, 1e15, 5e307]) {
    const first = [
      { user: 1, key: 'a', x: size },
      { user: 1, key: 'outside', x: 1e6 },
      { user: 2, key: 'c', x: 99.5 },
    ]
    expect(valuesOf(options, first, [{ user: 1, key: 'b', x: -3 * size }])).toEqual(near([25, -75, 99.5]))
  }
  expect(valuesOf(options, { user: [1, 1], key: ['a', 'a'], x: [300, -100] })).toEqual(near([50, 0, 0]))
})

test('maxTotal is the sensitivity under any cap, and clips a unit of one row', () => {
  const sum = { column: 'x', maxTotal: 10 }
  const capped = noiseless({ by: {}, unit: 'user', maxContributions: 2, sum }).add({ user: [1, 1, 1], x: [4, 4, 4] })
  expect([capped.sensitivity, ...capped.release().values]).toEqual(near([10, 8]))
  expect(valuesOf({ by: {}, rowIsUnit: true, sum }, { x: [1e9, -11, 3n] })).toEqual(near([3]))
})

test('a sum past the largest double stays finite', () => {
  const options = { epsilon: 1e300, by: {}, rowIsUnit: true, sum: { column: 'x', lower: 0, upper: 1e308 } }
  expect(valuesOf(options, { x: [1e308, 1e308] })).toEqual([Number.MAX_VALUE])
})

test("a histogram's mean spends all of ε on its two parts, and an empty cell has none", () => {
  const mean = { column: 'x', lower: -20, upper: 10 }
  const result = histogram({ epsilon: 1, by: {}, unit: 'user', maxContributions: 3, mean }).release()
  expect(result.toJSON().partNoise).toEqual({ epsilon: 1, sensitivity: 3, noise: { kind: 'continuous', scale: 3 } })
  expect([result.noise, result.sensitivity, result.count, result.sum]).toEqual(times(4, () => undefined))
  expect(rowsOf({ by: { key: ['a', 'b'] }, rowIsUnit: true, mean }, { key: ['a', 'a'], x: [2, 1e9] })).toEqual([
    { key: 'a', count: expect.closeTo(2, 4), sum: expect.closeTo(12, 4), value: expect.closeTo(6, 4) },
    { key: 'b', count: expect.closeTo(0, 4), sum: expect.closeTo(0, 4), value: Number.NaN },
  ])
})

test('a sensitivity is rounded up', () => {
  const sum = { column: 'x', lower: 0, upper: 0.7 }
  expect(3 * 0.7).toBeLessThan(2.1)
  expect(histogram({ epsilon: 1, by: {}, unit: 'user', maxContributions: 3, sum }).sensitivity).toBe(2.1)
})
