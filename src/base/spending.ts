import { invalidOption } from './options.js'

/**
 * A budget lets charges pass its limits by this part, so that rounding never refuses an honest split. Whatever is
 * charged to one repays it: its scale is wider, and its δ smaller, by the same part.
 */
export const BUDGET_SLACK: number = 2 ** -30

/** A registered symbol, so that a budget from the CommonJS build serves the ES module build too. */
export const CHARGE: unique symbol = /* @__PURE__ */ Symbol.for('laplace-dp.charge')

/** What separate releases may spend together. Make one with `privacyBudget`, or reserve one from a `budgetAccount`. */
export interface PrivacyBudget {
  /** The limit on the ε of all releases together. */
  readonly epsilon: number
  /** The same for δ. */
  readonly delta: number
  /** For a series, how many releases it allows. */
  readonly releases?: number | undefined
  /** For a series, the most that each release may spend. */
  readonly each?: { readonly epsilon: number; readonly delta: number } | undefined
  /** The ε charged so far. It never reads above the limit. */
  readonly epsilonSpent: number
  /** The δ charged so far. It never reads above the limit. */
  readonly deltaSpent: number
}

export interface ChargeableBudget extends PrivacyBudget {
  /** Records the cost, or throws and records nothing. */
  [CHARGE](epsilon: number, delta: number): void
}

/** Checks a `budget` option. */
export function readBudget(budget: unknown): ChargeableBudget | undefined {
  if (budget === undefined) return undefined
  if (typeof (budget as ChargeableBudget | null)?.[CHARGE] === 'function') return budget as ChargeableBudget
  throw invalidOption('budget', "made by privacyBudget(), or awaited from an account's reserve()", budget)
}
