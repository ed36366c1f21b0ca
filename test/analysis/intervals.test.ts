import { describe, expect, test } from 'vitest'
import { ratioInterval, sumInterval } from '../../src/analysis/index.js'
import { discreteLaplace, discreteLaplaceMechanism, laplace, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { countMisses, expectAtMostRate } from '../helpers/coverage.js'
import { laplaceError } from '../helpers/errors.js'

const mechanisms = [
  ['discrete', discreteLaplaceMechanism],
  ['continuous', laplaceMechanism],
]
const BETAS = [0.9, 0.5, 0.05, 1e-3, 1e-9]
const margin = (noise, count, beta) => sumInterval(new Float64Array(count), { noise, beta }).upper

/** P(|S| > m) for a sum of discrete draws, by convolution. */
function discreteTail(scale, count) {
  const q = Math.exp(-1 / scale)
  const reach = Math.ceil(scale * (60 + 20 * Math.sqrt(count)))
  const chances = new Float64Array(2 * reach + 1)
  chances[reach] = 1
  // A draw is one geometric variable less another.
  for (let pass = 0; pass < 2 * count; pass++) {
    for (let at = 0; at < chances.length; at++) chances[at] = (1 - q) * chances[at] + q * (chances[at - 1] ?? 0)
    chances.reverse()
  }
  return (m) => chances.reduce((sum, chance, at) => (Math.abs(at - reach) > m ? sum + chance : sum), 0)
}

/**
 * P(|S| > t) at scale 1. S is the time of a Poisson process's nth event less an independent such time, so S > t when
 * the events in that time, a negative binomial number, and those in t more, a Poisson one, are fewer than n.
 */
function continuousTail(count, t) {
  const atMost = []
  for (let k = 0, chance = 2 ** -count; k < count; chance *= (count + k) / (2 * ++k)) {
    atMost.push((atMost.at(-1) ?? 0) + chance)
  }
  let tail = 0
  for (let k = 0, chance = Math.exp(-t); k < count; chance *= t / ++k) tail += chance * atMost[count - 1 - k]
  return 2 * tail
}

describe('sumInterval', () => {
  test.each([1, 2, 3, 10, 100, 500])(
    'covers by the exact law of a sum of %d, and is not much wider than it must be',
    (count) => {
      for (const beta of BETAS) {
        const t = margin(laplace(1), count, beta)
        expect(continuousTail(count, t)).toBeLessThanOrEqual(beta)
        if (beta <= 0.05) expect(continuousTail(count, t / 1.41)).toBeGreaterThan(beta)
      }
      for (const scale of [0.05, 0.3, 1, 10]) {
        const tail = discreteTail(scale, count)
        for (const beta of BETAS) {
          const m = margin(discreteLaplace(scale), count, beta)
          expect(tail(m)).toBeLessThanOrEqual(beta)
          if (beta <= 0.05 && m > 0) expect(tail(m / 1.41 - 1)).toBeGreaterThan(beta)
        }
      }
    },
  )

  test.each(mechanisms)('covers in simulation with %s noise', (_, mechanismOf) => {
    const mechanism = mechanismOf({ epsilon: 0.5, sensitivity: 1, entropy: insecureSeededEntropy(1) })
    const cells = Array.from({ length: 20 }, (_, index) => index)
    const intervalAt = () => sumInterval(mechanism.release(cells), { noise: mechanism.noise, beta: 0.1 })
    expectAtMostRate(countMisses(5000, 190, intervalAt), 5000, 0.1)
  })

  test('of one cell is the interval of the law', () => {
    for (const noise of [laplace(3), discreteLaplace(3)]) {
      expect(sumInterval([0], { noise, beta: 0.05 })).toEqual(noise.interval(0, { beta: 0.05 }))
    }
  })

  test('holds at the ends of the ranges', () => {
    expect(margin(discreteLaplace(2 ** -40), 1000, 1e-300)).toBe(0)
    expect(margin(discreteLaplace(2 ** 40), 1000, 0.05) / margin(laplace(2 ** 40), 1000, 0.05)).toBeCloseTo(1, 5)
    expect(margin(laplace(2 ** 60), 2, Number.MIN_VALUE) / 2 ** 60).toBeCloseTo(755, -1)
  })

  test('allows for rounding in the cells and in their sum', () => {
    const options = { noise: discreteLaplace(0.01), beta: 0.05 }
    expect(sumInterval(BigInt64Array.of(3n, 4n), options)).toEqual({ lower: 7, upper: 7 })
    expect(sumInterval(BigInt64Array.of(2n ** 60n + 100n, -(2n ** 60n)), options).upper).toBeGreaterThanOrEqual(100)
    const fine = { noise: laplace(1e-6), beta: 0.05 }
    expect(sumInterval(Float32Array.of(2 ** 24 + 1), fine).upper).toBeGreaterThanOrEqual(2 ** 24 + 1)
  })

  test.each([
    [[], 'INVALID_INPUT', 'empty'],
    [5, 'INVALID_INPUT', 'a number'],
    [[1, Number.NaN], 'INVALID_VALUE', 'released[1]'],
    [[1, null], 'INVALID_VALUE', 'null'],
    [[1, 0.5], 'INVALID_VALUE', 'whole'],
  ])('refuses %o', (cells, code, message) => {
    expect(() => sumInterval(cells, { noise: discreteLaplace(1), beta: 0.05 })).toThrow(laplaceError(code, message))
  })

  test('refuses a mechanism or a scale in place of a law', () => {
    for (const noise of [laplaceMechanism({ epsilon: 1, sensitivity: 1 }), 1, undefined]) {
      expect(() => sumInterval([1], { noise, beta: 0.05 })).toThrow(
        laplaceError('INVALID_OPTION', 'noise must be a law'),
      )
    }
  })
})

describe('ratioInterval', () => {
  const noise = discreteLaplace(1)

  test('takes the extreme corners, whatever the signs', () => {
    expect(ratioInterval(20, 100, { noise, beta: 0.05 })).toEqual({ lower: 16 / 104, upper: 24 / 96 })
    expect(ratioInterval(1, 100n, { noise, beta: 0.05 })).toEqual({ lower: -3 / 96, upper: 5 / 96 })
    expect(ratioInterval(20, -100, { noise, beta: 0.05 })).toEqual({ lower: -24 / 96, upper: -16 / 104 })
  })

  test('takes a law for each value, and widens for many ratios', () => {
    const pair = { numerator: discreteLaplace(0.01), denominator: noise }
    expect(ratioInterval(20, 100, { noise: pair, beta: 0.05, cells: 500 })).toEqual({ lower: 20 / 110, upper: 20 / 90 })
  })

  test('says nothing when the denominator may be zero, and keeps within the limits', () => {
    expect(ratioInterval(2, 4, { noise, beta: 0.05 })).toEqual({ lower: -Infinity, upper: Infinity })
    const rate = { noise, beta: 0.05, within: [0, 1] }
    expect(ratioInterval(2, 4, rate)).toEqual({ lower: 0, upper: 1 })
    expect(ratioInterval(1, 100, rate)).toEqual({ lower: 0, upper: 5 / 96 })
  })

  test.each(mechanisms)('covers in simulation with %s noise, small denominators too', (_, mechanismOf) => {
    const mechanism = mechanismOf({ epsilon: 0.2, sensitivity: 1, entropy: insecureSeededEntropy(2) })
    const options = { noise: mechanism.noise, beta: 0.1 }
    for (const pair of [
      [0, 1],
      [3, 20],
      [0, 1000],
      [900, 1000],
      [5000, 30],
    ]) {
      const intervalAt = () => ratioInterval(...mechanism.release(pair), options)
      expectAtMostRate(countMisses(10_000, pair[0] / pair[1], intervalAt), 10_000, 0.1)
    }
  })

  test.each([{ within: [1, 0] }, { within: 1 }, { cells: 0.5 }, { beta: 0 }, { noise: { numerator: noise } }])(
    'refuses bad setting %#',
    (fault) => {
      const call = () => ratioInterval(1, 2, { noise, beta: 0.05, ...fault })
      expect(call).toThrow(laplaceError('INVALID_OPTION', Object.keys(fault)[0]))
    },
  )
})
