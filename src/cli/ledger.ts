// --ledger and --budget. The library writes the charge to disk inside `release`, and so before any output.
import { LaplaceError } from '../base/errors.js'
import { BUDGET_SLACK, type PrivacyBudget } from '../base/spending.js'
import { privacyBudget } from '../budget/privacy-budget.js'
import { usageError } from './errors.js'
import type { OutputFlags } from './flags.js'
import { setting } from './output/terminal.js'

export interface Cost {
  readonly epsilon: number
  readonly delta?: number | undefined
}

/** Holds the ledger, if there is one, while `work` runs. */
export async function withBudget<Result>(
  { ledger: path, budget: epsilon, budgetDelta: delta }: OutputFlags,
  cost: Cost,
  work: (budget: PrivacyBudget | undefined) => Promise<Result>,
): Promise<Result> {
  if (path === undefined && epsilon === undefined && delta === undefined) return work(undefined)
  if (path === undefined || epsilon === undefined) {
    throw usageError('--ledger and --budget go together: the file that records what is spent, and the most to spend.')
  }
  if (cost.delta && delta === undefined) {
    throw usageError('This release spends δ too, so the ledger needs --budget-delta, from its first run on.')
  }
  const { fileLedger } = await import('../node/file-ledger.js')
  const ledger = fileLedger(path)
  try {
    const budget = privacyBudget({ epsilon, delta, ledger })
    refuseEarly('ε', cost.epsilon, budget.epsilonSpent, budget.epsilon, path)
    refuseEarly('δ', cost.delta ?? 0, budget.deltaSpent, budget.delta, path)
    return await work(budget)
  } finally {
    ledger.close()
  }
}

/** Spares reading a large file for nothing. A close call is left to the budget's own exact arithmetic. */
function refuseEarly(name: string, cost: number, spent: number, limit: number, path: string): void {
  if (spent + cost <= limit * (1 + 4 * BUDGET_SLACK)) return
  throw new LaplaceError(
    'BUDGET_EXCEEDED',
    `This release needs ${name} = ${setting(cost)}, but the ledger ${path} has spent ${setting(spent)} of its budget ` +
      `of ${setting(limit)}. Nothing was released or charged.`,
  )
}
