import { expect, test } from 'vitest'
import { chooseBounds, histogram, privacyBudget, tabulate } from '../../../src/index.js'
import { boundsRule } from '../../../src/tables/choose/bounds.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { confidenceBounds, FALSE_ALARM, upperTail } from '../../helpers/statistics.js'

/** Values, and the lower and upper bound that they give without noise. */
const BOUNDS_OF_VALUES = [
  [[3, 70, 100], 2, 128],
  [[-3, -70], -128, -2],
  [[-1, 0, 1], -1, 1],
  [[0, 5], 0, 8],
  [[-5, -0], -8, 0],
  [[64, 64], 32, 64],
  [[64.00000000000001], 64, 128],
  [[0, -0], 0, 1],
  [[0.001, 0.003], 2 ** -10, 2 ** -8],
  [[1e-300, Number.MIN_VALUE], 0, 2 ** -30],
  [[-1e-300], -(2 ** -30), 0],
  [[1e15], 2 ** 49, 2 ** 50],
  [[-Number.MAX_VALUE, 1e300], -(2 ** 50), 2 ** 50],
]

const EXACT = { epsilon: 1e6, column: 'x', rowIsUnit: true }
const boundsOf = (records, options?) =>
  chooseBounds({ ...EXACT, ...options })
    .add(records)
    .release()
const copies = (count, value) => new Array(count).fill(value)

test.for(BOUNDS_OF_VALUES)('without noise, %j gives %d to %d, which every measure takes', ([x, lower, upper]) => {
  const bounds = boundsOf({ x })
  expect(bounds).toEqual({ lower, upper })
  const clip = { column: 'x', ...bounds }
  for (const [epsilon, maxContributions] of [
    [1000, 1],
    [0.1, 50],
  ]) {
    const terms = { epsilon, unit: 'user', maxContributions, budget: privacyBudget({ epsilon: 1e4 }) }
    const records = { x, user: x.map((_, row) => row) }
    for (const kind of ['sum', 'mean']) {
      const counter = histogram({ ...terms, by: {}, [kind]: clip })
      expect(counter.add(records).release().interval(0, { beta: 0.05 }).upper).toSatisfy(Number.isFinite)
    }
    for (const measure of [{ kind: 'mean' }, { kind: 'variance' }, { kind: 'quantile', at: 0.5 }]) {
      const report = tabulate({ ...terms, tables: { all: { by: [], measures: { it: { ...measure, ...clip } } } } })
      const { values, interval } = report.add(records).release().tables.all.measures.it
      expect(interval?.(0, { beta: 0.05 }).upper ?? values[0]).toSatisfy(Number.isFinite)
    }
  }
})

test('every power of two is the outer edge of its bin, and the next double is in the next', () => {
  for (let power = 2 ** -29; power < 2 ** 50; power *= 2) {
    expect(boundsOf({ x: [power] })).toEqual({ lower: power / 2, upper: power })
    expect(boundsOf({ x: [-power * (1 + 2 ** -52)] })).toEqual({ lower: -2 * power, upper: -power })
  }
})

test('too few rows give undefined, which is charged once and kept', () => {
  const budget = privacyBudget({ epsilon: 1 })
  const entropy = insecureSeededEntropy(1)
  const chooser = chooseBounds({ ...EXACT, epsilon: 0.1, budget, entropy }).add({ x: [1, 2, 3] })
  expect([chooser.release(), chooser.release()]).toEqual([undefined, undefined])
  expect(budget.epsilonSpent).toBeCloseTo(0.1, 12)
  expect(() => chooser.add({ x: [1] })).toThrow(laplaceError('ALREADY_RELEASED'))
  expect(boundsOf([])).toBeUndefined()
})

test('values are read as a sum reads them', () => {
  for (const value of [null, Number.NaN, Number.POSITIVE_INFINITY]) {
    expect(() => boundsOf({ x: [3, value] })).toThrow(laplaceError('INVALID_VALUE', 'x[1] is missing'))
    expect(boundsOf({ x: [3, value] }, { missing: 'skip' })).toEqual({ lower: 2, upper: 4 })
  }
  expect(() => boundsOf({ x: ['3'] })).toThrow(laplaceError('INVALID_VALUE', 'must be a number'))
})

