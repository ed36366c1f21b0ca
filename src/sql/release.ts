import { invalidOption } from '../base/options.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import type { ClippedColumn, ReportOptions, ScaledColumn, SummedColumn, TableOptions } from '../tables/options.js'
import { planReport, REPORT_OPTIONS } from '../tables/plan/report-plan.js'
import { chargeAndNoise } from '../tables/release/noising.js'
import { reportResultOf } from '../tables/release/report.js'
import type { ReportResult } from '../tables/release/report-types.js'
import { releaseCells } from '../tables/release/result.js'
import type { HistogramResult, HistogramRow, OneLaw, TwoLaws } from '../tables/release/result-types.js'
import { jobOf, readJob, type SqlOptions, type SqlQueryOptions, type SqlSource } from './options.js'
import { writeQuery } from './query.js'
import { fetchTrueCells } from './true-cells.js'

/**
 * Has a database cap and count the records of a table, and adds the noise here. The options and the result are those of
 * `histogram`. **The true cells cross the connection.** If the query fails or its result is cut short, nothing is
 * released and no budget is charged.
 *
 * @example
 * await releaseFromSql({ dialect: 'duckdb', table: 'events', run, epsilon: 1, by, unit: 'user', maxContributions: 3 })
 */
export function releaseFromSql(
  options: SqlOptions & { readonly sum?: undefined; readonly mean?: undefined },
): Promise<HistogramResult & OneLaw<DiscreteLaplaceLaw>>
/** Has a database add up a column exactly, and adds the noise here. **The true sums cross the connection.** */
export function releaseFromSql(
  options: SqlOptions & { readonly sum: SummedColumn | ScaledColumn },
): Promise<HistogramResult & OneLaw<LaplaceLaw>>
/** Releases means from a database's counts and sums, which **cross the connection** before they are noised here. */
export function releaseFromSql(
  options: SqlOptions & { readonly mean: ClippedColumn },
): Promise<HistogramResult<HistogramRow & { count: number; sum: number }> & TwoLaws>
/** Releases counts, sums or means from a table, as the options say. **The true cells cross the connection.** */
export function releaseFromSql(options: SqlOptions): Promise<HistogramResult>
export async function releaseFromSql(options: SqlOptions): Promise<HistogramResult> {
  const job = readJob('releaseFromSql', options)
  return releaseCells(job.plan, await fetchTrueCells(job, runnerOf(options)))
}

/**
 * Has a database cap the records of a table and add them up, in one query, and adds the noise here. The options and the
 * result are those of `tabulate`. **The true cells of all the dimensions, crossed, cross the connection.**
 */
export async function tabulateFromSql<const Tables extends Record<string, TableOptions>>(
  options: ReportOptions<Tables> & SqlSource,
): Promise<ReportResult<Tables>> {
  const job = jobOf('tabulateFromSql', options, REPORT_OPTIONS, (rest) => planReport(rest as ReportOptions))
  const cells = await fetchTrueCells(job, runnerOf(options))
  return reportResultOf(job.plan, chargeAndNoise(job.plan, cells)) as unknown as ReportResult<Tables>
}

function runnerOf(options: SqlSource): SqlSource['run'] {
  if (typeof options.run === 'function') return (sql) => options.run(sql)
  throw invalidOption('run', 'a function that runs a query and gives its rows', options.run)
}

/**
 * The query that `releaseFromSql` would run, for review. Only the seed of a cap's random order differs from call to
 * call. Its result has no noise: it is secret.
 */
export function histogramSql(options: SqlQueryOptions & Partial<SqlOptions>): string {
  return writeQuery(readJob('histogramSql', options)).sql
}
