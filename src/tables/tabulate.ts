import type { HistogramRecords } from '../columns/records.js'
import type { ReportOptions, TableOptions } from './options.js'
import { planReport } from './plan/report-plan.js'
import { releaseOnce } from './release/once.js'
import { reportFacts, reportResultOf } from './release/report.js'
import type { ReportFacts, ReportResult } from './release/report-types.js'
import type { HistogramDiagnostics } from './tally/tally.js'

/** A report that is still taking records. It holds private data: only what `release` returns may be published. */
export interface Report<Tables = Record<string, TableOptions>> extends ReportFacts<Tables> {
  /** Takes in a batch of records. Caps hold across batches. If it throws, nothing of the batch was taken in. */
  add(records: HistogramRecords): this
  /** Charges once, and releases all of the tables or none. A second call returns the same result and spends nothing. */
  release(): ReportResult<Tables>
  /** How much was dropped or clipped. **This is secret.** */
  diagnostics(): HistogramDiagnostics
}

/**
 * Releases several tables of counts, sums, means, variances and quantiles from one pass over the records, under one cap
 * and one ε.
 *
 * @example
 * tabulate({ epsilon: 1, rowIsUnit: true, dimensions: { state }, tables: { total: { by: [] }, states: { by: ['state'] } } })
 */
export function tabulate<const Tables extends Record<string, TableOptions>>(
  options: ReportOptions<Tables>,
): Report<Tables> {
  const plan = planReport(options)
  const report = releaseOnce(plan, 'report', reportFacts(plan), (tables) => reportResultOf(plan, tables))
  return report as unknown as Report<Tables>
}
