// Each rate is checked with a false-alarm rate below 1e-9, and on seeded entropy.
import { afterEach, describe, expect, test, vi } from 'vitest'
import { aboveThreshold, noisyMax, privacyBudget } from '../../src/index.js'
import { Sampler } from '../../src/kernel/sampler.js'
import { Leaders } from '../../src/noise/selection/leaders.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { expectRate } from '../helpers/coverage.js'
import { laplaceError } from '../helpers/errors.js'
import { upperTail } from '../helpers/statistics.js'

const ONE = { epsilon: 1, sensitivity: 1 }
/** Noise is other than zero with probability below e^−1000. */
const NOISELESS = { epsilon: 1e9, sensitivity: 1 }
const TRIALS = 3000

const atLeast = (scale, k) => upperTail('discrete', scale, k)

/** The mean of `of` over the discrete law. */
function averaged(scale, of) {
  let mean = 0
  for (let k = -Math.ceil(30 * scale); k <= 30 * scale; k++) mean += (atLeast(scale, k) - atLeast(scale, k + 1)) * of(k)
  return mean
}

function countOf(trials, event) {
  let seen = 0
  for (let trial = 0; trial < trials; trial++) if (event()) seen++
  return seen
}

const brokenEntropy = () => {
  throw new Error('unplugged')
}

afterEach(() => vi.restoreAllMocks())

