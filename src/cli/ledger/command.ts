// laplace-dp ledger: what was spent, when, on what, and what is left.
import { type Command, Option } from 'commander'
import { Account } from '../../budget/account.js'
import { amountLeft, UNITS_IN_LIMIT } from '../../budget/units.js'
import { usageError } from '../errors.js'
import { addExamples } from '../flags.js'
import { prepareDestination } from '../output/destination.js'
import { jsonText } from '../output/json.js'
import { printable, setting } from '../output/terminal.js'
import type { Session } from '../session.js'
import type { LedgerStatus } from './file-status.js'
import { accountOf, withPostgres } from './postgres.js'

interface ShowFlags {
  readonly ledger?: string
  readonly account?: string
  readonly format: 'text' | 'json'
}

type Report = LedgerStatus & { readonly epsilonLeft: number; readonly deltaLeft: number }

/** A longer id does not widen its column. */
const MAX_PADDING = 40

export function defineLedger(command: Command, session: Session): void {
  command
    .summary('show what a ledger has spent, and what is left')
    .description(
      'Show what a ledger has spent, when and on what, and what is left. It works while a run holds the file.',
    )
    .argument('[ledger]', 'a file, or a postgres:// URL')
    .option('--ledger <file>', 'the same, as the other commands take it')
    .option('--account <name>', 'which budget, in a postgres:// ledger')
    .addOption(new Option('--format <format>', 'how to write it').choices(['text', 'json']).default('text'))
  addExamples(command, {
    'A file': 'ledger events.ledger',
    'An account in PostgreSQL, for a program to read':
      'ledger postgres://localhost/privacy --account events --format json',
  })
  command.action((ledger: string | undefined, flags: ShowFlags) => show(ledger, flags, session))
}

async function show(argument: string | undefined, flags: ShowFlags, { streams }: Session): Promise<void> {
  const ledger = argument ?? flags.ledger
  if (!ledger || (argument !== undefined && flags.ledger !== undefined)) {
    throw usageError('Name one ledger to show: a file, or a postgres:// URL.')
  }
  const destination = prepareDestination({ ledger }, [], streams)
  const { entries, ...totals } = await statusOf(ledger, accountOf(ledger, flags.account))
  const report = {
    ...totals,
    epsilonLeft: leftOf(totals.epsilon, totals.epsilonSpent),
    deltaLeft: leftOf(totals.delta, totals.deltaSpent),
    entries,
  }
  await destination.write(flags.format === 'json' ? jsonText(report) : [tableOf(report), totalsOf(report)])
}

async function statusOf(ledger: string, name: string | undefined): Promise<LedgerStatus> {
  if (name === undefined) return (await import('./file-status.js')).readLedgerStatus(ledger)
  return withPostgres(ledger, async (store) => {
    const account = await Account.existing(store, name)
    return { ...account.limits, ...(await account.status()) }
  })
}

function leftOf(limit: number, spent: number): number {
  return limit === 0 ? 0 : amountLeft((1 - spent / limit) * UNITS_IN_LIMIT, limit)
}

function tableOf({ entries }: Report): string {
  if (entries.length === 0) return ''
  const rows = [
    ['When', 'ε', 'δ', 'Id', 'Label'],
    ...entries.map(({ at, epsilon, delta, id, label }) =>
      [at ?? '-', setting(epsilon), setting(delta), id ?? '-', label ?? '-'].map(printable),
    ),
  ]
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column].length), 0))
  const lines = rows.map((row) => row.map((text, column) => text.padEnd(Math.min(widths[column], MAX_PADDING))))
  return `${lines.map((line) => line.join('  ').trimEnd()).join('\n')}\n\n`
}

function totalsOf(report: Report): string {
  const line = (name: string, limit: number, spent: number, left: number): string =>
    `${name}: ${setting(spent)} spent of ${setting(limit)}, and ${setting(left)} left.\n`
  const { cells, dataset, delta } = report
  const name = cells === undefined ? 'ε' : `ε, in the most used of ${cells} cells`
  return (
    (dataset === undefined ? '' : `Dataset: ${printable(dataset)}\n`) +
    line(name, report.epsilon, report.epsilonSpent, report.epsilonLeft) +
    (delta > 0 ? line('δ', delta, report.deltaSpent, report.deltaLeft) : '')
  )
}
