// The seeds are fixed. With others, each test would reject correct code with probability under 10⁻⁶.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { planReport } from '../../../src/tables/plan/report-plan.js'
import { expectRate } from '../../helpers/coverage.js'
import { times, total } from '../cases.js'
import { repeated } from '../report-cases.js'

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
        const { values, intervalAt } = method.estimate(noisy.map((part) => Float64Array.of(part)))
        const [truth, { lower, upper }] = [TRUTHS[kind]([...xs]), intervalAt(0, { beta: 0.05 })]
        const estimate = Number.isNaN(values[0]) ? truth : values[0]
        for (const inside of [truth, estimate]) expect(lower <= inside && inside <= upper).toBe(true)
        expect(Math.abs(estimate - truth)).toBeLessThanOrEqual(method.errorBoundAt(xs.length, { beta: 0.05 }))
        if (truth > 0.1 && truth < 0.2) nearest = Math.min(nearest, truth - lower, upper - truth)
      },
    )
    fc.assert(property, { seed: 2, numRuns: 1500 })
    expect(nearest).toBeLessThan(1e-9)
  },
)

test.each([
  ['mean', 2, 10],
  ['variance', 3, 25],
])('there is no %s unless the total of its %i parts is above its own error bound', (kind, parts, upper) => {
  const { values, interval } = repeated({ kind, lower: 0, upper: 10 }, [], 8000, 1)
  expectRate(values.filter((value) => !Number.isNaN(value)).length, 8000, 0.025)
  expect(interval(0, { beta: 1e-9 })).toEqual({ lower: 0, upper })
  // The exact tail of a sum of two or of three Laplace draws of scale 1.
  const tailOf = (t) => (parts === 2 ? 1 + t / 2 : 1 + (5 * t) / 8 + t ** 2 / 8) * Math.exp(-t)
  const bound = times(10_000, (at) => at / 1000).find((t) => tailOf(t) <= 0.05)
  const valueAt = (rows) =>
    methodOf({ kind, lower: 0, upper: 10 }).estimate(times(parts, () => Float64Array.of(rows / parts))).values[0]
  expect([0.999, 1.001].map((factor) => Number.isNaN(valueAt(factor * bound)))).toEqual([true, false])
})
