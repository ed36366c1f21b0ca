import { describe, expect, test } from 'vitest'
import { sumOfNoise } from '../../src/analysis/index.js'
import { discreteLaplace, laplace, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { countMisses, expectAtMostRate } from '../helpers/coverage.js'
import { laplaceError } from '../helpers/errors.js'

const LAWS = { continuous: laplace, discrete: discreteLaplace }
const SCALES = {
  continuous: [2 ** -40, 1, 2 ** 60],
  discrete: [2 ** -40, 0.03, 0.05, 0.2, 1, 30, 2 ** 40],
}

/** P(|S| > t) for a sum S of `count` draws, in closed form for one or two, and else from the characteristic function. */
function chanceBeyond(kind, scale, count, t) {
  const q = Math.exp(-1 / scale)
  const gap = -Math.expm1(-1 / scale)
  if (count <= 2 && kind === 'continuous') return Math.exp(-t / scale) * (count === 1 ? 1 : 1 + t / scale / 2)
  if (count <= 2) {
    const one = (2 * Math.exp(-(t + 1) / scale)) / (1 + q)
    return count === 1 ? one : (one * ((t + 1) * gap + q + (1 + q * q) / (1 + q))) / (1 + q)
  }
  const isDiscrete = kind === 'discrete'
  const variance = isDiscrete ? (2 * q) / gap ** 2 : 2 * scale ** 2
  const end = Math.min(12 / Math.sqrt(count * variance), isDiscrete ? Math.PI : Number.POSITIVE_INFINITY)
  const steps = 4000
  let within = 0
  for (let step = 0; step < steps; step++) {
    const angle = ((step + 0.5) * end) / steps
    const chord = isDiscrete ? 2 * Math.sin(angle / 2) : angle
    const characteristic = Math.exp(-count * Math.log1p((variance * chord ** 2) / 2))
    within += (characteristic * Math.sin((isDiscrete ? t + 0.5 : t) * angle)) / chord
  }
  return 1 - (2 * within * end) / steps / Math.PI
}

describe.each(['continuous', 'discrete'])('%s noise', (kind) => {
  test.each([1, 2, 5000, 1e9])('the bound for %d values holds under the exact law, and is near the least', (count) => {
    for (const scale of SCALES[kind]) {
      const total = sumOfNoise(LAWS[kind](scale), count)
      for (const beta of [0.5, 0.05, 1e-3, 1e-9]) {
        for (const cells of [1, 100]) {
          const bound = total.errorBound({ beta, cells })
          const where = `scale ${scale}, beta ${beta}, cells ${cells}`
          expect(cells * chanceBeyond(kind, scale, count, bound), where).toBeLessThanOrEqual(beta * (1 + 1e-12))
          if (kind === 'discrete') expect(Number.isInteger(bound), where).toBe(true)
          const less = kind === 'discrete' ? Math.floor(bound / 1.5) - 1 : bound / 1.5
          if (beta > 0.05 || less < 0) continue
          expect(cells * chanceBeyond(kind, scale, count, less), where).toBeGreaterThan(beta)
        }
      }
    }
  })

  test.each([1, 2, 5000])('intervals cover sums of %d real draws, whose variance is as stated', (count) => {
    const law = LAWS[kind](3, { entropy: insecureSeededEntropy(count) })
    const total = sumOfNoise(law, count)
    const draws = new Float64Array(count)
    const trials = count > 2 ? 1500 : 10_000
    const sums = Array.from({ length: trials }, () => law.fill(draws).reduce((a, b) => a + b))
    const misses = countMisses(trials, 40, (trial) => total.interval(40 + sums[trial], { beta: 0.2 }))
    expectAtMostRate(misses, trials, 0.2)
    expect(misses).toBeGreaterThan(trials * 0.03)
    expect(sums.reduce((a, b) => a + b * b, 0) / trials / total.variance).toBeCloseTo(1, 0.5)
    expect(total.standardDeviation ** 2 / total.variance).toBeCloseTo(1, 12)
  })

  test('one value has the bound of its law', () => {
    const law = LAWS[kind](7)
    expect(sumOfNoise(law, 1).errorBound({ beta: 0.01, cells: 9 })).toBe(law.errorBound({ beta: 0.01, cells: 9 }))
  })

  test('the most extreme settings give a finite bound', () => {
    const most = Number.MAX_SAFE_INTEGER
    for (const scale of SCALES[kind]) {
      const total = sumOfNoise(LAWS[kind](scale), most)
      const loose = total.errorBound({ beta: 1 - 2 ** -53 })
      const strict = total.errorBound({ beta: Number.MIN_VALUE, cells: most })
      expect(loose).toBeGreaterThanOrEqual(0)
      expect(strict).toBeGreaterThanOrEqual(Math.max(loose, 38 * total.standardDeviation))
      expect(strict).toBeLessThan(Number.POSITIVE_INFINITY)
    }
  })
})

test('a bigint sum has exact bigint ends', () => {
  const total = sumOfNoise(discreteLaplace(1), 5000)
  const margin = BigInt(total.errorBound({ beta: 0.05 }))
  expect(total.interval(10n ** 30n, { beta: 0.05 })).toEqual({ lower: 10n ** 30n - margin, upper: 10n ** 30n + margin })
})

test('an interval allows for rounding in a long sum of large values', () => {
  const mechanism = laplaceMechanism({ epsilon: 1, sensitivity: 1, entropy: insecureSeededEntropy(1) })
  const value = 2 ** 50 + 100
  const sum = mechanism.release(new Float64Array(4096).fill(value)).reduce((a, b) => a + b)
  const total = sumOfNoise(mechanism.noise, 4096)
  expect(Math.abs(sum - 4096 * value)).toBeGreaterThan(total.errorBound({ beta: 0.05 }))
  expect(countMisses(1, 4096 * value, () => total.interval(sum, { beta: 0.05 }))).toBe(0)
})

test('bad input is named', () => {
  const law = discreteLaplace(1)
  for (const count of [0, -1, 1.5, 2 ** 53, '5', undefined]) {
    expect(() => sumOfNoise(law, count)).toThrow(laplaceError('INVALID_OPTION', 'count must be a whole number'))
  }
  expect(() => sumOfNoise(1, 5)).toThrow(laplaceError('INVALID_OPTION', 'noise must be a law'))
  const total = sumOfNoise(law, 5)
  expect(() => total.errorBound({})).toThrow(laplaceError('INVALID_OPTION', 'beta'))
  expect(() => total.errorBound({ beta: 0.1, cells: 0 })).toThrow(laplaceError('INVALID_OPTION', 'cells'))
  expect(() => total.errorBound({ beta: 0.1, cell: 2 })).toThrow(laplaceError('UNKNOWN_OPTION', '"cells"'))
  for (const sum of [0.5, Number.NaN, '3']) {
    expect(() => total.interval(sum, { beta: 0.1 })).toThrow(laplaceError('INVALID_VALUE', 'sum'))
  }
})
