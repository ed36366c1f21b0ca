import { runInNewContext } from 'node:vm'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { estimateSquare } from '../../src/analysis/index.js'
import { discreteLaplace, laplace } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { expectRate } from '../helpers/coverage.js'
import { laplaceError } from '../helpers/errors.js'

const seeded = { seed: 1, numRuns: 300 }
const scales = fc.double({ min: -40, max: 40, noNaN: true }).map((power) => 2 ** power)
const bothLaws = [
  ['laplace', laplace],
  ['discreteLaplace', discreteLaplace],
]

describe('the continuous law', () => {
  test('has the closed forms', () => {
    const law = laplace(2)
    expect([law.variance, law.pdf(0), law.cdf(0), law.sf(0), law.quantile(0.5)]).toEqual([8, 0.25, 0.5, 0.5, 0])
    expect(law.standardDeviation).toBeCloseTo(Math.sqrt(8), 14)
    expect(law.pdf(-2)).toBeCloseTo(0.25 / Math.E, 15)
    expect(law.cdf(2 * Math.LN2)).toBeCloseTo(0.75, 15)
  })

  test('keeps its digits in the far tails', () => {
    expect(laplace(1).sf(700) / 4.929838271879885e-305).toBeCloseTo(1, 12)
    expect(laplace(1).logPdf(1e6)).toBeCloseTo(-1e6 - Math.LN2, 8)
    // e^−730 is denormal, but the density is not.
    const density = laplace(2 ** -40).pdf(730 * 2 ** -40)
    expect(density / (Math.exp(-365) * 2 ** 39 * Math.exp(-365))).toBeCloseTo(1, 11)
  })

  test('quantile inverts cdf', () => {
    fc.assert(
      fc.property(scales, fc.double({ min: 1e-300, max: 1, noNaN: true }), (scale, p) => {
        const law = laplace(scale)
        expect(law.cdf(law.quantile(p)) / p).toBeCloseTo(1, 11)
      }),
      seeded,
    )
  })
})

describe('the discrete law', () => {
  test.each([0.2, 1, 7.5])('cdf, sf and variance are sums of pmf at scale %d', (scale) => {
    const law = discreteLaplace(scale)
    let below = 0
    let variance = 0
    for (let k = -400; k <= 400; k++) {
      below += law.pmf(k)
      variance += k * k * law.pmf(k)
      expect(law.cdf(k)).toBeCloseTo(below, 13)
      expect(law.sf(k + 0.5)).toBeCloseTo(1 - below, 13)
    }
    expect(variance / law.variance).toBeCloseTo(1, 12)
    expect(law.standardDeviation ** 2 / variance).toBeCloseTo(1, 12)
  })

  test('gives fractions no mass', () => {
    expect([discreteLaplace(1).pmf(0.5), discreteLaplace(1).logPmf(0.5)]).toEqual([0, -Infinity])
  })

  test('holds at both ends of the range of scales', () => {
    const wide = discreteLaplace(2 ** 40)
    expect(wide.variance / 2 ** 81).toBeCloseTo(1, 12)
    expect(wide.pmf(0) * 2 ** 41).toBeCloseTo(1, 12)
    const narrow = discreteLaplace(2 ** -40)
    expect([narrow.variance, narrow.pmf(0), narrow.logPmf(1), narrow.quantile(1e-300)]).toEqual([0, 1, -(2 ** 40), 0])
  })

  test('quantile undoes cdf, and steps just after it', () => {
    fc.assert(
      fc.property(scales, fc.double({ min: -600, max: 4, noNaN: true }), (scale, distance) => {
        const law = discreteLaplace(scale)
        const k = Math.trunc(distance * scale) + 0
        const p = law.cdf(k)
        fc.pre(p < 0.999)
        expect(law.quantile(p)).toBe(k)
        expect(law.quantile(p + law.pmf(k + 1) / 2)).toBe(k + 1)
      }),
      seeded,
    )
  })
})

