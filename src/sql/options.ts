import { checkOptions, conflict, invalidOption, oneOf } from '../base/options.js'
import type { Dimensions, HistogramFields, HistogramOptions, ReportFields } from '../tables/options.js'
import { HISTOGRAM_OPTIONS, type HistogramPlan, planHistogram } from '../tables/plan/histogram-plan.js'
import type { Plan } from '../tables/plan/plan.js'
import { planReport, REPORT_OPTIONS } from '../tables/plan/report-plan.js'
import type { Dialect } from './dialect.js'
import { duckdb } from './duckdb.js'
import { identifier, textLiteral } from './syntax.js'
import { trino } from './trino.js'

/** The engines whose SQL can be written. */
export type SqlDialect = 'duckdb' | 'trino'

/** Rows, or arrays of rows. A row is an array in the order of the columns, or an object by their names. */
export type SqlRows = Iterable<unknown> | AsyncIterable<unknown>

/** Where the records are. */
export interface SqlTable {
  /** The engine that will run the query. */
  readonly dialect: SqlDialect
  /**
   * A table or a view. Plain words joined by dots, such as `'lake.web.events'`, are a qualified name, and any other
   * string is one name. A list gives the parts exactly. It is never read as SQL.
   */
  readonly table: string | readonly string[]
}

/** Where the records are, and how to reach them. */
export interface SqlSource extends SqlTable {
  /** Runs one query with your own client. The rows hold the true cells, so they are secret. */
  readonly run: (sql: string) => SqlRows | PromiseLike<SqlRows>
}

/** The options of `histogram`, where the records are, and how to reach them. */
export type SqlOptions<By = Dimensions> = HistogramOptions<By> & SqlSource

/** A plan, and the table to carry it out on. */
export interface Job<Planned extends Plan = Plan> {
  readonly plan: Planned
  readonly dialect: Dialect
  /** What a query reads from: a quoted name, or a subquery. */
  readonly table: string
}

export function histogramJob(owner: string, options: SqlTable): Job<HistogramPlan> {
  return jobOf(owner, options, HISTOGRAM_OPTIONS, (rest) => planHistogram(rest as HistogramFields, owner))
}

export function reportJob(owner: string, options: SqlTable): Job {
  return jobOf(owner, options, REPORT_OPTIONS, (rest) => planReport(rest as ReportFields))
}

/** `plan` is given the options but for those that say where the records are. */
function jobOf<Planned extends Plan>(
  owner: string,
  options: SqlTable,
  known: readonly string[],
  plan: (rest: object) => Planned,
): Job<Planned> {
  checkOptions(owner, options, ['dialect', 'table', 'run', ...known])
  const { dialect, table, run: _, ...rest } = options as SqlSource
  const engine = oneOf('dialect', dialect, ['duckdb', 'trino'])
  const parts = partsOf(table)
  const name = parts.map(identifier).join('.')
  const from = engine === 'duckdb' ? withoutGuessing(parts, name) : name
  return { dialect: { duckdb, trino }[engine], table: from, plan: plan(rest) }
}

/** A Parquet file states its types. A pattern takes those of its first file, and a folder such as a=1 guesses one. */
const ONE_PARQUET_FILE = /^[^*?[=]*\.parquet$/i
/** The files that users most often name. They are refused before the query, only so that the error can say why. */
const DATA_FILE = /\.(csv|tsv|(geo|nd)?jsonl?|xlsx|parquet)(\.gz|\.zst)?(\?|$)/i

/**
 * DuckDB takes a name that has a dot, and is not in its catalog, for a file, and guesses its types: one row of text then
 * turns every 1.5 into '1.50'. Which endings it knows depends on its version and its extensions, so the query allows
 * such a name only if the catalog has it. `pragma_table_info` looks nowhere else.
 */
function withoutGuessing(parts: readonly string[], name: string): string {
  const path = parts.join('.')
  if (!path.includes('.') || ONE_PARQUET_FILE.test(path)) return name
  if (!DATA_FILE.test(path))
    return `(SELECT * FROM ${name} WHERE EXISTS (FROM pragma_table_info(${textLiteral(name)})))`
  throw conflict(
    `table cannot be ${JSON.stringify(path)}: DuckDB would read that file with types guessed from its rows, so one ` +
      'person could change how all others are read. Give a view that states the types, such as one of ' +
      "read_csv(path, auto_detect = false, header = true, columns = {user_id: 'VARCHAR'}).",
  )
}

function partsOf(table: unknown): string[] {
  if (typeof table === 'string') return /^\w+(\.\w+){1,2}$/.test(table) ? table.split('.') : [table]
  const parts = Array.isArray(table) ? [...table] : []
  if (parts.length > 0 && parts.every((part) => typeof part === 'string')) return parts
  throw invalidOption('table', 'the name of a table, or a list of the parts of one', table)
}
