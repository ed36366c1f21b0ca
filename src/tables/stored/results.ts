// A result is its released tables, and the means to store them.
import type { Dimensions, TableOptions } from '../options.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import type { Plan } from '../plan/plan.js'
import { type HistogramRow, histogramFacts, type ReleasedHistogram } from '../release/histogram.js'
import type { NoisyTable } from '../release/noisy-table.js'
import { frozenWith, reportFacts } from '../release/report.js'
import type { ReleasedReport } from '../release/report-types.js'
import { checkedJson } from './cells.js'
import { histogramJson, type ReleaseJson } from './histogram.js'
import { type ReportJson, reportJson } from './report.js'

/** A released histogram. All of it is safe to publish. */
export interface HistogramResult<Row = HistogramRow> extends ReleasedHistogram<Row> {
  /** The versioned form that `JSON.stringify` writes and `parseRelease` reads. */
  toJSON(): ReleaseJson
}

/** A released report. All of it is safe to publish. */
export interface ReportResult<Tables = Record<string, TableOptions>, Crossed = Dimensions, Consistent = boolean>
  extends ReleasedReport<Tables, Crossed, Consistent> {
  /** The versioned form that `JSON.stringify` writes and `parseRelease` reads. */
  toJSON(): ReportJson
}

/** `stored` is the file that it was read from, if that has rules which the newest format cannot state. */
export function histogramResult(plan: HistogramPlan, tables: readonly NoisyTable[], stored?: object): HistogramResult {
  const toJSON = (): ReleaseJson => checkedJson(plan, tables, () => stored ?? histogramJson(plan, tables[0]))
  return frozenWith(histogramFacts(plan, tables[0]), { toJSON }) as HistogramResult
}

export function reportResult(plan: Plan, tables: readonly NoisyTable[], stored?: object): ReportResult {
  const toJSON = (): ReportJson => checkedJson(plan, tables, () => stored ?? reportJson(plan, tables))
  return frozenWith(reportFacts(plan, tables), { toJSON }) as unknown as ReportResult
}
