// From a histogram's noisy table to its output and its summary, whichever engine made it.
import type { HistogramPlan } from '../../tables/plan/histogram-plan.js'
import { histogramJson } from '../../tables/release/format.js'
import type { NoisyTable } from '../../tables/release/noisy-cells.js'
import type { OutputFlags } from '../flags.js'
import type { Destination } from '../output/destination.js'
import { formatOf } from '../output/format.js'
import { intervalsInWords } from '../output/intervals.js'
import { jsonText } from '../output/json.js'
import type { Line } from '../output/summary.js'
import { counted, setting } from '../output/terminal.js'
import type { Writer } from '../release/carry-out.js'
import { accuracyInWords, binsInWords, capsInWords, keysInWords, nounOf, privacyInWords } from '../release/in-words.js'
import { csvRoom, jsonRoom } from '../release/room.js'
import { barsOf, countShown, tableCsv, valueColumnsOf } from '../release/rows.js'

/** `by` has the key columns, in the order of --by. */
export function writerOf(plan: HistogramPlan, flags: OutputFlags, by: readonly string[], to: Destination): Writer {
  const { intervals } = flags
  const [table] = plan.tables
  const [measure] = table.measures
  const isJson = formatOf(flags) === 'json'
  const textsOf: Writer['textsOf'] = ([noisy]) => {
    const [value] = valueColumnsOf(table, noisy, intervals)
    // A value that is estimated from parts is written with them.
    const parts = measure.estimate ? measure.parts : []
    const columns = [value, ...parts.map(({ name }, at) => ({ name, values: noisy.measures[0].parts[at] }))]
    const text = isJson ? jsonText(histogramJson(plan, noisy)) : tableCsv(table, noisy, columns, to.isTerminal, by)
    return {
      texts: [text],
      summary: { lines: describeRelease(plan, noisy, flags, to), bars: barsOf(table, noisy, value, by) },
    }
  }
  return { destination: to, room: () => [isJson ? jsonRoom(plan) : csvRoom(table, intervals !== undefined)], textsOf }
}

function describeRelease(plan: HistogramPlan, noisy: NoisyTable, { intervals }: OutputFlags, to: Destination): Line[] {
  const [table] = plan.tables
  const { hide, measures } = table
  const shown = counted(countShown(table, noisy), nounOf(measures[0]))
  const hidden = hide ? ` Those below ${setting(hide.least)} are left out.` : ''
  const [caps, keys] = [capsInWords(plan), keysInWords(table)]
  const lines: Line[] = [['Released', `${shown}, to ${to.inWords}.${hidden}`], privacyInWords(plan), ...caps]
  if (keys) lines.push(['Keys', keys])
  const cutOff = caps.length > 0 ? ' This does not count what the caps cut off.' : ''
  lines.push(...binsInWords(plan), ['Accuracy', accuracyInWords(table, measures[0], intervals) + cutOff])
  if (intervals !== undefined) lines.push(intervalsInWords(intervals, !!(hide || table.selection)))
  return lines
}
