// The seeds are fixed. With others, each test would reject correct code with probability under 10⁻⁶.
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { intervalOf } from '../../../src/tables/measures/measure.js'
import { planHistogram } from '../../../src/tables/plan/histogram-plan.js'
import { planReport } from '../../../src/tables/plan/report-plan.js'
import { sharedFile } from '../../helpers/shared.js'
import { times, total } from '../cases.js'
import { repeated } from '../report/cases.js'

const meanOf = (xs) => total(xs) / xs.length
const TRUTHS = { mean: meanOf, variance: (xs) => meanOf(xs.map((x) => (x - meanOf(xs)) ** 2)) }
const methodOf = (measure) =>
  planReport({ epsilon: 1, rowIsUnit: true, tables: { t: { by: [], measures: { m: { column: 'x', ...measure } } } } })
    .tables[0].measures[0]

test.each(['mean', 'variance'])('with no noise, the %s is that of the clipped values', (kind) => {
  const [value] = repeated({ kind, lower: -2, upper: 8 }, [-50, 1, 2.5, 7, 99], 1, 1e11).values
  expect(value).toBeCloseTo(TRUTHS[kind]([-2, 1, 2.5, 7, 8]), 7)
})

test.each(['mean', 'variance'])('a row gives the parts of a %s whole steps, none negative, that total 2⁵¹', (kind) => {
  const any = fc.double({ min: -1e140, max: 1e140, noNaN: true })
  const nearEnds = fc
    .integer({ min: 1, max: 60 })
    .chain((bits) => fc.constantFrom(2 ** -bits, 1 - 2 ** -bits, 1.5 * 2 ** -bits))
  const property = fc.property(
    any,
    any,
    fc.array(fc.oneof(nearEnds, fc.double({ min: -1, max: 2, noNaN: true }))),
    (lower, upper, ts) => {
      fc.pre(lower < upper)
      const values = Float64Array.from(ts, (t) => lower + t * (upper - lower))
      const amounts = methodOf({ kind, lower, upper }).parts.map((part) =>
        part.amountsOf(values, { cells: new Int32Array(ts.length) }),
      )
      for (const steps of ts.map((_, row) => amounts.map((part) => part[row]))) {
        expect(steps.every((one) => Number.isInteger(one) && one >= 0)).toBe(true)
        expect(total(steps)).toBe(2 ** 51)
      }
    },
  )
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test.each(['mean', 'variance'])(
  "a %s's interval and error bound hold for any noise within the parts' bounds",
  (kind) => {
    const method = methodOf({ kind, lower: 0, upper: 1 })
    const error = method.parts[0].noise.errorBound({ beta: 0.05, cells: method.parts.length })
    const group = fc.tuple(
      fc.oneof(
        fc.constantFrom(0, 1),
        fc.integer({ min: 0, max: 64 }).map((n) => n / 64),
      ),
      fc.integer({ min: 1, max: 200 }),
    )
    const shift = fc.oneof(
      fc.constantFrom(-1, 1),
      fc.integer({ min: -9, max: 9 }).map((n) => n / 9),
    )
    let nearest = 1
    const property = fc.property(
      fc.array(group, { minLength: 1, maxLength: 3 }),
      fc.tuple(shift, shift, shift),
      (groups, shifts) => {
        const xs = Float64Array.from(groups.flatMap(([x, count]) => times(count, () => x)))
        const noisy = method.parts.map(
          (part, at) => total(part.amountsOf(xs, { cells: new Int32Array(xs.length) })) / 2 ** 51 + shifts[at] * error,
        )
        const [truth, { lower, upper }] = [TRUTHS[kind]([...xs]), method.interval(noisy, { beta: 0.05 })]
        const [estimate] = method.estimate(noisy.map((part) => Float64Array.of(part)))
        for (const inside of [truth, estimate]) expect(lower <= inside && inside <= upper).toBe(true)
        expect(Math.abs(estimate - truth)).toBeLessThanOrEqual(method.errorBound(xs.length, { beta: 0.05 }))
        if (truth > 0.1 && truth < 0.2) nearest = Math.min(nearest, truth - lower, upper - truth)
      },
    )
    fc.assert(property, { seed: 2, numRuns: 1500 })
    expect(nearest).toBeLessThan(1e-9)
  },
)

test("the interval of a histogram's mean spans what its count and sum allow", () => {
  const [method] = planHistogram({ epsilon: 1, by: {}, rowIsUnit: true, mean: { column: 'x', lower: -10, upper: 10 } })
    .tables[0].measures
  const [rows, sum] = method.parts.map(({ noise }) => noise.errorBound({ beta: 0.025 }))
  expect(intervalOf(method, [100, 50], { beta: 0.05 })).toEqual({
    lower: expect.closeTo((50 - sum) / (100 - rows), 9),
    upper: expect.closeTo((50 + sum) / (100 - rows), 9),
  })
  expect(intervalOf(method, [-40, 0], { beta: 0.05 })).toEqual({ lower: -10, upper: 10 })
})

test.for([
  ['mean', 0.11],
  ['variance', 6.5],
])('on 1,000 real ages at ε = 1, the %s has an error under %d, and intervals cover', ([kind, most], context) => {
  const lines = readFileSync(sharedFile(context, 'acs-national2019.csv'), 'utf8').split('\n')
  const column = lines[0].split(',').indexOf('AGEP')
  const ages = times(1000, (at) => Number(lines[1 + 27 * at].split(',')[column]))
  const { values, interval, errorBound } = repeated({ kind, lower: 0, upper: 100 }, ages, 4000, 1)
  const truth = TRUTHS[kind](ages)
  const rootMeanSquare = Math.sqrt(meanOf([...values].map((value) => (value - truth) ** 2)))
  expect(rootMeanSquare).toBeLessThan(most)
  expect(rootMeanSquare).toBeGreaterThan(0.7 * most)
  for (const beta of [0.05, 0.5]) {
    const missed = [...values].filter(
      (_, cell) => interval(cell, { beta }).lower > truth || interval(cell, { beta }).upper < truth,
    )
    expect(missed.length).toBeLessThan(beta * 4000)
    expect(values.filter((value) => Math.abs(value - truth) > errorBound({ beta, rows: 1000 })).length).toBeLessThan(
      beta * 4000,
    )
  }
})

test('an empty cell gives a value within range, and an interval that claims nothing', () => {
  for (const [kind, upper] of [
    ['mean', 10],
    ['variance', 25],
  ]) {
    const { values, interval } = repeated({ kind, lower: 0, upper: 10 }, [], 200, 1)
    expect(values.every((value) => value >= 0 && value <= upper)).toBe(true)
    expect(interval(0, { beta: 1e-9 })).toEqual({ lower: 0, upper })
  }
})
