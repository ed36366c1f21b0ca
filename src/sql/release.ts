import { invalidOption } from '../base/options.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import type { CountOptions, MeanOptions, MeanResult, NoisedResult, SumOptions } from '../tables/histogram.js'
import type { Dimensions, HistogramOptions, ReportOptions, TableOptions } from '../tables/options.js'
import type { DeltaFor } from '../tables/plan-types.js'
import { chargeAndNoise } from '../tables/release/noising.js'
import type { NoisyTable } from '../tables/release/noisy-table.js'
import { type HistogramResult, histogramResult, type ReportResult, reportResult } from '../tables/stored/results.js'
import type { CheckedPlan } from '../tables/tabulate.js'
import { histogramJob, type Job, reportJob, type SqlOptions, type SqlSource, type SqlTable } from './options.js'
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
export function releaseFromSql<const By extends Dimensions>(
  options: CountOptions<By> & SqlSource,
): Promise<NoisedResult<By, DiscreteLaplaceLaw>>
/** Has a database add up a column exactly, and adds the noise here. **The true sums cross the connection.** */
export function releaseFromSql<const By extends Dimensions>(
  options: SumOptions<By> & SqlSource,
): Promise<NoisedResult<By, LaplaceLaw>>
/** Releases means from a database's totals, which **cross the connection** before they are noised here. */
export function releaseFromSql<const By extends Dimensions>(
  options: MeanOptions<By> & SqlSource,
): Promise<MeanResult<By>>
/** Releases counts, sums or means from a table, as the options say. **The true cells cross the connection.** */
export function releaseFromSql<const By extends Dimensions>(
  options: SqlOptions<By> & DeltaFor<By>,
): Promise<HistogramResult>
export async function releaseFromSql(options: SqlOptions): Promise<unknown> {
  const job = histogramJob('releaseFromSql', options)
  return histogramResult(job.plan, await release(job, options))
}

/**
 * Has a database cap the records of a table and add them up, in one query, and adds the noise here. The options and the
 * result are those of `tabulate`. **The true cells of all the dimensions, crossed, cross the connection.**
 */
export function tabulateFromSql<
  const Tables extends Record<string, TableOptions>,
  const Crossed extends Dimensions = Record<never, never>,
  Consistent extends boolean = false,
>(options: CheckedPlan<Tables, Crossed, Consistent> & SqlSource): Promise<ReportResult<Tables, Crossed, Consistent>>
export async function tabulateFromSql(options: ReportOptions & SqlSource): Promise<unknown> {
  const job = reportJob('tabulateFromSql', options)
  return reportResult(job.plan, await release(job, options))
}

async function release(job: Job, source: SqlSource): Promise<NoisyTable[]> {
  if (typeof source.run !== 'function') {
    throw invalidOption('run', 'a function that runs a query and gives its rows', source.run)
  }
  return chargeAndNoise(job.plan, await fetchTrueCells(job, (sql) => source.run(sql)))
}

/**
 * The query that `releaseFromSql` would run, for review. Only the seed of a cap's random order differs from call to
 * call. Its result has no noise: it is secret.
 */
export function histogramSql(options: HistogramOptions & SqlTable & Partial<SqlSource>): string {
  return writeQuery(histogramJob('histogramSql', options)).sql
}

/** The query that `tabulateFromSql` would run, for review. Its result has no noise: it is secret. */
export function tabulateSql(options: ReportOptions & SqlTable & Partial<SqlSource>): string {
  return writeQuery(reportJob('tabulateSql', options)).sql
}
