import { describe, expect, test, vi } from 'vitest'
import { selectIndex } from '../../src/exact/selection.js'
import { metricMechanism, privacyBudget } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { expectRate } from '../helpers/coverage.js'
import { laplaceError } from '../helpers/errors.js'

const gap = (a, b) => Math.abs(a - b)
const settings = { epsilon: 1, sensitivity: 1, outputs: [0, 1, 2, 5, 9], metric: gap }

describe('the selection', () => {
  /** Proposes index 1 with these words of U. If it is not kept, index 0 is proposed next, and kept. */
  function isKept(distance, wordsOfU) {
    const words = [1, ...wordsOfU, 0, 2 ** 31]
    const index = selectIndex(Float64Array.of(0, distance), 1, () => words.shift())
    expect(words.length).toBe(index === 1 ? 2 : 0)
    return index === 1
  }

  test('turns at the very bits of 1/e', () => {
    // 1/e is 0.5e2d58d8 b3bcdf1a badec782 9054f90d… in hexadecimal.
    expect(isKept(1, [0x5e2d58d8, 0xb3bcdf1a, 0xbadec782, 0x9054f90c])).toBe(true)
    expect(isKept(1, [0x5e2d58d8, 0xb3bcdf1a, 0xbadec782, 0x9054f90e])).toBe(false)
  })

  test('has its shortcut agree with the weight at every length of leading zeros', () => {
    for (let distance = 0.25; distance < 22; distance += 0.25) {
      const boundary = Math.floor(Math.exp(-distance) * 2 ** 32)
      if (boundary > 1) expect(isKept(distance, [boundary - 1])).toBe(true)
      expect(isKept(distance, [boundary + 1])).toBe(false)
    }
  })

  test('can reach an output whose weight underflows a double', () => {
    // e^−2000 lies between 2^−2886 and 2^−2885, and 90 words hold 2880 bits.
    const zeros = new Array(90).fill(0)
    expect(isKept(2000, [...zeros, 2 ** 26 - 1])).toBe(true)
    expect(isKept(2000, [...zeros, 2 ** 27])).toBe(false)
  })
})

describe('metricMechanism', () => {
  test.each([
    { epsilon: 1, sensitivity: 1, truth: 2 },
    { epsilon: 0.7, sensitivity: 3, truth: 3.5 },
    { epsilon: 1, sensitivity: 1, truth: -1e9 },
  ])('picks in proportion to e^(−ε·d/2S) at %o', ({ epsilon, sensitivity, truth }) => {
    const mechanism = metricMechanism({ ...settings, epsilon, sensitivity, entropy: insecureSeededEntropy(truth) })
    const picks = Array.from({ length: 20_000 }, () => mechanism.release(truth))
    const least = Math.min(...settings.outputs.map((output) => gap(output, truth)))
    const weights = settings.outputs.map((output) =>
      Math.exp((epsilon * (least - gap(output, truth))) / 2 / sensitivity),
    )
    const total = weights.reduce((a, b) => a + b)
    settings.outputs.forEach((output, index) => {
      expectRate(picks.filter((pick) => pick === output).length, picks.length, weights[index] / total)
    })
  })

  test('takes outputs of any type, copies the list, and calls metric(output, truth)', () => {
    const only = { name: 'north' }
    const outputs = [only]
    const metric = vi.fn(() => 3)
    const mechanism = metricMechanism({ ...settings, outputs, metric, backend: 'js' })
    outputs[0] = 'changed'
    expect(mechanism.release('truth')).toBe(only)
    expect(metric.mock.calls).toEqual([[only, 'truth']])
  })

  test('finds the one near output of many', () => {
    const outputs = Int32Array.from({ length: 100_001 }, (_, index) => index)
    expect(metricMechanism({ ...settings, epsilon: 200, outputs }).release(77_777)).toBe(77_777)
  })

  test('charges a budget once a release, and not for bad input or broken entropy', () => {
    const budget = privacyBudget({ epsilon: 1 })
    const mechanism = metricMechanism({ ...settings, epsilon: 0.25, budget })
    expect(() => mechanism.release(Number.NaN)).toThrow(laplaceError('INVALID_VALUE', 'outputs[0]'))
    const broken = metricMechanism({ ...settings, budget, entropy: () => {} })
    expect(() => broken.release(1)).toThrow(laplaceError('ENTROPY_FAILED'))
    expect(budget.epsilonSpent).toBe(0)
    for (let release = 0; release < 4; release++) mechanism.release(1)
    expect(() => mechanism.release(1)).toThrow(laplaceError('BUDGET_EXCEEDED'))
  })

  test('draws nothing until a release', () => {
    const entropy = vi.fn()
    metricMechanism({ ...settings, entropy })
    expect(entropy).not.toHaveBeenCalled()
  })

  test.each([0, 255])('fails, and does not hang, if every byte is %d', (byte) => {
    const mechanism = metricMechanism({ ...settings, entropy: (bytes) => bytes.fill(byte) })
    expect(() => mechanism.release(0)).toThrow(laplaceError('ENTROPY_FAILED'))
  })

  test.each([-123, Infinity, Number.NaN, '123', undefined])(
    'refuses a distance of %s without quoting it',
    (distance) => {
      const mechanism = metricMechanism({ ...settings, metric: () => distance })
      expect(() => mechanism.release(0)).toThrow(laplaceError('INVALID_VALUE', /^(?!.*123)metric must return/))
    },
  )

  test.each([
    [{ outputs: [] }, 'INVALID_OPTION', 'empty'],
    [{ outputs: 'abc' }, 'INVALID_OPTION', 'an array'],
    [{ outputs: [1, 2, 1] }, 'INVALID_OPTION', 'outputs[2]'],
    [{ metric: undefined }, 'INVALID_OPTION', 'metric'],
    [{ sensitivity: undefined }, 'INVALID_OPTION', 'sensitivity'],
    [{ epsilon: Infinity }, 'INVALID_OPTION', 'epsilon'],
    [{ backend: 'gpu' }, 'INVALID_OPTION', 'backend'],
    [{ budget: 1 }, 'INVALID_OPTION', 'budget'],
    [{ epsilon: 1e-10, sensitivity: 1e308 }, 'SCALE_OUT_OF_RANGE', 'scale'],
    [{ output: [1] }, 'UNKNOWN_OPTION', '"outputs"'],
  ])('refuses %o', (fault, code, message) => {
    expect(() => metricMechanism({ ...settings, ...fault })).toThrow(laplaceError(code, message))
  })

  test('refuses too many outputs before it copies them', () => {
    const outputs = new Uint8Array(2 ** 24 + 1)
    expect(() => metricMechanism({ ...settings, outputs })).toThrow(laplaceError('LIMIT_EXCEEDED'))
  })
})
