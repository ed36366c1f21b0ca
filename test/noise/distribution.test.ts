// Seeded, so these never flicker. For a new seed each assertion has a false-alarm rate of about 1e-9.
import { describe, expect, test } from 'vitest'
import { oneLiner } from '../../bench/one-liner.js'
import { ziggurat } from '../../bench/ziggurat.js'
import { discreteLaplace, discreteLaplaceMechanism, laplace, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { chiSquaredExcess, FALSE_ALARM, FitTest, surprise, upperTail } from '../helpers/statistics.js'

const makers = { discrete: discreteLaplaceMechanism, continuous: laplaceMechanism }
const cases = ['wasm', 'js'].flatMap((backend) => Object.keys(makers).map((kind) => [kind, backend]))

function expectFit(kind, scale, released, x) {
  const { body, tails } = new FitTest(kind, scale).add(released, x).result()
  expect(body).toBeLessThan(1)
  expect(tails).toBeLessThan(1)
}

/** Whether pairs of noise `lag` apart fall in each pair of four classes as often as independent ones would. */
function areIndependent(kind, scale, noise, lag) {
  const reach = kind === 'discrete' ? Math.ceil(scale / 2) : scale / 2
  const edges = [kind === 'discrete' ? 1 - reach : -reach, kind === 'discrete' ? 1 : 0, reach]
  const tails = [1, ...edges.map((edge) => upperTail(kind, scale, edge)), 0]
  const classOf = (y) => (y >= edges[0]) + (y >= edges[1]) + (y >= edges[2])
  const counts = new Array(16).fill(0)
  let pairs = 0
  // No value is in two pairs, so the counts are binomial.
  for (let at = 0; at + lag < noise.length; at += (at + 1) % lag ? 1 : lag + 1, pairs++)
    counts[4 * classOf(noise[at]) + classOf(noise[at + lag])]++
  const chance = (index) => tails[index] - tails[index + 1]
  return counts.every(
    (count, cell) => surprise(count, pairs, chance(cell >> 2) * chance(cell & 3)) < Math.log(32 / FALSE_ALARM),
  )
}

describe.each(cases)('the %s law on the %s back end', (kind, backend) => {
  const mechanismAt = (scale) =>
    makers[kind]({ epsilon: 1, sensitivity: scale, backend, entropy: insecureSeededEntropy(scale) })
  const Cells = kind === 'discrete' ? Int32Array : Float64Array

  describe.each([0.1, 1, 10 / 3, 1000, 1e6])('at scale %d', (scale) => {
    test('a large array fits, and neighbouring cells are independent', () => {
      const noise = mechanismAt(scale).release(new Cells(2e6))
      expectFit(kind, scale, noise, 0)
      for (const lag of [1, 2, 4, 8, 256, 4096, 32_768])
        expect(areIndependent(kind, scale, noise.subarray(0, 1e6), lag), `lag ${lag}`).toBe(true)
    })

    test('short arrays and single values fit, whatever the true value', () => {
      const mechanism = mechanismAt(scale)
      const x = kind === 'discrete' ? -41 : 1e3 / 7
      const released = new Float64Array(2000 * 99)
      for (let at = 0; at < released.length; at += 99) released.set(mechanism.release(new Array(99).fill(x)), at)
      expectFit(kind, scale, released, x)
      expectFit(
        kind,
        scale,
        Array.from({ length: 2e5 }, () => mechanism.release(x)),
        x,
      )
    })
  })

  test('sample and fill draw the same law', () => {
    const law = (kind === 'discrete' ? discreteLaplace : laplace)(2, { backend, entropy: insecureSeededEntropy(0) })
    expectFit(kind, 2, Array.from({ length: 1e5 }, law.sample), 0)
    for (const array of [new Cells(1e5).fill(99), new Float64Array(1e5).fill(Number.NaN), new Array(1e5)]) {
      expect(law.fill(array)).toBe(array)
      expectFit(kind, 2, array, 0)
    }
  })
})

test('the tests reject a scale that is 2% off, and noise that neighbours share', () => {
  const noise = laplace(1, { entropy: insecureSeededEntropy(0) }).fill(new Float64Array(2e6))
  expect(Object.values(new FitTest('continuous', 1.02).add(noise).result()).every((excess) => excess > 1)).toBe(true)
  const shared = noise.map((y, at) => (at % 50 === 1 ? noise[at - 1] : y))
  expect(areIndependent('continuous', 1, shared, 1)).toBe(false)
})

test("the benchmark's ziggurat draws the same law, so that it is a fair rival", () => {
  const noise = new Float64Array(5e5)
  ziggurat(noise, 3, noise)
  expectFit('continuous', 3, noise, 0)
})

describe('the low bits of a released real', () => {
  const step = 2 ** -24
  /** Whether all lie on the grid, with their last four bits evenly spread. */
  const tellNothing = (released) => {
    const counts = new Array(16).fill(0)
    for (const y of released) counts[(y / step) & 15]++
    return (
      released.every((y) => Number.isInteger(y / step)) &&
      chiSquaredExcess(
        counts,
        counts.map(() => released.length / 16),
      ) < 1
    )
  }

  test.each([0, 1, 0.1])('tell nothing of the true value %d, while the one-liner leaves the grid', (x) => {
    const values = new Float64Array(50_000).fill(x)
    for (const backend of ['wasm', 'js']) {
      const mechanism = laplaceMechanism({ epsilon: 1, sensitivity: 1, backend, entropy: insecureSeededEntropy(x) })
      expect(tellNothing(mechanism.release(values))).toBe(true)
      expect(tellNothing(values.map((value) => mechanism.release(value)))).toBe(true)
    }
    oneLiner(values, 1, values)
    expect(tellNothing(values)).toBe(false)
  })
})
