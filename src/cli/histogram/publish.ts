// From a histogram's noisy table to its output and its summary, whichever engine made it.

import type { HistogramPlan } from '../../tables/plan/histogram-plan.js'
import type { Table } from '../../tables/plan/table.js'
import { type NoisyTable, rowCountOf, rowsOf } from '../../tables/release/noisy-table.js'
import { histogramJson } from '../../tables/stored/histogram.js'
import { tableCsv, valueColumnsOf } from '../../write/csv.js'
import { pageOf } from '../../write/html.js'
import type { Line } from '../../write/in-words.js'
import { accuracyInWords, binsInWords, capsInWords, keysInWords, nounOf, privacyInWords } from '../../write/in-words.js'
import { jsonText } from '../../write/json.js'
import { counted, printable, setting } from '../../write/text.js'
import type { OutputFlags } from '../flags.js'
import type { Bar } from '../output/chart.js'
import type { Destination } from '../output/destination.js'
import { formatOf } from '../output/format.js'
import { intervalsInWords } from '../output/intervals.js'
import type { Writer } from '../release/carry-out.js'
import { roomFor } from '../release/room.js'

/** `by` has the key columns, in the order of --by. */
export function writerOf(plan: HistogramPlan, flags: OutputFlags, by: readonly string[], to: Destination): Writer {
  const { intervals } = flags
  const [table] = plan.tables
  const format = formatOf(flags)
  const textsOf: Writer['textsOf'] = ([noisy]) => {
    const columns = valueColumnsOf(table, noisy, intervals)
    const texts = {
      csv: () => tableCsv(table, noisy, columns, to.isTerminal ? printable : undefined, by),
      json: () => jsonText(histogramJson(plan, noisy)),
      html: () => pageOf(plan, [noisy], histogramJson(plan, noisy), flags),
    }
    return {
      texts: [texts[format]()],
      summary: { lines: describeRelease(plan, noisy, flags, to), bars: barsOf(table, noisy, by) },
    }
  }
  return { destination: to, room: () => roomFor(plan, flags), textsOf }
}

function describeRelease(plan: HistogramPlan, noisy: NoisyTable, flags: OutputFlags, to: Destination): Line[] {
  const { intervals } = flags
  const [table] = plan.tables
  const { hide, measures } = table
  const shown = counted(rowCountOf(noisy), nounOf(measures[0]))
  const hidden = hide ? ` Those below ${setting(hide.least)} are left out.` : ''
  const [caps, keys] = [capsInWords(plan), keysInWords(table)]
  const lines: Line[] = [['Released', `${shown}, to ${to.inWords}.${hidden}`], privacyInWords(plan), ...caps]
  if (keys) lines.push(['Keys', keys])
  const cutOff = caps.length > 0 ? ' This does not count what the caps cut off.' : ''
  lines.push(...binsInWords(plan), ['Accuracy', accuracyInWords(table, measures[0], intervals) + cutOff])
  if (intervals !== undefined && formatOf(flags) === 'csv')
    lines.push(intervalsInWords(intervals, !!(hide || table.selection)))
  return lines
}

function* barsOf(table: Table, noisy: NoisyTable, by: readonly string[]): Generator<Bar> {
  const binNames = by.map((name) => {
    const dimension = table.domain.dimensions.find((one) => one.name === name)
    if (dimension?.kind !== 'edges') return undefined
    const { edges } = dimension
    return new Map<unknown, string>(edges.slice(0, -1).map((edge, bin) => [edge, `[${edge}, ${edges[bin + 1]})`]))
  })
  for (const row of rowsOf(table, noisy, [['value', noisy.measures[0].values]])) {
    const keys = by.map((name, place) => binNames[place]?.get(row[name]) ?? row[name])
    if (!Number.isNaN(row.value)) yield { keys, value: row.value as number }
  }
}
