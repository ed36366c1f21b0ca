// Writes the one query that gives the true cells of a plan, in the order that `Plan` lays down.
import { limitsOf } from '../tables/bounding/protection.js'
import type { Part, RowSql } from '../tables/measures/measure.js'
import type { Plan } from '../tables/plan/plan.js'
import { keepCells, keepRows, namesOf, type UnitRows } from './caps.js'
import { isInDomain, searchCells } from './cells.js'
import { ColumnReader } from './columns.js'
import type { Dialect, Label } from './dialect.js'
import type { Job } from './options.js'
import { Refusals } from './refusals.js'
import { Chain, carried, doubleLiteral, firstOf, identifier, type Outputs } from './syntax.js'

/** In DuckDB, an integer unit is a bigint instead. */
export const UNIT: Label = { name: 'unit', type: 'bytes' }

/**
 * A query, whose result is all text, since clients round 64-bit numbers. It has a row for each cell that holds a
 * record, and one row of totals, in any order. The columns are:
 *
 * - the `labels`: integers, or UTF-8 in hexadecimal. They are NULL in the row of totals;
 * - `cells`, `records`, `steps`, and `steps_2` on if there are more sums: 1, the cell's count and its sums, or their
 *   totals. The totals of no cells are 0;
 * - the `census`, if it was asked for, which is NULL but in the row of totals.
 */
export interface Query {
  readonly sql: string
  readonly labels: readonly Label[]
  /** How many of the labels, at their end, are points of quantiles. They split a cell into several rows. */
  readonly points: number
  /** The columns after the labels. */
  readonly totals: readonly string[]
  /** The columns after the totals: none, or the numbers of the table's rows and of those in the domain. */
  readonly census: readonly string[]
  /** Which of the totals holds each part, or which of the points. */
  readonly columnOf: ReadonlyMap<Part, number>
  readonly refusals: Refusals
}

/** What a row needs beside its cell. */
interface Field {
  /** For the step that reads the table. */
  readonly sources?: Outputs
  /** For the step that works out keys. */
  readonly reads: Outputs
  readonly isPresent: string
  /** For the step that leaves rows out. */
  readonly outputs: Outputs
}

/** Only DuckDB can give a census, since Trino would read the table again for it. */
export function writeQuery({ plan, dialect, table }: Job, withCensus = false): Query {
  const refusals = new Refusals(dialect)
  const reader = new ColumnReader(dialect, refusals)
  const search = searchCells(dialect, reader, plan.domain)
  const values = plan.valueColumns.map((_, at) => readValue(plan, at, reader, refusals))
  const fields = [...values, readUnit(plan, dialect, reader, refusals)].filter((field) => field !== undefined)

  const chain = new Chain(`${table} AS source`)
  chain.step('typed', Object.assign({}, reader.outputs, ...fields.map((field) => field.sources)))
  search.addTo(chain, Object.assign({}, ...fields.map((field) => field.reads)))
  const cell = search.labels
  const census = withCensus ? censusOf(chain.store(), cell) : {}
  const conditions = [isInDomain(cell), ...(plan.skipsMissing ? fields.map((field) => field.isPresent) : [])]
  const outputs = Object.assign({}, carried(namesOf(cell)), ...fields.map((field) => field.outputs))
  chain.step('in_domain', outputs, `WHERE ${conditions.join(' AND ')}`)

  const unit = 'unit' in plan.protection ? [UNIT] : []
  return capAndAddUp(plan, { chain, dialect, unit, cell, values: valueNamesOf(plan) }, refusals, census)
}

export function valueNamesOf({ valueColumns }: Plan): string[] {
  return valueColumns.map((_, at) => `value_${at}`)
}

/** Finishes a query whose last step so far gives the complete rows that lie in the domain. */
export function capAndAddUp(plan: Plan, rows: UnitRows, refusals: Refusals, census: Outputs = {}): Query {
  const { chain, cell } = rows
  applyCap(plan, rows)
  const { sums, points, columnOf } = aggregatesOf(plan, rows)
  const labels = [...cell, ...points]
  const names = namesOf(labels)
  const totals = sums.map((_, at) => ['cells', 'records', 'steps'][at] ?? `steps_${at - 1}`)
  const each = (write: (total: string, at: number) => [string, string]): Outputs =>
    Object.fromEntries(totals.map(write))
  chain.step(
    'cells',
    { ...carried(names), ...each((total, at) => [`own_${total}`, sums[at]]) },
    `GROUP BY ${names.join(', ')}`,
  )
  // The totals come from the same reading as the cells, and are there even if no cell is.
  chain.step(
    'with_totals',
    { ...carried(names), ...each((total) => [`all_${total}`, `sum(own_${total})`]) },
    `GROUP BY GROUPING SETS ((${names.join(', ')}), ())`,
  )
  const sql = chain.finish({
    ...Object.fromEntries(labels.map(({ name, type }) => [name, type === 'bytes' ? `to_hex(${name})` : text(name)])),
    ...each((total) => [total, text(`coalesce(all_${total}, 0)`)]),
    ...census,
  })
  return { sql, labels, points: points.length, totals, census: Object.keys(census), columnOf, refusals }
}

