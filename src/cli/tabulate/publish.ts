// Where a report goes: a folder of CSV files, or one file.

import { keyColumnsOf } from '../../tables/keys/domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import { type NoisyTable, rowCountOf } from '../../tables/release/noisy-table.js'
import { reportJson } from '../../tables/stored/report.js'
import { tableCsv, valueColumnsOf } from '../../write/csv.js'
import { pageOf } from '../../write/html.js'
import { jsonText } from '../../write/json.js'
import { counted, printable } from '../../write/text.js'
import { usageError } from '../errors.js'
import type { OutputFlags } from '../flags.js'
import type { LedgerFlags } from '../ledger/flags.js'
import { isStandardOutput, type KeptFile, prepareDestination, prepareFolder, statsOf } from '../output/destination.js'
import { checkPageFlags, checkPlanFitsJson, formatOf } from '../output/format.js'
import { checkIntervals } from '../output/intervals.js'
import type { Writer } from '../release/carry-out.js'
import { roomFor } from '../release/room.js'
import type { Streams } from '../session.js'
import { checkConsistent, withCountsAgreed } from './consistent.js'
import { describeReport, type ReportFlags } from './describe.js'

type Flags = ReportFlags & OutputFlags & LedgerFlags

/** Refuses an output that the plan cannot have. No file is touched. */
export function checkOutput(plan: Plan, flags: Flags): void {
  const format = formatOf(flags)
  checkPageFlags(format, flags)
  if (format !== 'csv') checkPlanFitsJson(plan)
  if (flags.consistent) checkConsistent(plan, flags.consistent, format)
  for (const { path, domain, measures } of flags.intervals === undefined ? [] : plan.tables) {
    const columns = [...keyColumnsOf(domain), ...measures.map(({ name }) => name)]
    const values = measures.filter(({ rankError }) => !rankError).map(({ name }) => name)
    checkIntervals(format, columns, values, ` in ${path}`)
  }
}

/** Checks the destination, and says how a release is written there. A stored release brings its own `jsonOf`. */
export function writerOf(
  plan: Plan,
  flags: Flags,
  kept: readonly KeptFile[],
  streams: Streams,
  jsonOf = (tables: readonly NoisyTable[]): object => reportJson(plan, tables),
): Writer {
  const { output = '-', intervals, consistent } = flags
  const format = formatOf(flags)
  const namesCsvFile = /\.csv$/i.test(output) && !statsOf(output)?.isDirectory()
  const isHistogram = plan.tables[0].path === ''
  const isOneFile =
    format !== 'csv' || isHistogram || (plan.tables.length === 1 && (isStandardOutput(output) || namesCsvFile))
  if (!isOneFile && isStandardOutput(output)) {
    throw usageError(
      'Several tables need -o: a folder, which gets one CSV file for each, or an .html or .json file. Or give --format json.',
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
    room: () => roomFor(plan, flags),
    textsOf(tables) {
      const shown = tables.map(rowCountOf)
      const released = `${counted(names.length, 'table')}, to ${destination.inWords}.`
      return {
        texts:
          format === 'csv'
            ? csvOf(tables)
            : [format === 'json' ? jsonText(jsonOf(tables)) : pageOf(plan, tables, jsonOf(tables), flags)],
        summary: { lines: [['Released', released], ...describeReport(plan, flags, shown)] },
      }
    },
  }
}
