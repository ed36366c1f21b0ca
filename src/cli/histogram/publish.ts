// From a histogram's noisy table to its output and its summary, whichever engine made it.
import type { HistogramPlan } from '../../histogram/plan/histogram-plan.js'
import type { NoisyTable } from '../../histogram/release/noisy-cells.js'
import { resultOf } from '../../histogram/release/result.js'
import type { Destination } from '../output/destination.js'
import { type Format, jsonChunks } from '../output/format.js'
import { intervalsInWords } from '../output/intervals.js'
import type { Line } from '../output/summary.js'
import { counted, setting } from '../output/terminal.js'
import type { Release } from '../release/carry-out.js'
import { accuracyInWords, binsInWords, capsInWords, keysInWords, nounOf, privacyInWords } from '../release/in-words.js'
import { barsOf, countShown, tableCsv, valueColumnsOf } from '../release/rows.js'

export interface Output {
  /** The key columns, in the order of --by. */
  readonly by: readonly string[]
  readonly format: Format
  readonly intervals: number | undefined
  readonly destination: Destination
}

export function publisherOf(plan: HistogramPlan, output: Output): Release['publish'] {
  const { by, format, intervals, destination } = output
  const [table] = plan.tables
  const [measure] = table.measures
  return async ([noisy]) => {
    const [value] = valueColumnsOf(table, noisy, intervals)
    // A value that is estimated from parts is written with them.
    const parts = measure.estimate ? measure.parts : []
    const columns = [value, ...parts.map(({ name }, at) => ({ name, values: noisy.measures[0].parts[at] }))]
    const chunks =
      format === 'json'
        ? jsonChunks(resultOf(plan, [noisy]))
        : tableCsv(table, noisy, columns, destination.isTerminal, by)
    if (!(await destination.write(chunks))) return undefined
    return { lines: describeRelease(plan, noisy, output), bars: barsOf(table, noisy, value, by) }
  }
}

function describeRelease(plan: HistogramPlan, noisy: NoisyTable, { intervals, destination }: Output): Line[] {
  const [table] = plan.tables
  const { hide, measures } = table
  const shown = counted(countShown(table, noisy), nounOf(measures[0]))
  const hidden = hide ? ` Those below ${setting(hide.least)} are left out.` : ''
  const [caps, keys] = [capsInWords(plan), keysInWords(table)]
  const lines: Line[] = [
    ['Released', `${shown}, to ${destination.path ?? 'standard output'}.${hidden}`],
    privacyInWords(plan),
    ...caps,
  ]
  if (keys) lines.push(['Keys', keys])
  const cutOff = caps.length > 0 ? ' This does not count what the caps cut off.' : ''
  lines.push(...binsInWords(plan), ['Accuracy', accuracyInWords(table, measures[0], intervals) + cutOff])
  if (intervals !== undefined) lines.push(intervalsInWords(intervals, !!(hide || table.selection)))
  return lines
}
