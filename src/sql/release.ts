import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { invalidOption } from '../base/options.js'
import {
  type ClippedColumn,
  REPORT_OPTIONS,
  type ReportOptions,
  type ScaledColumn,
  type SummedColumn,
  type TableOptions,
} from '../histogram/options.js'
import { planReport } from '../histogram/plan/report-plan.js'
import { chargeAndNoise } from '../histogram/release/noising.js'
import { reportResultOf } from '../histogram/release/report.js'
import type { ReportResult } from '../histogram/release/report-types.js'
import {
  type HistogramResult,
  type HistogramRow,
  type OneLaw,
  releaseCells,
  type TwoLaws,
} from '../histogram/release/result.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import {
  type Job,
  jobOf,
  readJob,
  type SqlOptions,
  type SqlQueryOptions,
  type SqlRows,
  type SqlSource,
} from './options.js'
import { type Query, writeQuery } from './query.js'
import { CellCollector, type Census, type FetchedCells } from './true-cells.js'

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

/** Runs the one query. In DuckDB, it can take a census of the table from the same reading. */
export function fetchTrueCells(job: Job, run: SqlOptions['run']): Promise<FetchedCells>
export function fetchTrueCells(job: Job, run: SqlOptions['run'], also: { census: true }): Promise<FetchedCells & Census>
export async function fetchTrueCells(job: Job, run: SqlOptions['run'], also?: { census: true }): Promise<FetchedCells> {
  const query = writeQuery(job, also?.census)
  const collector = new CellCollector(job.plan, query)
  for await (const item of itemsOf(query, run)) collector.add(item)
  return collector.finish()
}

/** What the client gives. Only its own errors pass through the `catch`, and leaving the loop early closes it. */
async function* itemsOf({ sql, refusals }: Query, run: SqlOptions['run']): AsyncGenerator<unknown> {
  let rows: SqlRows
  try {
    rows = await run(sql)
    if (Symbol.asyncIterator in Object(rows) || (typeof rows === 'object' && Symbol.iterator in Object(rows))) {
      return yield* rows
    }
  } catch (thrown) {
    throw refusals.explain(thrown)
  }
  const message = `run must give an array or an iterable of rows, or a promise of one, but it gave ${describeType(rows)}.`
  throw new LaplaceError('INVALID_OPTION', message)
}
