import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CHARGE } from '../../src/base/spending.js'
import { composedEpsilon } from '../../src/budget/composition.js'
import { budgetAccount, histogram, laplaceMechanism, privacyBudget, queryServer } from '../../src/index.js'
import { fileLedger } from '../../src/node.js'
import { memoryStore } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { scratchPath } from './ledger/scratch.js'

const exceeded = laplaceError('BUDGET_EXCEEDED')

/** The definition of δ′: over all 2^k outputs of k randomised responses, how far one chance passes e^ε times the other. */
function bruteForce(k, each, epsilon) {
  const p = 1 / (1 + Math.exp(-each))
  let excess = 0
  for (let output = 0; output < 2 ** k; output++) {
    let [chance, other] = [1, 1]
    for (let bit = 0; bit < k; bit++) {
      chance *= (output >> bit) & 1 ? p : 1 - p
      other *= (output >> bit) & 1 ? 1 - p : p
    }
    excess += Math.max(0, chance - Math.exp(epsilon) * other)
  }
  return excess
}

/** The same as a binomial sum over every term, in logarithms. */
function binomialSum(k, each, epsilon) {
  let excess = 0
  let lnChance = -k * Math.log1p(Math.exp(-each))
  for (let j = 0; (k - 2 * j) * each > epsilon; j++) {
    excess += Math.exp(lnChance) * -Math.expm1(epsilon - (k - 2 * j) * each)
    lnChance += Math.log((k - j) / (j + 1)) - each
  }
  return excess
}

describe('each', () => {
  test.each([
    [1, 10, 0.10003],
    [1, 30, 0.044279],
    [1, 365, 0.012051],
    [10, 365, 0.095375],
    [10, 8760, 0.019328],
  ])('at ε = %d over %i releases is %d', (epsilon, releases, expected) => {
    const { each } = privacyBudget({ epsilon, delta: 1e-6, releases })
    expect(Math.abs(each.epsilon / expected - 1)).toBeLessThan(5e-5)
    expect(each.delta * releases).toBeCloseTo(5e-7, 20)
  })

  test('is private, and a millionth more is not, by brute force over every output', () => {
    const settings = [
      fc.integer({ min: 1, max: 10 }),
      fc.integer({ min: 1, max: 500 }),
      fc.integer({ min: 1, max: 70 }),
    ]
    const property = fc.property(...settings, (releases, hundredths, tenths) => {
      const [epsilon, delta] = [hundredths / 100, 10 ** (-tenths / 10)]
      const { each } = privacyBudget({ epsilon, delta, releases })
      expect(bruteForce(releases, each.epsilon, epsilon)).toBeLessThanOrEqual(delta / 2 + 1e-14)
      expect(bruteForce(releases, each.epsilon * (1 + 1e-6), epsilon)).toBeGreaterThan(delta / 2)
    })
    fc.assert(property, { seed: 1 })
  })

  test.each([
    [10, 1e-6, 8760],
    [1, 1e-300, 5000],
    [500, 1e-9, 300],
    [1e-9, 0.5, 1000],
    [3, 1e-8, 2 ** 20],
  ])('at ε = %d and δ = %d over %i releases agrees with the whole sum', (epsilon, delta, releases) => {
    const { each } = privacyBudget({ epsilon, delta, releases })
    // The sum in doubles is itself good only to about a part in 10⁶ at the longest.
    expect(binomialSum(releases, each.epsilon, epsilon) / (delta / 2)).toBeLessThan(1 + releases * 1e-11)
    expect(binomialSum(releases, each.epsilon * (1 + 1e-6), epsilon)).toBeGreaterThan(delta / 2)
  })

  test.each([
    [1, 0],
    [1, Number.MIN_VALUE],
    [1, 1e-320],
    [Number.MAX_VALUE, 0.5],
    [Number.MIN_VALUE, 1e-320],
  ])('at ε = %d and δ = %d is what adding up gives, and never less', (epsilon, delta) => {
    const { each } = privacyBudget({ epsilon, delta, releases: 7 })
    expect(each.epsilon).toBeGreaterThanOrEqual(epsilon / 7)
    expect(each.epsilon).toBeLessThanOrEqual((epsilon / 7) * (1 + 1e-9) + 1e-300)
  })

  test('has a bound that is 0 only where δ′ covers all that the outputs differ by', () => {
    const distance = Math.tanh(0.05)
    expect([1.001, 0.999].map((part) => composedEpsilon(1, 0.1, distance * part) > 0)).toEqual([false, true])
  })
})