describe.each(bothLaws)('%s', (_, lawOf) => {
  const law = lawOf(2)
  const logDensity = law.logPdf ?? law.logPmf

  test('reaches the infinities', () => {
    expect([0, 1].map(law.quantile)).toEqual([-Infinity, Infinity])
    expect([-Infinity, Infinity].map(law.cdf)).toEqual([0, 1])
    expect([-Infinity, Infinity].map(law.sf)).toEqual([1, 0])
    expect(logDensity(Infinity)).toBe(-Infinity)
  })

  test('cdf describes the samples', () => {
    const draws = lawOf(2, { entropy: insecureSeededEntropy(1) }).fill(new Float64Array(40_000))
    for (const y of [-8, -1, 0, 1, 5]) expectRate(draws.filter((draw) => draw <= y).length, draws.length, law.cdf(y))
  })

  test('logLikelihood adds up the coordinates, in any kind of array', () => {
    expect(law.logLikelihood(7, 4)).toBe(logDensity(3))
    const sum = logDensity(1) + logDensity(5)
    expect(law.logLikelihood([1, -2], Int32Array.of(0, 3))).toBe(sum)
    expect(law.logLikelihood(runInNewContext('Float32Array.of(1, -2)'), BigInt64Array.of(0n, 3n))).toBe(sum)
    expect(law.logLikelihood(2n ** 70n + 1n, 2n ** 70n)).toBe(logDensity(1))
  })

  test('privacyLoss is the difference of likelihoods, and within distance over scale', () => {
    const point = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 4, maxLength: 4 })
    fc.assert(
      fc.property(point, point, point, (released, a, b) => {
        const loss = law.privacyLoss(released, a, b)
        expect(loss).toBeCloseTo(law.logLikelihood(released, a) - law.logLikelihood(released, b), 12)
        expect(Math.abs(loss)).toBeLessThanOrEqual(a.reduce((sum, x, at) => sum + Math.abs(x - b[at]), 0) / 2)
      }),
      seeded,
    )
  })

  test('privacyLoss is right however far off the release is', () => {
    expect([law.privacyLoss(1e300, 1, 0), law.privacyLoss(-1e300, 1, 0)]).toEqual([0.5, -0.5])
  })

  test('refuses bad input', () => {
    for (const method of [law.cdf, law.sf, law.pdf ?? law.pmf, logDensity]) {
      for (const y of [Number.NaN, '1', undefined, null]) expect(() => method(y)).toThrow(laplaceError('INVALID_VALUE'))
    }
    for (const p of [-0.1, 1.1, Number.NaN, '0.5'])
      expect(() => law.quantile(p)).toThrow(laplaceError('INVALID_OPTION'))
    expect(() => law.logLikelihood([1, 2], [1])).toThrow(laplaceError('INVALID_INPUT', 'candidate has 1'))
    expect(() => law.privacyLoss([1, 2], [1, 2], [1, Number.NaN])).toThrow(laplaceError('INVALID_VALUE', 'b[1]'))
    expect(() => law.logLikelihood('1', 1)).toThrow(laplaceError('INVALID_VALUE', 'a string'))
  })
})

test('a discrete privacy loss needs whole numbers', () => {
  expect(() => discreteLaplace(1).privacyLoss(0.5, 0, 1)).toThrow(laplaceError('INVALID_VALUE', 'whole'))
})

test.each(bothLaws)('%s is cloned as its figures, from which it can be made again', (_, makeLaw) => {
  const law = makeLaw(2)
  const { kind, variance, standardDeviation } = law
  const copy = structuredClone(law)
  expect(copy).toEqual({ kind, scale: 2, variance, standardDeviation })
  expect(makeLaw(copy.scale)).toEqual(law)
  expect(makeLaw(3)).not.toEqual(law)
  expect(() => estimateSquare(1, { noise: copy })).toThrow(laplaceError('INVALID_OPTION', `Pass ${makeLaw.name}(2).`))
})
