import { startupSnapshot } from 'node:v8'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { discreteLaplaceMechanism, laplaceMechanism, privacyBudget } from '../../src/index.js'
import { RESERVE_DRAWS } from '../../src/kernel/reserve.js'
import { Sampler } from '../../src/kernel/sampler.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { compareWithBatches, warmedUp } from '../helpers/reserve.js'
import { workspaces } from '../helpers/rungs.js'
import { farEntropy } from '../helpers/strings.js'

afterEach(() => vi.restoreAllMocks())

describe.each(['wasm', 'js'])('on the %s back end', (backend) => {
  test.each([1, 30, 2 ** 24, 2 ** 30])('small calls at scale %d get the draws of a batch, each once', (sensitivity) => {
    const options = { epsilon: 1, sensitivity, backend }
    const { wrong, largest } = compareWithBatches(options, () => insecureSeededEntropy(1), 3 * RESERVE_DRAWS)
    expect(wrong).toBe(0)
    expect(largest).toBeGreaterThan(5 * sensitivity)
  })

  test('small calls on reals get the draws of a batch, each once', () => {
    const [small, whole] = [0, 1].map(() =>
      warmedUp(laplaceMechanism({ epsilon: 1, sensitivity: 1, backend, entropy: insecureSeededEntropy(1) })),
    )
    const released = []
    while (released.length < RESERVE_DRAWS) {
      released.push(small.release(0.1), small.release(0.1, {}), ...small.release(new Array(20).fill(0.1)))
      released.push(...small.release(new Float64Array(10).fill(0.1)))
    }
    const batch = whole.release(new Float64Array(RESERVE_DRAWS).fill(0.1)).reverse()
    // A draw that is handed over gets other fresh bits on each side, and those can move it by a few steps of the grid.
    expect(batch.filter((y, at) => y !== released[at]).length).toBeLessThan(20)
    expect(batch.filter((y, at) => !(Math.abs(y - released[at]) < 1e-6))).toHaveLength(0)
  })

  describe.each([discreteLaplaceMechanism, laplaceMechanism])('a reserve (case %#)', (make) => {
    // The seeds are fixed. For a new one, the draws compared below are equal or zero with a probability under 10⁻⁵.
    const using = (entropy, more) => warmedUp(make({ epsilon: 1, sensitivity: 1e7, backend, entropy, ...more }))

    test('keeps nothing of the draws that were used, and leaves nothing in scratch', () => {
      const mechanism = using(insecureSeededEntropy(2))
      const copying = vi.spyOn(Object.getPrototypeOf(Int8Array.prototype), 'set')
      mechanism.release(0)
      const { bits, wideNoise, staging, handedHalves } = workspaces[backend]()
      const scratch = [bits, wideNoise, staging.cells('Float64Array', RESERVE_DRAWS), handedHalves]
      const stores = copying.mock.contexts.filter((array) => scratch.every(({ buffer }) => buffer !== array.buffer))
      copying.mockRestore()
      expect(scratch.map((array) => array.some(Boolean))).toEqual([false, false, false, false])

      mechanism.release(0)
      mechanism.release([0, 0])
      mechanism.release(new Int32Array(4))
      expect(stores).toHaveLength(make === laplaceMechanism ? 2 : 1)
      for (const store of stores) {
        const perDraw = store.length / RESERVE_DRAWS
        expect(store.subarray(-8 * perDraw).some(Boolean)).toBe(false)
        expect(store.subarray(-9 * perDraw).some(Boolean)).toBe(true)
      }
    })

    test('gives nothing from a refill that failed, and recovers', () => {
      const seeded = insecureSeededEntropy(3)
      let isBroken = false
      const mechanism = using((bytes) => isBroken || seeded(bytes))
      isBroken = true
      const drain = () => Array.from({ length: 10 * RESERVE_DRAWS }, () => mechanism.release(0))
      expect(drain).toThrow(laplaceError('ENTROPY_FAILED', 'untouched'))
      const out = new Float64Array(64).fill(7)
      expect(() => mechanism.release(new Float64Array(64), { out })).toThrow(laplaceError('ENTROPY_FAILED'))
      expect(out.every((x) => x === 7)).toBe(true)
      isBroken = false
      expect(new Set([0, ...mechanism.release(new Array(20).fill(0))]).size).toBe(21)
    })

    test('is not drawn from by its own source while it refills', () => {
      const seeded = insecureSeededEntropy(4)
      let inSource = () => {}
      const mechanism = using((bytes) => {
        inSource()
        seeded(bytes)
      })
      inSource = () => mechanism.release(0)
      const drain = () => Array.from({ length: 10 * RESERVE_DRAWS }, () => mechanism.release(0))
      expect(drain).toThrow(laplaceError('ENTROPY_FAILED', 'itself'))
    })

    test('lets no bad value or option through', () => {
      const mechanism = using(undefined)
      mechanism.release(0)
      for (const bad of [Number.NaN, Number.POSITIVE_INFINITY, ...(make === laplaceMechanism ? [] : [0.5])]) {
        for (const input of [bad, [1, bad], Float64Array.of(1, bad)])
          expect(() => mechanism.release(input)).toThrow(laplaceError('INVALID_VALUE'))
      }
      expect(() => mechanism.release('5')).toThrow(laplaceError('INVALID_INPUT'))
      expect(() => mechanism.release(5, { out: [0] })).toThrow(laplaceError('INVALID_OUTPUT'))
      expect(mechanism.release([])).toEqual([])
    })

    test('serves no call that a budget has not paid for', () => {
      const budget = privacyBudget({ epsilon: 99 })
      const mechanism = using(undefined, { budget })
      const inputs = [0, 0, [0], new Int32Array(2), new Float64Array(200)]
      for (const input of inputs) mechanism.release(input)
      expect(budget.epsilonSpent).toBe(99)
      for (const input of inputs) expect(() => mechanism.release(input)).toThrow(laplaceError('BUDGET_EXCEEDED'))
    })
  })
})

test('a draw that is too large for its array is kept exactly', () => {
  const options = { epsilon: 1, sensitivity: 2 ** 24 }
  const { wrong, largest } = compareWithBatches(options, () => farEntropy(1), 1000)
  expect(wrong).toBe(0)
  expect(largest).toBeGreaterThan(2 ** 33)
})

// test/base/entropy.test.ts builds a real snapshot, from the built package.
test.each(['discrete', 'continuous'])('no %s noise is drawn ahead until a snapshot has been built', (kind) => {
  const building = vi.spyOn(startupSnapshot, 'isBuildingSnapshot').mockReturnValue(true)
  const sampler = new Sampler(kind, 1, { entropy: insecureSeededEntropy(1) })
  for (let call = 0; call < 100; call++) sampler.noiseList([0])
  expect(sampler.reserve.left).toBe(0)
  building.mockRestore()
  sampler.noiseNumber(0)
  expect(sampler.reserve.left).toBe(RESERVE_DRAWS - 1)
})
