// A ledger's limits and totals, for people to read.
import { type AccountState, balanceOf } from '../../budget/journal.js'
import type { Amounts } from '../../budget/limits.js'
import { counted, figure, roundedUp, setting } from '../../write/text.js'

const DIGITS = 6

/** Cut short and never rounded up, so that it fits when it is typed back in. */
export function allowance(amount: number): number {
  const [digits, exponent] = amount.toExponential().split('e')
  return Number(`${digits.slice(0, DIGITS + 1)}e${exponent}`)
}

export function eachInWords({ epsilon, delta }: Amounts): string {
  return `ε = ${setting(allowance(epsilon))}${delta > 0 ? ` and δ = ${setting(allowance(delta))}` : ''}`
}

/** What a series has spent has no short form, so it is rounded up. */
export function seriesSpentInWords(made: number, releases: number, spent: Amounts, limits: Amounts): string {
  const shown = (part: keyof Amounts): number => Math.min(limits[part], spent[part] && roundedUp(spent[part], 4))
  const amounts = spentInWords({ epsilon: shown('epsilon'), delta: shown('delta') }, limits)
  return `${figure(made)} of ${counted(releases, 'release')}, which come to ${amounts}`
}

function spentInWords(spent: Amounts, { epsilon, delta }: Amounts): string {
  const ofDelta = delta > 0 ? `, and δ = ${setting(spent.delta)} of ${setting(delta)}` : ''
  return `ε = ${setting(spent.epsilon)} of ${setting(epsilon)}${ofDelta}`
}

export function budgetInWords(state: AccountState): string {
  const { limits, spent } = balanceOf('the ledger', state)
  const { releases } = limits
  return `Spent so far: ${releases ? seriesSpentInWords(state.charges, releases, spent, limits) : spentInWords(spent, limits)}.`
}