describe('a series', () => {
  const SERIES = { epsilon: 2, delta: 1e-3, releases: 8 }

  test('takes one release for any charge within each, with no slack, and refuses the rest for nothing', () => {
    const budget = privacyBudget(SERIES)
    const { epsilon, delta } = budget.each
    for (const over of [
      [epsilon * (1 + 2 ** -52), 0],
      [1e-9, delta * (1 + 2 ** -52)],
      [Number.NaN, 0],
    ]) {
      expect(() => budget[CHARGE](...over)).toThrow(exceeded)
    }
    expect([budget.epsilonSpent, budget.deltaSpent]).toEqual([0, 0])
    expect(laplaceMechanism({ epsilon, sensitivity: 1, budget }).scale * epsilon).toBeGreaterThan(1 + 2 ** -31)
    histogram({ epsilon, delta, by: { page: 'unknown' }, rowIsUnit: true, budget }).release()
    queryServer([1], { epsilon, budget })
    for (let made = 2; made < 8; made++) {
      expect(bruteForce(made, epsilon, budget.epsilonSpent)).toBeCloseTo(5e-4, 12)
      expect(budget.deltaSpent).toBeCloseTo(5e-4 + made * delta, 15)
      budget[CHARGE](1e-9, 0)
    }
    expect([budget.epsilonSpent, budget.deltaSpent]).toEqual([2, 1e-3])
    expect(() => budget[CHARGE](1e-9, 0)).toThrow(laplaceError('BUDGET_EXCEEDED', 'all 8 of its releases'))
  })

  test('with no δ adds up', () => {
    const budget = privacyBudget({ epsilon: 1, releases: 10 })
    for (let made = 0; made < 3; made++) budget[CHARGE](0.1, 0)
    expect(budget).toMatchObject({ each: { epsilon: 0.1, delta: 0 }, epsilonSpent: 0.3, deltaSpent: 0 })
  })

  test('keeps its count in a ledger, which no other kind of budget opens', () => {
    const path = scratchPath()
    function withLedger(options, work) {
      const ledger = fileLedger(path)
      try {
        work(privacyBudget({ ...options, ledger }))
      } finally {
        ledger.close()
      }
    }
    const spend = (budget) => budget[CHARGE](budget.each.epsilon, 0)
    for (let made = 0; made < 8; made++) withLedger(SERIES, spend)
    expect(() => withLedger(SERIES, spend)).toThrow(exceeded)
    for (const releases of [undefined, 9]) {
      expect(() => withLedger({ ...SERIES, releases }, spend)).toThrow(laplaceError('LEDGER_MISMATCH', 'releases as 8'))
    }
  })

  test('in an account grants exactly its releases to rivals, in records of version 2', async () => {
    const store = memoryStore()
    const open = (options) => budgetAccount({ store, name: 'year', ...SERIES, ...options })
    const rivals = await Promise.all(Array.from({ length: 12 }, () => open()))
    const { each } = rivals[0]
    await expect(rivals[0].reserve({ epsilon: 2 * each.epsilon })).rejects.toEqual(exceeded)
    const outcomes = await Promise.allSettled(rivals.map((account) => account.reserve(each)))
    expect(outcomes.flatMap(({ value }) => value ?? [])).toMatchObject(Array(8).fill(each))
    expect(await rivals[0].status()).toMatchObject({ epsilonSpent: 2, entries: Array(8).fill(each) })
    expect(JSON.parse((await store.last('year')).text).version).toBe(2)
    await expect(open({ releases: undefined })).rejects.toEqual(laplaceError('LEDGER_MISMATCH', 'releases'))
  })

  test('goes by the each that it stored', async () => {
    const [first, second] = [memoryStore(), memoryStore()]
    await budgetAccount({ store: first, name: 'year', ...SERIES })
    const { text } = await first.last('year')
    await second.append('year', {
      position: 0,
      text: text.replace(/"each":\{"epsilon":[\d.]+/, '"each":{"epsilon":0.1'),
    })
    const account = await budgetAccount({ store: second, name: 'year', ...SERIES })
    expect(account.each.epsilon).toBe(0.1)
    await expect(account.reserve({ epsilon: 0.11 })).rejects.toEqual(exceeded)
  })

  test.each([0, 1.5, '365', 2 ** 20 + 1])('of %o releases is refused', (releases) => {
    expect(() => privacyBudget({ epsilon: 1, releases })).toThrow(laplaceError('INVALID_OPTION', 'releases'))
  })
})
