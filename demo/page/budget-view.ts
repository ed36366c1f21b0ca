import { type FileBudget, LIMITS } from './budget.js'
import { byId, formatNumber, show } from './dom.js'

/** Each charge is rounded in the account, so a sum that just fits may read a hair above the limit. */
const SLACK = 1 + 1e-9

const amount = (epsilon: number): string => formatNumber(epsilon, { maximumFractionDigits: 3 })

/** Shows what is spent, and offers a way on if a charge of this size would not fit. The account has the last word. */
export async function showBudget(budget: FileBudget, epsilon: number, delta: number): Promise<void> {
  const { epsilonSpent, deltaSpent, earlier } = await budget.spent()
  Object.assign(byId<HTMLMeterElement>('budget-meter'), { max: LIMITS.epsilon, value: epsilonSpent })
  const parts = [`ε = ${amount(epsilonSpent)} of ${LIMITS.epsilon} spent`]
  if (deltaSpent > 0) parts.push(`δ = ${deltaSpent.toExponential(0)} of ${LIMITS.delta.toExponential()}`)
  if (earlier > 0) parts.push(`and ε = ${amount(earlier)} in earlier budgets`)
  show('spent', parts.join(', '))
  const fits = epsilonSpent + epsilon <= LIMITS.epsilon * SLACK && deltaSpent + delta <= LIMITS.delta * SLACK
  byId('used-up').hidden = fits
  byId('no-storage').hidden = budget.isLasting
  byId('storage').hidden = !budget.isLasting
}
