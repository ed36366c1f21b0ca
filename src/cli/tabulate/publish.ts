// Where a report goes: a folder of CSV files, or one file.
import { keyColumnsOf } from '../../tables/keys/domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import { type NoisyTable, rowCountOf } from '../../tables/release/noisy-table.js'
import { reportJson } from '../../tables/stored/report.js'
import { tableCsv, valueColumnsOf } from '../../write/csv.js'
import { jsonText } from '../../write/json.js'
import { counted, printable } from '../../write/text.js'
import { usageError } from '../errors.js'
import type { OutputFlags } from '../flags.js'
import type { LedgerFlags } from '../ledger/flags.js'
import { isStandardOutput, type KeptFile, prepareDestination, prepareFolder, statsOf } from '../output/destination.js'
import { checkPlanFitsJson, formatOf } from '../output/format.js'
import { checkIntervals } from '../output/intervals.js'
import type { Writer } from '../release/carry-out.js'
import { csvRoom, jsonRoom } from '../release/room.js'
import type { Streams } from '../session.js'
import { checkConsistent, withCountsAgreed } from './consistent.js'
import { describeReport, type ReportFlags } from './describe.js'

type Flags = ReportFlags & OutputFlags & LedgerFlags

/** Refuses an output that the plan cannot have. No file is touched. */
export function checkOutput(plan: Plan, flags: Flags): void {
  const format = formatOf(flags)
  if (format === 'json') checkPlanFitsJson(plan)
  if (flags.consistent) checkConsistent(plan, flags.consistent, format)
  for (const { path, domain, measures } of flags.intervals === undefined ? [] : plan.tables) {
    const columns = [...keyColumnsOf(domain), ...measures.map(({ name }) => name)]
    const values = measures.filter(({ rankError }) => !rankError).map(({ name }) => name)
    checkIntervals(format, columns, values, ` in ${path}`)
  }
}

/** Checks the destination, and says how a release is written there. */
export function writerOf(plan: Plan, flags: Flags, kept: readonly KeptFile[], streams: Streams): Writer {
  const { output = '-', intervals, consistent } = flags
  const isJson = formatOf(flags) === 'json'
  const namesCsvFile = /\.csv$/i.test(output) && !statsOf(output)?.isDirectory()
  const isOneFile = isJson || (plan.tables.length === 1 && (isStandardOutput(output) || namesCsvFile))
  if (!isOneFile && isStandardOutput(output)) {
    throw usageError(
      'Several tables need -o: a folder, for a CSV file a table, or a .json file. Or give --format json.',
    )
  }
  const names = plan.tables.map(({ name }) => `${name}.csv`)
  const destination = isOneFile
    ? prepareDestination(flags, kept, streams)
    : prepareFolder({ ...flags, output }, names, kept, streams)

  function csvOf(tables: readonly NoisyTable[]): Iterable<string>[] {
    let columns = plan.tables.map((table, at) => valueColumnsOf(table, tables[at], intervals))
    if (consistent) columns = withCountsAgreed(plan, tables, columns, consistent)
    return plan.tables.map((table, at) =>
      tableCsv(table, tables[at], columns[at], destination.isTerminal ? printable : undefined),
    )
  }

  return {
    destination,
    room: () => (isJson ? [jsonRoom(plan)] : plan.tables.map((table) => csvRoom(table, intervals !== undefined))),
    textsOf(tables) {
      const shown = tables.map(rowCountOf)
      const released = `${counted(names.length, 'table')}, to ${destination.inWords}.`
      return {
        texts: isJson ? [jsonText(reportJson(plan, tables))] : csvOf(tables),
        summary: { lines: [['Released', released], ...describeReport(plan, flags, shown)] },
      }
    },
  }
}