describe('noisyMax', () => {
  test.each([
    [{}, 2],
    [{ monotone: true }, 1],
    [{ top: 2, sensitivity: 3, epsilon: 2, backend: 'js' }, 6],
    [{ top: 2, monotone: true }, 2],
  ])('with %o, the lesser value wins as often as noise of scale %d lets it', (options, scale) => {
    const settings = { ...ONE, ...options, entropy: insecureSeededEntropy(scale) }
    const gap = 2 * scale
    const chance = averaged(scale, (k) => (atLeast(scale, k + gap) + atLeast(scale, k + gap + 1)) / 2)
    const wins = countOf(TRIALS, () => noisyMax([0, gap], settings)[0] === 0)
    expectRate(wins, TRIALS, chance)
  })

  test('every slice of a long array gets noise of its own, at the full scale', () => {
    const values = new Int32Array(200_000)
    for (let index = 0; index < values.length; index += 2) values[index] = 2000
    const picked = noisyMax(values, { ...ONE, top: 1000, entropy: insecureSeededEntropy(1) })
    // In the tail, a value that is one scale lower is e times rarer.
    expectRate(picked.filter((index) => index % 2 === 1).length, 1000, 1 / (1 + Math.E))
    for (let quarter = 0; quarter < 4; quarter++) {
      expectRate(picked.filter((index) => Math.floor(index / 50_000) === quarter).length, 1000, 1 / 4)
    }
  })

  test('ties give every ordered pair the same chance', () => {
    const settings = { ...NOISELESS, top: 2, entropy: insecureSeededEntropy(2) }
    const seen = {}
    for (let trial = 0; trial < TRIALS; trial++) {
      const pair = noisyMax([7, 7, 1, 7], settings).join()
      seen[pair] = (seen[pair] ?? 0) + 1
    }
    expect(Object.keys(seen).sort()).toEqual(['0,1', '0,3', '1,0', '1,3', '3,0', '3,1'])
    for (const count of Object.values(seen)) expectRate(count, TRIALS, 1 / 6)
  })

  test('among many ties, each quarter of the indices wins as often', () => {
    const settings = { ...NOISELESS, entropy: insecureSeededEntropy(2) }
    const winners = Array.from({ length: 600 }, () => noisyMax(new Uint8Array(100), settings)[0])
    for (let quarter = 0; quarter < 4; quarter++) {
      expectRate(winners.filter((index) => Math.floor(index / 25) === quarter).length, 600, 1 / 4)
    }
  })

  test('tie-breakers that start alike are read further, and a constant source is refused', () => {
    const words = [5, 5, 1, 2]
    const leaders = new Leaders(1, { uint32: () => words.shift() ?? 5 })
    leaders.offer(0, 3)
    leaders.offer(1, 3n)
    expect([leaders.ranking(), words]).toEqual([[0], []])
    const stuck = new Leaders(1, { uint32: () => 5 })
    stuck.offer(0, 3)
    expect(() => stuck.offer(1, 3)).toThrow(laplaceError('ENTROPY_FAILED', 'tie'))
  })

  test.each([Int32Array, Uint32Array, Float32Array, Float64Array, Array, BigInt64Array])(
    'ranks a long %o as sorting does, and leaves it alone',
    (Type) => {
      const length = 140_001
      const convert = Type === BigInt64Array ? BigInt : Number
      const make = () => Type.from({ length }, (_, index) => convert((index * 7919) % length))
      const values = make()
      const picked = noisyMax(values, { ...NOISELESS, top: 50 })
      expect(picked.map((index) => Number(values[index]))).toEqual(picked.map((_, rank) => length - 1 - rank))
      expect(picked).toHaveLength(50)
      expect(values.join()).toBe(make().join())
    },
  )

  test.each([
    Int32Array.of(2 ** 31 - 5, 2 ** 31 - 1),
    Int32Array.of(-(2 ** 31), 4 - 2 ** 31),
    Float64Array.of(2 ** 53 - 2, 2 ** 53 + 2),
    Float64Array.of(2 ** 54, 2 ** 54 + 4),
    BigInt64Array.of(-(2n ** 63n), 4n - 2n ** 63n),
    BigUint64Array.of(2n ** 64n - 5n, 2n ** 64n - 1n),
  ])('compares exactly at the ends of a type: %o', (values) => {
    const [small, large] = [[0, 4], values].map((cells) => {
      const settings = { ...ONE, epsilon: 0.5, entropy: insecureSeededEntropy(3) }
      return Array.from({ length: 200 }, () => noisyMax(cells, settings)[0])
    })
    expect(large).toEqual(small)
  })

  test('works at the largest scale, where noise passes 32 bits', () => {
    const settings = { epsilon: 1, sensitivity: 2 ** 39, entropy: insecureSeededEntropy(4) }
    const wins = countOf(TRIALS, () => noisyMax([0, 2 ** 41], settings)[0] === 0)
    expectRate(wins, TRIALS, Math.exp(-2))
  })

  test.each([
    [1, [2 ** 31 - 1, 0], 2 ** 31 - 1],
    [1, [0, -(2 ** 31)], 2 ** 31 - 1],
    [2 ** 30, [2 ** 53, 0], 2 ** 53],
  ])('at scale %d, saturated noise %o goes on with its geometric tail', (scale, noise, limit) => {
    vi.spyOn(Sampler.prototype, 'noiseArray').mockImplementation((_, out) => out.set(noise))
    const settings = { epsilon: 1, sensitivity: scale, monotone: true, entropy: insecureSeededEntropy(5) }
    const chance = (Math.exp(-2) + Math.exp(-2 - 1 / scale)) / 2
    const wins = countOf(1000, () => noisyMax([0, limit + 2 * scale], settings)[0] === 0)
    expectRate(wins, 1000, chance)
  })

  test('saturated noise is not skipped for being under the leader', () => {
    vi.spyOn(Sampler.prototype, 'noiseArray').mockImplementation((_, out) => out.set([0, 2 ** 31 - 1]))
    const settings = { ...ONE, sensitivity: 1e6, entropy: insecureSeededEntropy(5) }
    expect(noisyMax([2 ** 31 + 5, 0], settings)).toEqual([1])
  })

  test('saturated negative noise is not skipped either, since its fresh tail may lie above what was stored', () => {
    vi.spyOn(Sampler.prototype, 'noiseArray').mockImplementation((_, out) => out.set([0, -(2 ** 31)]))
    const settings = { ...ONE, monotone: true, entropy: insecureSeededEntropy(5) }
    const wins = countOf(1000, () => noisyMax([0, 2 ** 31 - 1], settings)[0] === 1)
    expectRate(wins, 1000, (1 - Math.exp(-1)) / 2)
  })

  test('gives plain indices, and wipes the noise, after a failure too', () => {
    const noising = vi.spyOn(Sampler.prototype, 'noiseArray')
    const wiping = vi.spyOn(Leaders.prototype, 'wipe')
    const picked = noisyMax(new Int32Array(500), { ...ONE, top: 2 })
    expect(Reflect.ownKeys(picked)).toEqual(['0', '1', 'length'])
    vi.spyOn(Leaders.prototype, 'ranking').mockImplementation(brokenEntropy)
    expect(() => noisyMax(new Int32Array(500), ONE)).toThrow('unplugged')
    expect(noising.mock.calls.map(([, noise]) => noise.some((k) => k !== 0))).toEqual([false, false])
    expect(wiping).toHaveBeenCalledTimes(2)
  })

  test('is charged once, at a scale that repays the slack', () => {
    const noising = vi.spyOn(Sampler.prototype, 'noiseArray')
    const budget = privacyBudget({ epsilon: 1.5 })
    noisyMax([1, 2, 3], { ...ONE, top: 3, budget })
    expect(budget.epsilonSpent).toBe(1)
    expect(() => noisyMax([1, 2, 3], { ...ONE, budget })).toThrow(laplaceError('BUDGET_EXCEEDED'))
    expect(noising.mock.contexts.map(({ scale }) => scale)).toEqual([6 * (1 + 2 ** -30)])
  })

  test.each([
    [[], {}, 'INVALID_INPUT', 'empty'],
    [5, {}, 'INVALID_INPUT', 'array'],
    [new DataView(new ArrayBuffer(8)), {}, 'INVALID_INPUT', 'DataView'],
    [[1, 31.5], {}, 'INVALID_VALUE', /^values\[1\] must be a whole number\D*$/],
    [Float32Array.of(Number.NaN), {}, 'INVALID_VALUE', 'values[0]'],
    [[1, '2'], {}, 'INVALID_VALUE', 'values[1]'],
    [[1, 2], { top: 3 }, 'INVALID_OPTION', 'at most the number of values, 2'],
    [[1, 2], { top: 0 }, 'INVALID_OPTION', 'top'],
    [[1, 2], { top: 2 ** 21 }, 'LIMIT_EXCEEDED', 'top'],
    [[1, 2], { sensitivity: 0.5 }, 'INVALID_OPTION', 'sensitivity'],
    [[1, 2], { monotone: 'false' }, 'INVALID_OPTION', 'monotone'],
    [[1, 2], { monotonic: true }, 'UNKNOWN_OPTION', '"monotone"'],
    [[1, 2], { epsilon: 1e-13 }, 'SCALE_OUT_OF_RANGE', 'noisyMax'],
    [[1, 2], { entropy: brokenEntropy }, 'ENTROPY_FAILED', 'unplugged'],
  ])('refuses %o with %o, and spends nothing', (values, options, code, message) => {
    const budget = privacyBudget({ epsilon: 1 })
    expect(() => noisyMax(values, { ...ONE, budget, ...options })).toThrow(laplaceError(code, message))
    expect(budget.epsilonSpent).toBe(0)
  })
})