/** Columns for the last step, which count the rows of the step called `labelled`. */
function censusOf(labelled: string, cell: readonly Label[]): Outputs {
  const count = (rows: string): string => firstOf([[`${cell[0].name} IS NULL`, text(`(SELECT count(*) FROM ${rows})`)]])
  return { all_rows: count(labelled), rows_in_domain: count(`${labelled} WHERE ${isInDomain(cell)}`) }
}

const text = (integer: string): string => `CAST(${integer} AS varchar)`

function readValue(plan: Plan, at: number, reader: ColumnReader, refusals: Refusals): Field {
  const [column, given] = [plan.valueColumns[at], `given_${at}`]
  const isCount = `${given} = floor(${given}) AND ${given} BETWEEN 0 AND ${doubleLiteral(Number.MAX_SAFE_INTEGER)}`
  const notCount = 'holds a value that is not a count: each must be a whole number from 0 to 2^53 - 1.'
  const checked =
    plan.protection.kind === 'counted' ? firstOf([[isCount, given]], refusals.raise(column, notCount)) : given
  const missing = plan.skipsMissing
    ? undefined
    : refusals.raise(column, 'holds a value that is missing or not finite.', true)
  return {
    reads: { [given]: reader.number(column, given, { takesNumerals: false }) },
    isPresent: `${given} IS NOT NULL`,
    outputs: { [`value_${at}`]: firstOf([[`${given} IS NOT NULL`, checked]], missing) },
  }
}

function readUnit(
  { protection, skipsMissing }: Plan,
  dialect: Dialect,
  reader: ColumnReader,
  refusals: Refusals,
): Field | undefined {
  if (!('unit' in protection)) return undefined
  const { integer, text } = reader.key(protection.unit, 'unit')
  const isPresent = 'unit_label IS NOT NULL'
  const missing = skipsMissing
    ? undefined
    : refusals.raise(protection.unit, 'is missing in a row, which then has no unit.', true)
  return {
    sources: { unit_column: `source.${identifier(protection.unit)}` },
    reads: { unit_label: dialect.unitLabel('unit_column', integer, text) },
    isPresent,
    outputs: { [UNIT.name]: firstOf([[isPresent, 'unit_label']], missing) },
  }
}

function applyCap({ protection, pool }: Plan, rows: UnitRows): void {
  if (!('unit' in protection)) return
  const newSeed = (): bigint => (BigInt(pool.uint32() >>> 1) << 32n) | BigInt(pool.uint32())
  const { maxRows, maxCells } = limitsOf(protection)
  if (maxCells) keepCells(rows, maxCells, maxRows, newSeed())
  else if (Number.isFinite(maxRows)) keepRows(rows, maxRows, newSeed())
}

/** The points that quantiles group by, and the aggregates of a group, each once: 1, the count, and at least one sum. */
function aggregatesOf(plan: Plan, rows: UnitRows): { sums: string[]; points: Label[]; columnOf: Map<Part, number> } {
  const sql = rowSql(rows)
  const parts = plan.tables.flatMap((table) => table.parts)
  const written = parts.map(({ column, amountSql, countsPoints }) => {
    if (column === undefined) return 'count(*)'
    const amount = amountSql(rows.values[plan.valueColumns.indexOf(column)], sql)
    return countsPoints ? sql.define(`CAST(${amount} AS bigint)`) : `sum(${amount})`
  })
  const points = [...new Set(written.filter((_, at) => parts[at].countsPoints))]
  const count = plan.protection.kind === 'counted' ? written[0] : 'count(*)'
  const sums = [...new Set(['1', count, ...written.filter((_, at) => !parts[at].countsPoints)])]
  if (sums.length === 2) sums.push('0')
  return {
    sums,
    points: points.map((name) => ({ name, type: 'bigint' })),
    columnOf: new Map(parts.map((part, at) => [part, (part.countsPoints ? points : sums).indexOf(written[at])])),
  }
}

function rowSql({ chain, dialect, unit, cell, values }: UnitRows): RowSql {
  const defined = new Map<string, string>()
  // Without an order, DuckDB may work a total out from a second reading of the table, and join it to the first.
  const over = (group: readonly Label[], order: string): string =>
    `OVER (PARTITION BY ${namesOf(group).join(', ')} ORDER BY ${order} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`
  return {
    double: doubleLiteral,
    wide: (double) => `CAST(CAST(${dialect.truncate(double)} AS bigint) AS ${dialect.wideInteger})`,
    truncate: dialect.truncate,
    quotient: dialect.quotient,
    define(expression) {
      const name = defined.get(expression) ?? `term_${defined.size}`
      const columns = carried([...namesOf([...unit, ...cell]), ...values, ...defined.values()])
      if (!defined.has(expression)) chain.step(name, { ...columns, [name]: expression })
      defined.set(expression, name)
      return name
    },
    overUnit: over(unit, cell[0].name),
    overCell: over([...unit, ...cell], values[0]),
  }
}
