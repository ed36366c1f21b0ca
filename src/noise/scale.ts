import { LaplaceError } from '../base/errors.js'
import { BUDGET_SLACK } from '../base/spending.js'
import { divideDown, divideUp, multiplyUp } from '../exact/rounding.js'
import type { LawKind } from '../kernel/sampler.js'

const LEAST_SCALE = 2 ** -40

/** Refuses a scale outside the range for which the error bounds are proved. `origin` says how it was arrived at. */
export function checkScale(kind: LawKind, scale: number, origin = 'The scale'): number {
  if (scale >= LEAST_SCALE && scale <= (kind === 'discrete' ? 2 ** 40 : 2 ** 60)) return scale
  const range = kind === 'discrete' ? '2^40 (1.1e12) for integers' : '2^60 (1.2e18) for reals'
  throw new LaplaceError(
    'SCALE_OUT_OF_RANGE',
    `${origin} is ${scale}, but it must be from 2^-40 (9.1e-13) to ${range}.`,
  )
}

/** What a scale becomes when its release is charged to a budget, whose slack it must repay. */
export function widenedForBudget(scale: number): number {
  return multiplyUp(scale, 1 + BUDGET_SLACK)
}

/** What a δ becomes when its release is charged to a budget. */
export function shrunkForBudget(delta: number): number {
  return divideDown(delta, 1 + BUDGET_SLACK)
}

/** The smallest double that is at least sensitivity/ε, widened by the budget's slack if it is charged to one. */
export function scaleFor(kind: LawKind, sensitivity: number, epsilon: number, isBudgeted: boolean): number {
  const scale = divideUp(sensitivity, epsilon)
  return checkScale(kind, isBudgeted ? widenedForBudget(scale) : scale, 'The scale, sensitivity/epsilon,')
}