describe('aboveThreshold', () => {
  test.each([
    [{}, 2],
    [{ monotone: true }, 1],
    [{ maxAlarms: 4, sensitivity: 3, epsilon: 2 }, 8],
    [{ maxAlarms: 3, monotone: true }, 3],
  ])('with %o, the threshold has one draw and each test another, at their scales', (options, shifts) => {
    const settings = { ...ONE, ...options, threshold: 100, entropy: insecureSeededEntropy(shifts) }
    const ratio = shifts ** (2 / 3)
    const thresholdScale = (settings.sensitivity * (1 + ratio)) / settings.epsilon
    const valueScale = (thresholdScale * shifts) / ratio
    const gap = Math.round(2 * valueScale)
    // The first answer shows mostly the values' noise, and a long quiet run mostly the threshold's.
    const quietRuns = Array.from({ length: TRIALS }, () => {
      const watch = aboveThreshold(settings)
      let quiet = 0
      while (quiet < 40 && !watch.test(100 - gap)) quiet++
      return quiet
    })
    for (const length of [1, 8, 40]) {
      const chance = averaged(thresholdScale, (k) => (1 - atLeast(valueScale, k + gap)) ** length)
      expectRate(quietRuns.filter((quiet) => quiet >= length).length, TRIALS, chance)
    }
  })

  test('the two scales together cost ε, and no more', () => {
    const noising = vi.spyOn(Sampler.prototype, 'noiseBigInt')
    aboveThreshold({ epsilon: 0.7, sensitivity: 5, threshold: 0, maxAlarms: 4 }).test(0)
    const [ofThreshold, ofValues] = noising.mock.contexts.map(({ scale }) => scale)
    expect(5 / ofThreshold).toBeCloseTo(0.7 / 5, 14)
    expect((2 * 4 * 5) / ofValues).toBeCloseTo((0.7 * 4) / 5, 14)
  })

  test('answers until the alarms are used up, and then refuses any value alike', () => {
    const watch = aboveThreshold({ ...NOISELESS, threshold: 100, maxAlarms: 2 })
    expect([99, 100, -5, 99n, 101n].map(watch.test)).toEqual([false, true, false, false, true])
    for (const value of [0, 1000, 0.5]) {
      expect(() => watch.test(value)).toThrow(laplaceError('BUDGET_EXCEEDED', 'maxAlarms is 2'))
    }
  })

  test('compares exactly where doubles would round the noise away', () => {
    const [small, large, huge] = [0, 2 ** 60, -(10n ** 30n)].map((threshold) => {
      const watch = aboveThreshold({ ...ONE, epsilon: 50, threshold, maxAlarms: 99, entropy: insecureSeededEntropy(1) })
      return Array.from({ length: 99 }, () => watch.test(threshold))
    })
    expect(new Set(small).size).toBe(2)
    expect([large, huge]).toEqual([small, small])
  })

  test('is charged when it is made, and holds nothing but its test', () => {
    const budget = privacyBudget({ epsilon: 1.5 })
    const watch = aboveThreshold({ ...ONE, threshold: 1e6, budget })
    expect(budget.epsilonSpent).toBe(1)
    expect([watch.test(0), watch.test(0), budget.epsilonSpent]).toEqual([false, false, 1])
    expect(Reflect.ownKeys(watch)).toEqual(['test'])
    expect(() => aboveThreshold({ ...ONE, threshold: 0, budget })).toThrow(laplaceError('BUDGET_EXCEEDED'))
  })

  test('a bad value is not quoted, and uses no alarm', () => {
    const watch = aboveThreshold({ ...NOISELESS, threshold: 1 })
    for (const value of [31.5, Number.POSITIVE_INFINITY, '31', null]) {
      expect(() => watch.test(value)).toThrow(laplaceError('INVALID_VALUE', /^\D*$/))
    }
    expect(watch.test(31)).toBe(true)
  })

  test.each([
    [{ threshold: undefined }, 'INVALID_OPTION', 'threshold'],
    [{ threshold: 0.5 }, 'INVALID_OPTION', 'threshold'],
    [{ maxAlarms: 0 }, 'INVALID_OPTION', 'maxAlarms'],
    [{ maxAlarms: Number.POSITIVE_INFINITY }, 'INVALID_OPTION', 'maxAlarms'],
    [{ maxAlarms: 2 ** 45 }, 'SCALE_OUT_OF_RANGE', 'aboveThreshold'],
    [{ epsilon: Number.MIN_VALUE }, 'SCALE_OUT_OF_RANGE', 'aboveThreshold'],
    [{ maxAlarm: 2 }, 'UNKNOWN_OPTION', '"maxAlarms"'],
    [{ entropy: brokenEntropy }, 'ENTROPY_FAILED', 'unplugged'],
  ])('refuses %o, and spends nothing', (options, code, message) => {
    const budget = privacyBudget({ epsilon: 1 })
    expect(() => aboveThreshold({ ...ONE, threshold: 5, budget, ...options })).toThrow(laplaceError(code, message))
    expect(budget.epsilonSpent).toBe(0)
  })
})
