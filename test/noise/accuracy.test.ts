import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { discreteLaplace, discreteLaplaceMechanism, epsilonFor, laplace, laplaceMechanism } from '../../src/index.js'
import { scaleFor } from '../../src/noise/scale.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { countMisses, expectAtMostRate, expectRate } from '../helpers/coverage.js'
import { laplaceError } from '../helpers/errors.js'

const seeded = { seed: 2, numRuns: 100 }
const powersOfTwo = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((power) => 2 ** (power / 1000))
const kinds = [
  ['discrete', discreteLaplaceMechanism, discreteLaplace],
  ['continuous', laplaceMechanism, laplace],
]

const ONE = 1n << 400n

/** e^(−n/scale) in units of 2⁻⁴⁰⁰, by a series that shares no code with the library. `scale` is whole. */
function decay(n, scale) {
  let sum = 0n
  for (let k = 1n, term = ONE; term > 0n; k++) {
    sum += term
    term = (term * BigInt(n)) / (BigInt(scale) * k)
  }
  return (ONE * ONE) / sum
}

/** The two doubles on either side of a number in units of 2⁻⁴⁰⁰. */
function doublesAround(units) {
  const dropped = BigInt(units.toString(2).length - 53)
  return [0n, 1n].map((step) => Number(((units >> dropped) + step) << dropped) / Number(ONE))
}

describe('errorBound', () => {
  test('is the least integer even when beta is one last place from a step', () => {
    const wholeScales = powersOfTwo(0, 40).map(Math.round)
    fc.assert(
      fc.property(
        wholeScales,
        fc.integer({ min: 8, max: 60 }),
        fc.integer({ min: 1, max: 1000 }),
        (scale, far, cells) => {
          const bound = scale * far + 1
          const chance = (2n * BigInt(cells) * decay(bound + 1, scale) * ONE) / (ONE + decay(1, scale))
          const [below, above] = doublesAround(chance)
          expect(discreteLaplace(scale).errorBound({ beta: above, cells })).toBe(bound)
          expect(discreteLaplace(scale).errorBound({ beta: below, cells })).toBe(bound + 1)
        },
      ),
      seeded,
    )
  })

  test('is λ·ln(k/β) and half a grid step for reals', () => {
    expect(laplace(1).errorBound({ beta: 0.05 }) - Math.log(20)).toBeCloseTo(2 ** -25, 14)
    expect(laplace(3).errorBound({ beta: 0.05, cells: 1000 }) - 3 * Math.log(20_000)).toBeCloseTo(2 ** -24, 13)
  })

  test('holds at the ends of every range', () => {
    const extreme = { beta: Number.MIN_VALUE, cells: Number.MAX_SAFE_INTEGER }
    expect(discreteLaplace(2 ** -40).errorBound(extreme)).toBe(0)
    expect(discreteLaplace(2 ** 40).errorBound(extreme) / 2 ** 40).toBeCloseTo(1127 * Math.LN2, 9)
    expect(discreteLaplace(2 ** 40).errorBound({ beta: 1 - 2 ** -53 })).toBe(0)
    expect(laplace(2 ** 60).errorBound(extreme) / 2 ** 60).toBeCloseTo(1127 * Math.LN2, 6)
  })

  test('follows a change of either setting', () => {
    const law = discreteLaplace(1)
    const settings = [{ beta: 0.05 }, { beta: 0.05, cells: 1000 }, { beta: 0.5, cells: 1000 }, { beta: 0.05 }]
    expect(settings.map(law.errorBound)).toEqual([3, 10, 7, 3])
  })

  test('refuses bad settings', () => {
    const law = laplace(1)
    for (const options of [
      undefined,
      0.05,
      {},
      { beta: 0 },
      { beta: 1 },
      { beta: 0.1, cells: 0 },
      { beta: 0.1, cells: 1.5 },
    ]) {
      expect(() => law.errorBound(options)).toThrow(laplaceError('INVALID_OPTION'))
    }
    expect(() => law.errorBound({ beta: 0.1, cell: 2 })).toThrow(laplaceError('UNKNOWN_OPTION', '"cells"'))
  })
})

