import { checkOptions, conflict, invalidOption, oneOf } from '../base/options.js'
import type { HistogramOptions } from '../tables/options.js'
import { HISTOGRAM_OPTIONS, type HistogramPlan, planHistogram } from '../tables/plan/histogram-plan.js'
import type { Plan } from '../tables/plan/plan.js'
import type { Dialect } from './dialect.js'
import { duckdb } from './duckdb.js'
import { identifier } from './syntax.js'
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

/** The options of `histogram`, and where the records are. */
export interface SqlQueryOptions extends HistogramOptions, SqlTable {}

/** The options of `histogram`, where the records are, and how to reach them. */
export interface SqlOptions extends HistogramOptions, SqlSource {}

/** A plan, and the table to carry it out on. */
export interface Job<Planned extends Plan = Plan> {
  readonly plan: Planned
  readonly dialect: Dialect
  /** Quoted. */
  readonly table: string
}

export function readJob(owner: string, options: SqlQueryOptions): Job<HistogramPlan> {
  return jobOf(owner, options, HISTOGRAM_OPTIONS, (rest) => planHistogram(rest as HistogramOptions, owner))
}

/** `plan` is given the options but for those that say where the records are. */
export function jobOf<Planned extends Plan>(
  owner: string,
  options: SqlTable,
  known: readonly string[],
  plan: (rest: object) => Planned,
): Job<Planned> {
  checkOptions(owner, options, ['dialect', 'table', 'run', ...known])
  const { dialect, table, run: _, ...rest } = options as SqlSource
  const engine = oneOf('dialect', dialect, ['duckdb', 'trino'])
  const parts = partsOf(table)
  if (engine === 'duckdb') refuseSniffedFile(parts.join('.'))
  return { dialect: { duckdb, trino }[engine], table: parts.map(identifier).join('.'), plan: plan(rest) }
}

/** DuckDB takes such a name for a file, and guesses its types: one row of text then turns every 1.5 into '1.50'. */
function refuseSniffedFile(name: string): void {
  if (!/\.(csv|tsv|json|jsonl|ndjson|xlsx)(\?|(\.gz|\.zst)?$)/i.test(name)) return
  throw conflict(
    `table cannot be ${JSON.stringify(name)}: DuckDB would read that file with types guessed from its rows, so one ` +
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
