// Writes the one query that gives the true cells of a plan, in the order that `Plan` lays down.
import type { Part } from '../tables/measures/measure.js'
import type { Plan } from '../tables/plan/plan.js'
import { columnsNeededBy, type Table } from '../tables/plan/table.js'
import { capAndMeasure } from './amounts.js'
import { namesOf, type UnitRows } from './caps.js'
import { hasKeysFor, isInDomain, searchCells } from './cells.js'
import { ColumnReader } from './columns.js'
import type { Dialect, Label } from './dialect.js'
import type { Job } from './options.js'
import { Refusals } from './refusals.js'
import { Chain, carried, doubleLiteral, firstOf, identifier, type Outputs } from './syntax.js'

/** In DuckDB, an integer unit is a bigint instead. */
const UNIT: Label = { name: 'unit', type: 'bytes' }

/**
 * A query, whose result is all text, since clients round 64-bit numbers. It has a row for each cell that holds a
 * record, and one row of totals, in any order. The columns are:
 *
 * - the `labels`: integers, or UTF-8 in hexadecimal. They are NULL in the row of totals;
 * - `cells`, `records`, `steps`, and `steps_2` on if there are more sums: 1, the cell's count and its sums, or their
 *   totals. The totals of no cells are 0.
 */
export interface Query {
  readonly sql: string
  readonly labels: readonly Label[]
  /** How many of the labels, at their end, are points of quantiles. They split a cell into several rows, and are
   * NULL for the rows that have no value. */
  readonly points: number
  /** The columns after the labels. */
  readonly totals: readonly string[]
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
  /** For the step that leaves rows out. */
  readonly outputs: Outputs
}

export function writeQuery({ plan, dialect, table }: Job): Query {
  const refusals = new Refusals(dialect)
  const reader = new ColumnReader(dialect, refusals)
  const search = searchCells(dialect, reader, plan.domain)
  const cell = search.labels
  const isInAny = (tables: readonly Table[]): string => hasKeysFor(dialect, plan.domain, cell, tables)
  const values = plan.valueColumns.map((column, at) => {
    const readers = plan.tables.filter(({ parts }) => parts.some((part) => part.column === column))
    return readValue(plan, at, isInAny(readers), reader, refusals)
  })
  const fields = [...values, readUnit(plan, dialect, reader, refusals)].filter((field) => field !== undefined)

  const chain = new Chain(`${table} AS source`)
  chain.step('typed', Object.assign({}, reader.outputs, ...fields.map((field) => field.sources)))
  search.addTo(chain, Object.assign({}, ...fields.map((field) => field.reads)))
  const conditions = [
    isInDomain(cell),
    isInAny(plan.tables),
    ...(plan.skipsMissing ? conditionsOfUse(plan, isInAny) : []),
  ]
  const outputs = Object.assign({}, carried(namesOf(cell)), ...fields.map((field) => field.outputs))
  chain.step('in_domain', outputs, `WHERE ${allOf(conditions)}`)

  const unit = 'unit' in plan.protection ? [UNIT] : []
  return capAndAddUp(plan, { chain, dialect, unit, cell, values: valueNamesOf(plan) }, refusals)
}

function allOf(conditions: readonly string[]): string {
  return conditions.filter((condition) => condition !== 'true').join(' AND ') || 'true'
}

/** That a row has its unit, and that some measure can use it. */
function conditionsOfUse(
  { tables, valueColumns, protection }: Plan,
  isInAny: (tables: readonly Table[]) => string,
): string[] {
  const uses = tables.flatMap((table) => {
    const needs = columnsNeededBy(table)?.map((column) => `given_${valueColumns.indexOf(column)} IS NOT NULL`)
    return (needs ?? ['true']).map((need) => allOf([isInAny([table]), need]))
  })
  const isUsed = uses.includes('true') ? 'true' : `(${[...new Set(uses)].join(' OR ')})`
  return 'unit' in protection ? [isUsed, 'unit_label IS NOT NULL'] : [isUsed]
}

export function valueNamesOf({ valueColumns }: Plan): string[] {
  return valueColumns.map((_, at) => `value_${at}`)
}

/** Finishes a query whose last step so far gives the complete rows that lie in the domain. */
export function capAndAddUp(plan: Plan, rows: UnitRows, refusals: Refusals): Query {
  const { chain, cell } = rows
  const { sums, points, columnOf } = capAndMeasure(plan, rows)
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
  })
  return { sql, labels, points: points.length, totals, columnOf, refusals }
}

const text = (integer: string): string => `CAST(${integer} AS varchar)`

/** A value is checked only where `isRead` holds. */
function readValue(plan: Plan, at: number, isRead: string, reader: ColumnReader, refusals: Refusals): Field {
  const [column, given] = [plan.valueColumns[at], `given_${at}`]
  const isCount = `${given} = floor(${given}) AND ${given} BETWEEN 0 AND ${doubleLiteral(Number.MAX_SAFE_INTEGER)}`
  const notCount = 'holds a value that is not a count: each must be a whole number from 0 to 2^53 - 1.'
  const checked =
    plan.protection.kind === 'counted' ? firstOf([[isCount, given]], refusals.raise(column, notCount)) : given
  const missing = plan.skipsMissing
    ? undefined
    : refusals.raise(column, 'holds a value that is missing or not finite.', true)
  const unread = isRead === 'true' ? [] : [[`NOT ${isRead}`, 'NULL'] as const]
  return {
    reads: { [given]: reader.number(column, given, { takesNumerals: false }) },
    outputs: { [`value_${at}`]: firstOf([...unread, [`${given} IS NOT NULL`, checked]], missing) },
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
  const missing = skipsMissing
    ? undefined
    : refusals.raise(protection.unit, 'is missing in a row, which then has no unit.', true)
  return {
    sources: { unit_column: `source.${identifier(protection.unit)}` },
    reads: { unit_label: dialect.unitLabel('unit_column', integer, text) },
    outputs: { [UNIT.name]: firstOf([['unit_label IS NOT NULL', 'unit_label']], missing) },
  }
}