test.for([
  [{ rowIsUnit: undefined }, 'Say who is protected'],
  [{ rowIsUnit: false, unit: 'user' }, 'unit and maxContributions'],
  [{ unit: 'user', maxContributions: 1 }, 'in one way'],
  [{ maxContributions: 1 }, 'maxContributions needs unit'],
  [{ column: undefined }, 'column must be'],
])('refuses %o', ([options, message]) => {
  expect(() => chooseBounds({ ...EXACT, ...options })).toThrow(laplaceError('INVALID_OPTION', message))
})

test.for([0.01, 0.1, 1, 50])('at ε = %d, the threshold is the least that 163 empty bins stay under', (epsilon) => {
  const { threshold } = boundsRule({ epsilon, column: 'x', unit: 'user', maxContributions: 3 })
  const anyReaches = (count) => -Math.expm1(163 * Math.log1p(-upperTail('discrete', 3 / epsilon, count)))
  expect(anyReaches(threshold)).toBeLessThanOrEqual(1e-6)
  expect(anyReaches(threshold - 1)).toBeGreaterThan(1e-6)
})

// Each of the three comparisons is a false alarm with chance 2e-9 over the seeds.
test.for([
  { who: { rowIsUnit: true }, cap: 1, epsilon: 0.5, extra: 0 },
  { who: { unit: 'user', maxContributions: 3 }, cap: 3, epsilon: 1.5, extra: 0 },
  { who: { unit: 'user', maxContributions: 3 }, cap: 3, epsilon: 1.5, extra: 50 },
])('a bin near the threshold passes as often as its law says: %j', ({ who, cap, epsilon, extra }) => {
  const options = { epsilon, column: 'x', ...who, entropy: insecureSeededEntropy(2) }
  // The worst unit has all of its rows in this bin, and far more than the cap.
  const others = boundsRule(options).threshold - 3 - Math.min(extra, cap)
  const records = { x: copies(others + extra, 100), user: [...copies(others, 0).keys(), ...copies(extra, -1)] }
  const trials = 2000
  let passed = 0
  for (let trial = 0; trial < trials; trial++) if (chooseBounds(options).add(records).release()) passed++
  const { lower, upper } = confidenceBounds(passed, trials, FALSE_ALARM)
  expect(upperTail('discrete', cap / epsilon, 3)).toSatisfy((chance) => lower < chance && chance < upper)
})

test.each([1, -1])('bounds follow a thin tail of sign %i for six bins, and stop at a gap', (sign) => {
  // At this ε a bin is full from 2 values, and in a tail from 1.
  const reach = (tail) => {
    const x = [...copies(50, 3), ...tail].map((value) => sign * value)
    const { lower, upper } = boundsOf(
      { x, user: x.map((_, row) => row) },
      { rowIsUnit: false, unit: 'user', maxContributions: 1, epsilon: 14 },
    )
    return sign > 0 ? upper : -lower
  }
  expect(boundsRule({ ...EXACT, epsilon: 14 }).threshold).toBe(2)
  expect([[], [7, 15], [7, 31], [7, 15, 31, 63, 127, 255, 511]].map(reach)).toEqual([4, 16, 8, 256])
})

test("one unit's outliers do not move the bounds, however many", () => {
  const records = {
    x: [...copies(500, 20), ...copies(500, 50), ...copies(5000, 1e9), ...copies(5000, -1e9)],
    user: [...copies(1000, 0).keys(), ...copies(10_000, 'whale')],
  }
  const options = { epsilon: 1, rowIsUnit: false, unit: 'user', maxContributions: 3, entropy: insecureSeededEntropy(3) }
  expect(boundsOf(records, options)).toEqual({ lower: 16, upper: 64 })
})
