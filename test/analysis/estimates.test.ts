import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { countPosterior, estimateSquare, estimateVariance, nearestHistogram } from '../../src/analysis/index.js'
import { discreteLaplace, laplace } from '../../src/index.js'
import { laplaceError } from '../helpers/errors.js'

const noise = discreteLaplace(1.5)
const sumOf = (values) => values.reduce((a, b) => a + b, 0)
const draws = Array.from({ length: 121 }, (_, index) => index - 60)
/** The expected value of a function of the noise. The draws left out have a chance below 1e-17. */
const expected = (f) => sumOf(draws.map((k) => noise.pmf(k) * f(k)))

describe('moments', () => {
  test.each([0, 7, -300])('estimateSquare is unbiased at %d', (x) => {
    expect(expected((k) => estimateSquare(x + k, { noise }))).toBeCloseTo(x * x, 8)
  })

  test('estimateVariance is unbiased, far from zero too', () => {
    expect(expected((j) => expected((k) => estimateVariance([1e12 + j, 1e12 + 6 + k], { noise })))).toBeCloseTo(9, 9)
    expect(estimateVariance([5], { noise })).toBe(0)
  })

  test('both take off the variance of continuous noise', () => {
    expect(estimateSquare(1.5, { noise: laplace(2) })).toBe(2.25 - 8)
    expect(estimateVariance(Float32Array.of(0, 0, 10, 10), { noise: laplace(2) })).toBe(25 - 6)
  })

  test('refuse what would overflow', () => {
    expect(() => estimateSquare(1e200, { noise })).toThrow(laplaceError('INVALID_VALUE', 'at most'))
    expect(() => estimateVariance([0, Infinity], { noise })).toThrow(laplaceError('INVALID_VALUE', 'released[1]'))
  })
})

describe('countPosterior', () => {
  const prior = [1, 4, 0, 2, 8, 1, 1, 3, 0, 5]

  test.each([
    [noise, 13],
    [noise, -2],
    [laplace(2), 14.3],
  ])("is Bayes' rule, case %#", (law, released) => {
    const joint = prior.map((weight, index) => weight * Math.exp(law.logLikelihood(released, 10 + index)))
    const wanted = joint.map((weight) => weight / sumOf(joint))
    const posterior = countPosterior(released, { noise: law, prior, start: 10 })
    expect([...posterior.probabilities]).toEqual(wanted.map((chance) => expect.closeTo(chance, 14)))
    expect(posterior.mean).toBeCloseTo(sumOf(wanted.map((chance, index) => chance * (10 + index))), 12)
    expect(posterior.mode).toBe(10 + wanted.indexOf(Math.max(...wanted)))
  })

  test.each([0.5, 0.2, 0.05])('its interval misses at most %d of counts drawn from the prior', (beta) => {
    const missed = prior.map((weight, count) => {
      const misses = (k) => {
        const { lower, upper } = countPosterior(count + k, { noise, prior }).interval({ beta })
        return Number(count < lower || count > upper)
      }
      return (weight / sumOf(prior)) * expected(misses)
    })
    expect(sumOf(missed)).toBeLessThanOrEqual(beta)
    expect(sumOf(missed)).toBeGreaterThan(beta / 10)
  })

  test('survives a likelihood that underflows', () => {
    const far = countPosterior(1e30, { noise: laplace(1), prior: [Math.E, 1] })
    expect(far.probabilities[0]).toBeCloseTo(0.5, 14)
    const sharp = countPosterior(1, { noise: discreteLaplace(2 ** -40), prior: [1, 0, 3] })
    expect(sharp.probabilities[2]).toBeCloseTo(0.75, 14)
  })

  test.each([
    [{ prior: [1, -1] }, 'INVALID_VALUE', 'prior[1]'],
    [{ prior: [0, 0] }, 'INVALID_VALUE', 'no weight'],
    [{ prior: undefined }, 'INVALID_INPUT', 'prior'],
    [{ start: 0.5 }, 'INVALID_OPTION', 'start'],
  ])('refuses %o', (fault, code, message) => {
    expect(() => countPosterior(1, { noise, prior, ...fault })).toThrow(laplaceError(code, message))
  })
})

describe('nearestHistogram', () => {
  test.each([
    [[5, -2, 3], 6, [4, 0, 2]],
    [[3, 1, 0], 4, [3, 1, 0]],
    [[-5, -5], 3, [1.5, 1.5]],
    [[0.1, 0.1, 0.1], 0, [0, 0, 0]],
    [[1e30, 1e30, 0], 1, [0.5, 0.5, 0]],
  ])('takes %j with total %d to %j', (released, total, wanted) => {
    expect([...nearestHistogram(released, { total })]).toEqual(wanted)
  })

  test('meets the conditions for the nearest point, and leaves its input alone', () => {
    const cells = fc.float64Array({ min: -100, max: 100, noNaN: true, minLength: 1, maxLength: 50 })
    const counts = fc.int32Array({ min: -20, max: 100, minLength: 1, maxLength: 50 })
    fc.assert(
      fc.property(fc.oneof(cells, counts), fc.integer({ min: 1, max: 2000 }), (released, total) => {
        const before = released.slice()
        const nearest = nearestHistogram(released, { total })
        expect(released).toEqual(before)
        expect(sumOf(nearest)).toBeCloseTo(total, 9)
        // One amount comes off every cell that stays positive, and no other cell was above it.
        const top = nearest.indexOf(Math.max(...nearest))
        const level = released[top] - nearest[top]
        for (const [index, cell] of nearest.entries()) expect(cell).toBeCloseTo(Math.max(released[index] - level, 0), 9)
      }),
      { seed: 3, numRuns: 200 },
    )
  })

  test('is biased as documented: an empty cell up, a full one down', () => {
    const meanOf = (cell) => expected((j) => expected((k) => nearestHistogram([j, 100 + k], { total: 100 })[cell]))
    expect(meanOf(0)).toBeGreaterThan(0.5)
    expect(meanOf(1)).toBeLessThan(99.5)
  })

  test.each([-1, Number.NaN, '5', undefined, Infinity])('refuses a total of %s', (total) => {
    expect(() => nearestHistogram([1], { total })).toThrow(laplaceError('INVALID_OPTION', 'total'))
  })
})
