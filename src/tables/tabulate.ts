import { type CountsRecords, releaseOnce } from './once.js'
import type { Dimensions, ReportOptions, TableOptions } from './options.js'
import { planReport } from './plan/report-plan.js'
import type { ByKnownNames, ByOf, DeltaFor } from './plan-types.js'
import { reportFacts } from './release/report.js'
import type { ReportFacts } from './release/report-types.js'
import { type ReportResult, reportResult } from './stored/results.js'

/** A report that is still taking records. It holds private data: only what `release` returns may be published. */
export interface Report<Tables = Record<string, TableOptions>, Crossed = Dimensions, Consistent = boolean>
  extends ReportFacts<Tables, Consistent>,
    CountsRecords<ReportResult<Tables, Crossed, Consistent>> {}

/** A plan in which the compiler has found no mistake. */
export type CheckedPlan<Tables, Crossed, Consistent> = ReportOptions<Tables, Crossed, Consistent> & {
  readonly tables: NoInfer<ByKnownNames<Tables, Crossed>>
} & NoInfer<DeltaFor<Crossed, ByOf<Tables[keyof Tables]>>>

/**
 * Releases several tables of counts, sums, means, variances and quantiles from one pass over the records, under one cap
 * and one ε. It takes {@link ReportOptions}.
 *
 * @example
 * tabulate({ epsilon: 1, rowIsUnit: true, dimensions: { state }, tables: { total: { by: [] }, states: { by: ['state'] } } })
 */
export function tabulate<
  const Tables extends Record<string, TableOptions>,
  const Crossed extends Dimensions = Record<never, never>,
  Consistent extends boolean = false,
>(options: CheckedPlan<Tables, Crossed, Consistent>): Report<Tables, Crossed, Consistent>
export function tabulate(options: ReportOptions): unknown {
  const plan = planReport(options)
  return releaseOnce(plan, 'report', reportFacts(plan), (tables) => reportResult(plan, tables))
}
