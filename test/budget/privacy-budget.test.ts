import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CHARGE } from '../../src/base/spending.js'
import { discreteLaplaceMechanism, laplaceMechanism, privacyBudget } from '../../src/index.js'
import { laplaceError } from '../helpers/errors.js'
import { exactly, ONE } from '../helpers/rational.js'

const spend = (budget, epsilon) => laplaceMechanism({ epsilon, sensitivity: 1, budget }).release(0)
const exceeded = laplaceError('BUDGET_EXCEEDED')

test.each([
  [1, [0.1, 0.9]],
  [0.3, [0.1, 0.2]],
  [0.7, Array(10).fill(0.07)],
  [1, Array(3).fill(1 / 3)],
])('an honest split of %d fits, and no more does', (epsilon, shares) => {
  const budget = privacyBudget({ epsilon })
  for (const share of shares) spend(budget, share)
  expect(budget.epsilonSpent).toBe(epsilon)
  expect(() => spend(budget, 1e-8)).toThrow(exceeded)
})

test.each([2 ** 20, 2 ** 20 - 1, 999_983])('%i equal shares of ε and δ fit', (shares) => {
  const budget = privacyBudget({ epsilon: 0.3, delta: 1e-6 })
  const charge = () => budget[CHARGE](0.3 / shares, 1e-6 / shares)
  for (let share = 0; share < shares; share++) charge()
  expect([budget.epsilonSpent, budget.deltaSpent]).toEqual([0.3, 1e-6])
  expect(charge).toThrow(exceeded)
})

test('the true loss never passes ε, even when the slack is used up', () => {
  const property = fc.property(fc.integer({ min: 1, max: 999 }), fc.integer({ min: 1, max: 99 }), (size, first) => {
    const budget = privacyBudget({ epsilon: size / 100 })
    let loss = 0n
    for (const part of [first / 100, 1 - first / 100, 2 ** -31, 2 ** -32, 2 ** -33, 2 ** -33, 2 ** -34]) {
      const mechanism = laplaceMechanism({ epsilon: budget.epsilon * part, sensitivity: 1, budget })
      try {
        mechanism.release(0)
        loss += (ONE * ONE) / exactly(mechanism.scale) + 1n
      } catch (error) {
        expect(error).toEqual(exceeded)
      }
    }
    expect(loss).toBeLessThanOrEqual(exactly(budget.epsilon))
    expect(loss).toBeGreaterThan(exactly(budget.epsilon * (1 - 2 ** -32)))
  })
  fc.assert(property, { seed: 1 })
})

test('a release that does not fit, or is malformed, costs nothing and writes nothing', () => {
  const budget = privacyBudget({ epsilon: 1, delta: 1e-6 })
  const mechanism = discreteLaplaceMechanism({ epsilon: 0.6, sensitivity: 1, budget })
  expect(() => mechanism.release([0.5])).toThrow(laplaceError('INVALID_VALUE'))
  mechanism.release(1)
  const out = Int32Array.of(7)
  expect(() => mechanism.release(Int32Array.of(1), { out })).toThrow(laplaceError('BUDGET_EXCEEDED', 'has spent 0.6'))
  expect(() => budget[CHARGE](0.1, 2e-6)).toThrow(laplaceError('BUDGET_EXCEEDED', 'needs delta'))
  expect([out[0], budget.epsilonSpent, budget.deltaSpent]).toEqual([7, 0.6, 0])
  spend(budget, 0.4)
})

test('nothing is free, and a budget has no δ unless it is given one', () => {
  const budget = privacyBudget({ epsilon: 1e10 })
  budget[CHARGE](Number.MIN_VALUE, 0)
  expect(budget.epsilonSpent).toBeGreaterThan(0)
  expect(() => budget[CHARGE](1, Number.MIN_VALUE)).toThrow(exceeded)
})

test.each([
  [{}, 'epsilon'],
  [{ epsilon: Infinity }, 'epsilon'],
  [{ epsilon: 1, delta: 1 }, 'delta'],
  [{ epsilon: 1, delta: '0' }, 'delta'],
  [{ epsilon: 1, ledger: 'spent.ledger' }, 'fileLedger'],
])('the settings %o are refused', (options, message) => {
  expect(() => privacyBudget(options)).toThrow(laplaceError('INVALID_OPTION', message))
})
