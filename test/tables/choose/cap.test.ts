import { expect, test, vi } from 'vitest'
import { chooseCap, privacyBudget } from '../../../src/index.js'
import { Sampler } from '../../../src/kernel/sampler.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { chiSquaredExcess, upperTail } from '../../helpers/statistics.js'

const EXACT = { epsilon: 1e6, unit: 'user', atMost: 1000, cells: 1, releaseEpsilon: 2 }
const unitsOf = (sizes) => ({ user: sizes.flatMap((rows, unit) => new Array(rows).fill(unit)) })
const capOf = (sizes, options?) =>
  chooseCap({ ...EXACT, ...options })
    .add(unitsOf(sizes))
    .release().maxContributions

test('without noise, the cap is the first that at most cells/releaseEpsilon units exceed', () => {
  const sizes = [1, 2, 3, 4, 5, 6, 7, 8, 9]
  expect(capOf(sizes)).toBe(9)
  expect(capOf(sizes, { cells: 3, releaseEpsilon: 1 })).toBe(6)
  expect(capOf(sizes, { cells: 3, releaseEpsilon: 0.8 })).toBe(6)
  expect(capOf(sizes, { cells: 3, releaseEpsilon: 0.5 })).toBe(3)
  expect(capOf(sizes, { releaseEpsilon: Number.MIN_VALUE })).toBe(1)
  expect(capOf([])).toBe(1)
})

test('caps grow by about a tenth, and stop at atMost', () => {
  expect([10, 11, 12, 14, 100].map((rows) => capOf([rows]))).toEqual([10, 11, 13, 15, 104])
  expect([1, 12, 50].map((atMost) => capOf([100], { atMost }))).toEqual([1, 12, 50])
  expect(capOf([100], { atMost: Number.MAX_SAFE_INTEGER })).toBe(104)
})

test('with by, only the rows in its cells count, and cells is their number', () => {
  const user = Array.from({ length: 1000 }, (_, row) => row % 10)
  const records = { user: [...user, null], shop: [...user.map((_, row) => (row < 50 ? 'ab'[row % 2] : 'z')), 'z'] }
  const capFor = (more) =>
    chooseCap({ ...EXACT, cells: undefined, ...more })
      .add(records)
      .release().maxContributions
  expect(capFor({ by: { shop: ['a', 'b'] } })).toBe(5)
  expect(capFor({ by: { shop: { keys: ['a'], other: 'Other' } }, missing: 'skip' })).toBe(104)
  // Ten units are not worth a larger cap in so many cells.
  expect(capFor({ by: { shop: ['a', 'b'], user: { count: 10 } }, releaseEpsilon: 1 })).toBe(1)
  expect(() => capFor({ by: { shop: 'unknown' } })).toThrow(laplaceError('INVALID_OPTION', 'cells must be given'))
})

test.for(['atMost', 'cells', 'releaseEpsilon', 'unit'])('%s must be given, and valid', (name) => {
  for (const value of [undefined, 0, Number.POSITIVE_INFINITY]) {
    expect(() => chooseCap({ ...EXACT, [name]: value })).toThrow(laplaceError('INVALID_OPTION', `${name} must be`))
  }
})

/** The chance of each cap from 1 to `atMost`, which is at most 11, from the law of the noise alone. */
function lawOf(sizes, { epsilon, atMost }, target) {
  const tail = (y) => upperTail('discrete', 2 / epsilon, y)
  const law = new Array(atMost).fill(0)
  for (let shift = -200; shift <= 200; shift++) {
    let going = tail(shift) - tail(shift + 1)
    for (let cap = 1; cap <= atMost; cap++) {
      const stops = cap === atMost ? 1 : tail(sizes.filter((rows) => rows > cap).length - target + shift)
      law[cap - 1] += going * stops
      going *= 1 - stops
    }
  }
  return law
}

// The worst unit exceeds every cap. Each fit is a false alarm with chance 1e-9 over the seeds.
test('the cap has its law, with and without the worst unit, and the two are within e^ε', () => {
  const options = { epsilon: 1, atMost: 6, cells: 1, releaseEpsilon: 1, entropy: insecureSeededEntropy(1) }
  const others = [2, 3, 4, 5, 7]
  const trials = 4000
  const [without, within] = [others, [...others, 60]].map((sizes) => {
    const law = lawOf(sizes, options, 2)
    const seen = law.map(() => 0)
    for (let trial = 0; trial < trials; trial++) seen[capOf(sizes, options) - 1]++
    const expected = law.map((chance) => chance * trials)
    expect(chiSquaredExcess(seen, expected)).toBeLessThan(1)
    return law
  })
  for (const [at, chance] of without.entries()) expect(Math.abs(Math.log(chance / within[at]))).toBeLessThan(1)
})

test("under a budget, every draw repays the budget's slack", () => {
  const draws = vi.spyOn(Sampler.prototype, 'noiseBigInt')
  capOf([5], { epsilon: 1, budget: privacyBudget({ epsilon: 1 }) })
  const scales = new Set(draws.mock.contexts.map(({ scale }) => scale))
  draws.mockRestore()
  expect([...scales]).toEqual([2 * (1 + 2 ** -30)])
})
