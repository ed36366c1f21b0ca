// --ledger and --budget. The library writes the charge to disk inside `release`, and so before any output.
import type { Command } from 'commander'
import { LaplaceError } from '../base/errors.js'
import { BUDGET_SLACK, type PrivacyBudget } from '../base/spending.js'
import { privacyBudget } from '../budget/privacy-budget.js'
import { usageError } from './errors.js'
import { chance, positive } from './flags.js'
import { setting } from './output/terminal.js'

export interface LedgerFlags {
  readonly ledger?: string
  readonly budget?: number
  readonly budgetDelta?: number
}

export function addLedgerFlags(command: Command): void {
  command
    .optionsGroup('A budget across runs:')
    .option('--ledger <file>', 'record what is spent here, and refuse to overspend')
    .option('--budget <epsilon>', 'the most ε that all runs on the ledger may spend', positive)
    .option('--budget-delta <delta>', 'the same for δ (default: 0)', chance)
}

/** To be awaited once the data has been read and checked, just before the release that is charged. */
export type Settle = () => Promise<void>

export interface Cost {
  readonly epsilon: number
  readonly delta?: number | undefined
}

/** Holds the ledger, if there is one, while `work` runs. */
export async function withBudget<Result>(
  { ledger: path, budget: epsilon, budgetDelta: delta }: LedgerFlags,
  cost: Cost,
  work: (budget: PrivacyBudget | undefined, settle: Settle) => Promise<Result>,
): Promise<Result> {
  if (path === undefined && epsilon === undefined && delta === undefined) return work(undefined, async () => {})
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
    return await work(budget, async () => {})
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
