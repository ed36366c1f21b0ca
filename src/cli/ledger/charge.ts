// --ledger and its flags. The charge is stored before any noise is drawn, and so before any output.
import type { Command } from 'commander'
import { LaplaceError } from '../../base/errors.js'
import { BUDGET_SLACK, CHARGE, type ChargeableBudget, type PrivacyBudget } from '../../base/spending.js'
import { Account, alreadySpent, type Charge } from '../../budget/account.js'
import { type Amounts, readLabel, readName } from '../../budget/account-record.js'
import { type LedgerEntry, RESUME, type ResumableLedger } from '../../budget/entries.js'
import { privacyBudget } from '../../budget/privacy-budget.js'
import { usageError } from '../errors.js'
import { chance, positive } from '../flags.js'
import { setting } from '../output/terminal.js'
import { accountOf, withPostgres } from './postgres.js'

export interface LedgerFlags {
  readonly ledger?: string
  readonly account?: string
  readonly budget?: number
  readonly budgetDelta?: number
  readonly id?: string
  readonly label?: string
}

export function addLedgerFlags(command: Command): void {
  command
    .optionsGroup('A budget across runs:')
    .option('--ledger <file>', 'record what is spent here, and refuse to overspend; or a postgres:// URL')
    .option('--account <name>', 'which budget, in a postgres:// ledger')
    .option('--budget <epsilon>', 'the most ε that all runs on the ledger may spend', positive)
    .option('--budget-delta <delta>', 'the same for δ (default: 0)', chance)
    .option('--id <text>', 'refuse to run if the ledger was charged for this id before')
    .option('--label <text>', 'what this run is for, to be shown by laplace-dp ledger')
}

/** To be awaited once the data has been read and checked, just before the release that is charged. */
export type Settle = () => Promise<void>

type Work<Result> = (budget: PrivacyBudget | undefined, settle: Settle) => Promise<Result>

const nothingToSettle: Settle = async () => {}

/** Runs `work` with the ledger's budget, if there is one. A run that is sure to be refused never starts. */
export async function withBudget<Result>(
  flags: LedgerFlags,
  cost: { epsilon: number; delta?: number },
  work: Work<Result>,
): Promise<Result> {
  const { ledger, budget: epsilon, budgetDelta: delta, id, label } = flags
  if (ledger === undefined && epsilon === undefined && delta === undefined) {
    const stray = (['account', 'id', 'label'] as const).find((flag) => flags[flag] !== undefined)
    if (stray) throw usageError(`--${stray} needs --ledger and --budget.`)
    return work(undefined, nothingToSettle)
  }
  if (ledger === undefined || epsilon === undefined) {
    throw usageError('--ledger and --budget go together: the file that records what is spent, and the most to spend.')
  }
  if (cost.delta && delta === undefined) {
    throw usageError('This release spends δ too, so the ledger needs --budget-delta, from its first run on.')
  }
  const limits = { epsilon, delta: delta ?? 0 }
  // Opening a new ledger fixes its limits, so a release that could never fit them is refused first.
  refuseUnfit('ε', cost.epsilon, limits.epsilon, 0, '--budget is')
  refuseUnfit('δ', cost.delta ?? 0, limits.delta, 0, '--budget-delta is')
  const charge = {
    id: id === undefined ? undefined : readName('--id', id),
    label: label === undefined ? undefined : readLabel('--label', label),
    epsilon: cost.epsilon,
    delta: cost.delta ?? 0,
  }
  const name = accountOf(ledger, flags.account)
  if (name === undefined) return withFile(ledger, limits, charge, work)
  return withPostgres(ledger, async (store) =>
    withAccount(await Account.open(store, name, limits, false), charge, work),
  )
}

/** Holds the file while `work` runs. The library writes the charge inside `release`. */
async function withFile<Result>(path: string, limits: Amounts, charge: Charge, work: Work<Result>): Promise<Result> {
  const { fileLedger } = await import('../../budget/ledger/file-ledger.js')
  const file = fileLedger(path) as ResumableLedger
  const { id, label } = charge
  let earlier: LedgerEntry | undefined
  const ledger: ResumableLedger = {
    ...file,
    [RESUME](settings, replay) {
      const record = file[RESUME](settings, (entry) => {
        if (id !== undefined && entry.id === id) earlier = entry
        return replay(entry)
      })
      return (entry) => record({ ...entry, at: new Date().toISOString(), id, label })
    },
  }
  try {
    const budget = privacyBudget({ ...limits, ledger })
    if (earlier) throw alreadySpent(`The ledger ${path}`, id, earlier.at)
    // This spares reading a large file for nothing.
    const hasSpent = (spent: number): string => `the ledger ${path} has spent ${setting(spent)} of its budget of`
    refuseUnfit('ε', charge.epsilon, budget.epsilon, budget.epsilonSpent, hasSpent(budget.epsilonSpent))
    refuseUnfit('δ', charge.delta, budget.delta, budget.deltaSpent, hasSpent(budget.deltaSpent))
    return await work(budget, nothingToSettle)
  } finally {
    file.close()
  }
}

/** A close call is left to the budget's own exact arithmetic. `why` leads up to the limit in the message. */
function refuseUnfit(name: string, cost: number, limit: number, spent: number, why: string): void {
  if (spent + cost <= limit * (1 + 4 * BUDGET_SLACK)) return
  const message = `This release needs ${name} = ${setting(cost)}, but ${why} ${setting(limit)}. Nothing was released or charged.`
  throw new LaplaceError('BUDGET_EXCEEDED', message)
}

/**
 * An account never refunds, so nothing is reserved until the input has proved sound. Until then, `work` holds a stand-in
 * that refuses every charge. It shows the account's own limits and totals.
 */
async function withAccount<Result>(account: Account, charge: Charge, work: Work<Result>): Promise<Result> {
  await account.stateAfter(charge)
  let reserved: ChargeableBudget | undefined
  let settled: Promise<void> | undefined
  const budget = {
    ...account.limits,
    epsilonSpent: 0,
    deltaSpent: 0,
    [CHARGE](epsilon: number, delta: number): void {
      if (reserved === undefined) throw new Error('A release came before its charge was stored.')
      reserved[CHARGE](epsilon, delta)
    },
  }
  return work(budget, () => {
    settled ??= account.reserve(charge).then((granted) => {
      reserved = granted.budget as ChargeableBudget
      const { epsilon, delta } = account.spentAt(granted.state)
      Object.assign(budget, { epsilonSpent: epsilon, deltaSpent: delta })
    })
    return settled
  })
}