describe('interval', () => {
  test('is the release give or take the bound', () => {
    expect(discreteLaplace(1).interval(10, { beta: 0.05 })).toEqual({ lower: 7, upper: 13 })
    expect(discreteLaplace(1).interval(10, { beta: 0.05, cells: 1000 })).toEqual({ lower: 0, upper: 20 })
    const big = 2n ** 70n
    expect(discreteLaplace(1).interval(big, { beta: 0.05 })).toEqual({ lower: big - 3n, upper: big + 3n })
  })

  test('allows for the rounding of a large result', () => {
    // 2⁵⁴ − 4 plus noise of 3 is stored as 2⁵⁴.
    expect(Number(2n ** 54n - 4n + 3n)).toBe(2 ** 54)
    expect(discreteLaplace(1).interval(2 ** 54, { beta: 0.05 }).lower).toBeLessThanOrEqual(2 ** 54 - 4)
    // An exact sum of 2⁵⁵ + 6 plus noise of −2.5 is stored as 2⁵⁵.
    expect(laplace(1).interval(2 ** 55, { beta: 0.05 }).upper).toBeGreaterThan(2 ** 55)
  })

  test.each([Number.NaN, Infinity, '1', [1], 1n])('refuses %s', (released) => {
    expect(() => laplace(1).interval(released, { beta: 0.05 })).toThrow(laplaceError('INVALID_VALUE'))
  })
})

describe.each(kinds)('with %s noise', (noise, mechanismOf, lawOf) => {
  const truth = noise === 'discrete' ? 41 : 41.3

  test.each([0.1, 1, 3])('intervals miss as often as they say at ε = %d', (epsilon) => {
    const mechanism = mechanismOf({ epsilon, sensitivity: 1, entropy: insecureSeededEntropy(epsilon) })
    const released = mechanism.release(new Float64Array(100_000).fill(truth))
    const misses = countMisses(released.length, truth, (at) => mechanism.noise.interval(released[at], { beta: 0.05 }))
    expectAtMostRate(misses, released.length, 0.05)
    expectRate(misses, released.length, 2 * mechanism.noise.sf(mechanism.noise.errorBound({ beta: 0.05 })))
  })

  test('epsilonFor keeps all cells within the error, as often as it says', () => {
    const [cells, trials] = [20, 10_000]
    const epsilon = epsilonFor({ error: 10, beta: 0.1, cells, sensitivity: 2, noise })
    const mechanism = mechanismOf({ epsilon, sensitivity: 2, entropy: insecureSeededEntropy(4) })
    const values = new Float64Array(cells).fill(truth)
    let misses = 0
    for (let trial = 0; trial < trials; trial++) {
      if (mechanism.release(values).some((value) => Math.abs(value - truth) > 10)) misses++
    }
    expectRate(misses, trials, 1 - (1 - 0.1 / cells) ** cells)
  })

  test('epsilonFor meets its error, with a budget too, and a smaller ε does not', () => {
    const settings = fc.record({
      error: powersOfTwo(-10, 30),
      beta: powersOfTwo(-60, -1),
      cells: powersOfTwo(0, 40).map(Math.round),
      sensitivity: powersOfTwo(-100, 100),
    })
    fc.assert(
      fc.property(settings, ({ error, beta, cells, sensitivity }) => {
        const least = epsilonFor({ error, beta, cells, sensitivity, noise })
        const boundAt = (epsilon) => mechanismOf({ epsilon, sensitivity }).noise.errorBound({ beta, cells })
        expect(boundAt(least)).toBeLessThanOrEqual(error)
        expect(lawOf(scaleFor(noise, sensitivity, least, true)).errorBound({ beta, cells })).toBeLessThanOrEqual(error)
        expect(boundAt(least * (1 - 1e-9))).toBeGreaterThan(error)
      }),
      seeded,
    )
  })

  test('epsilonFor refuses what it cannot meet', () => {
    const valid = { error: 10, beta: 0.05, sensitivity: 1, noise }
    const faults = [
      { error: -1 },
      { error: '1' },
      { beta: 1 },
      { cells: 0 },
      { sensitivity: undefined },
      { noise: 'real' },
    ]
    for (const fault of faults) {
      expect(() => epsilonFor({ ...valid, ...fault })).toThrow(laplaceError('INVALID_OPTION', Object.keys(fault)[0]))
    }
    expect(() => epsilonFor({ ...valid, error: 1e30 })).toThrow(laplaceError('SCALE_OUT_OF_RANGE'))
    expect(() => epsilonFor({ ...valid, error: 1, sensitivity: Number.MAX_VALUE })).toThrow(
      laplaceError('INVALID_OPTION'),
    )
  })
})

test('only integer noise can have no error', () => {
  const options = { error: 0, beta: 0.05, sensitivity: 1 }
  expect(epsilonFor({ ...options, noise: 'discrete' })).toBeCloseTo(Math.log(39), 7)
  expect(() => epsilonFor({ ...options, noise: 'continuous' })).toThrow(laplaceError('INVALID_OPTION', 'error'))
  expect(() => epsilonFor({ ...options, error: 1e-20, noise: 'continuous' })).toThrow(
    laplaceError('SCALE_OUT_OF_RANGE'),
  )
})
