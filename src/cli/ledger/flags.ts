// --ledger and the flags that go with it.
import type { Command } from 'commander'
import { usageError } from '../errors.js'
import { chance, positive, whole } from '../flags.js'

export interface LedgerFlags {
  readonly ledger?: string | undefined
  readonly account?: string
  readonly newLedger?: boolean
  readonly budget?: number
  readonly budgetDelta?: number
  readonly releases?: number
  readonly id?: string
  readonly label?: string
}

export const LEDGER_FLAGS = [
  'ledger',
  'account',
  'newLedger',
  'budget',
  'budgetDelta',
  'releases',
  'id',
  'label',
] as const satisfies readonly (keyof LedgerFlags)[]

/** The flags of a command that releases. */
export function addLedgerFlags(command: Command): void {
  command
    .optionsGroup('A budget across runs:')
    .option('--ledger <file>', 'record what is spent here, and refuse to overspend; or a postgres:// URL')
  addAccountFlags(command)
  command
    .option('--id <text>', 'names this release: a retry publishes the one that was paid for, and never a second')
    .option('--label <text>', 'what this run is for, to be shown by laplace-dp ledger')
}

/** The flags that pick an account, or start one. */
export function addAccountFlags(command: Command): void {
  command
    .option('--account <name>', 'which budget, in a postgres:// ledger')
    .option('--new-ledger', 'start the ledger or the account, which must not exist yet; needs --budget')
    .option('--budget <epsilon>', 'the most ε that all runs on the ledger may spend', positive)
    .option('--budget-delta <delta>', 'the same for δ (default: 0)', chance)
    .option('--releases <n>', 'share the budget among this many runs, which gives each more than adding up does', whole)
}

export function checkLedgerFlags(flags: LedgerFlags): void {
  const stray = flags.ledger === undefined ? LEDGER_FLAGS.find((name) => flags[name] !== undefined) : undefined
  if (stray) {
    const flag = stray.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)
    throw usageError(`--${flag} needs --ledger, the file or the postgres:// URL that records what is spent.`)
  }
  if (flags.ledger === '') throw usageError('--ledger is empty. It takes a file, or a postgres:// URL.')
  if (flags.newLedger && flags.budget === undefined) {
    throw usageError('--new-ledger needs --budget, the most ε that all runs on the ledger may spend.')
  }
}
