// laplace-dp ledger: what was spent, when, on what, and what is left.
import { type Command, Option } from 'commander'
import { jsonText } from '../../write/json.js'
import { printable, setting } from '../../write/text.js'
import { usageError } from '../errors.js'
import { addExamples } from '../flags.js'
import { standardOutput } from '../output/destination.js'
import type { Session } from '../session.js'
import { addAccountFlags, checkLedgerFlags, type LedgerFlags } from './flags.js'
import { eachInWords, seriesSpentInWords } from './in-words.js'
import type { LedgerStatus } from './status.js'

interface ShowFlags extends LedgerFlags {
  readonly format: 'text' | 'json'
}

/** A longer id does not widen its column. */
const MAX_PADDING = 40

export function defineLedger(command: Command, session: Session): void {
  command
    .summary('start a ledger, or show what it has spent and what is left')
    .description(
      'Show what a ledger has spent, when and on what, and what is left. It works while a run holds the file.',
    )
    .argument('[ledger]', 'a file, or a postgres:// URL')
    .option('--ledger <file>', 'the same, as the other commands take it')
  addAccountFlags(command)
  command.addOption(new Option('--format <format>', 'how to write it').choices(['text', 'json']).default('text'))
  addExamples(command, {
    'A file': 'ledger events.ledger',
    'An account in PostgreSQL, for a program to read':
      'ledger postgres://localhost/privacy --account events --format json',
    'Start a year of daily releases': 'ledger 2027.ledger --new-ledger --budget 10 --budget-delta 1e-6 --releases 365',
  })
  command.action((ledger: string | undefined, flags: ShowFlags) => show(ledger, flags, session))
}

async function show(argument: string | undefined, flags: ShowFlags, { streams }: Session): Promise<void> {
  const ledger = argument ?? flags.ledger
  if (!ledger || (argument !== undefined && flags.ledger !== undefined)) {
    throw usageError('Name one ledger to show: a file, or a postgres:// URL.')
  }
  checkLedgerFlags({ ...flags, ledger })
  const destination = standardOutput({ ledger }, [], streams)
  const status = await (await import('./status.js')).ledgerStatus({ ...flags, ledger })
  await destination.write(flags.format === 'json' ? jsonText(status) : [tableOf(status), totalsOf(status)])
}

function tableOf({ entries }: LedgerStatus): string {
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

function totalsOf(status: LedgerStatus): string {
  const { cells, dataset, epsilon, delta, epsilonSpent, deltaSpent } = status
  if (status.each) {
    const spent = { epsilon: epsilonSpent, delta: deltaSpent }
    const made = seriesSpentInWords(status.entries.length, status.releases, spent, status)
    return `Spent: ${made}.\nEach release may spend ${eachInWords(status.each)}.\n`
  }
  const line = (name: string, limit: number, spent: number, left = 0): string =>
    `${name}: ${setting(spent)} spent of ${setting(limit)}, and ${setting(left)} left.\n`
  const name = cells === undefined ? 'ε' : `ε, in the most used of ${cells} cells`
  return (
    (dataset === undefined ? '' : `Dataset: ${printable(dataset)}\n`) +
    line(name, epsilon, epsilonSpent, status.epsilonLeft) +
    (delta > 0 ? line('δ', delta, deltaSpent, status.deltaLeft) : '')
  )
}
