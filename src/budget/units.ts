// Spending is counted in whole units of limit · 2⁻⁵⁰, so that doubles add it up exactly.
import { BUDGET_SLACK } from '../base/spending.js'
import { divideUp } from '../exact/rounding.js'

export const UNITS_IN_LIMIT: number = 2 ** 50

/** The most units that may be spent: the limit, and the slack that every charged release repays. */
export const MAX_UNITS: number = UNITS_IN_LIMIT * (1 + BUDGET_SLACK)

/**
 * The same for an account, and for a budget reserved from one. A release passes through both, and its one widening
 * repays both slacks, since (1 + 2⁻³²)² < 1 + 2⁻³⁰.
 */
export const MAX_SHARED_UNITS: number = UNITS_IN_LIMIT * (1 + 2 ** -32)

/** The units that `amount` is worth, as a real number, rounded up. */
export function shareOf(amount: number, limit: number): number {
  return amount === 0 ? 0 : divideUp(amount, limit) * UNITS_IN_LIMIT
}

/** The whole units that `amount` costs. Only 0 is free. */
export function unitsFor(amount: number, limit: number): number {
  return Math.ceil(shareOf(amount, limit))
}

export function isUnits(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_UNITS
}

/**
 * What to report for `units`. Charges were rounded up, so a round figure just beside the total is what was meant. It is
 * nearer than the slack, and so still above the true loss.
 */
export function amountOf(units: number, limit: number): number {
  if (units >= UNITS_IN_LIMIT) return limit
  const amount = (units / UNITS_IN_LIMIT) * limit
  const round = Number(amount.toPrecision(6))
  return Math.min(limit, Math.abs(round - amount) <= (amount * BUDGET_SLACK) / 2 ? round : amount)
}

/**
 * What to report as left, when `units` of the limit are free. The slack is not offered, so the figure always fits, even
 * when it is the round one just above. Less than half the slack is only rounding, and reads as 0.
 */
export function amountLeft(units: number, limit: number): number {
  const tolerance = (limit * BUDGET_SLACK) / 2
  const amount = (units / UNITS_IN_LIMIT) * limit
  if (amount <= tolerance) return 0
  const round = Number(amount.toPrecision(6))
  return Math.min(limit, Math.abs(round - amount) <= Math.min(tolerance, amount * 2 ** -30) ? round : amount)
}
