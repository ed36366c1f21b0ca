// Writes the one query that gives the true cells of a plan, in the order that `Plan` lays down.
import type { Grid } from '../histogram/measures/grid.js'
import type { Part, Plan } from '../histogram/plan/plan.js'
import { keepCells, keepRows, namesOf, scaleUnits, stepsSql, type UnitRows } from './caps.js'
import { isInDomain, searchCells } from './cells.js'
import { ColumnReader } from './columns.js'
import type { Dialect, Label } from './dialect.js'
import type { Job } from './options.js'
import { Refusals } from './refusals.js'
import { Chain, carried, doubleLiteral, firstOf, type Outputs } from './syntax.js'

const UNIT: readonly Label[] = [
  { name: 'unit_number', type: 'bigint' },
  { name: 'unit_bytes', type: 'bytes' },
]

/**
 * A query, whose result is all text, since clients round 64-bit numbers. It has a row for each cell that holds a
 * record, and one row of totals, in any order. The columns are:
 *
 * - the `labels`: integers, or UTF-8 in hexadecimal. They are NULL in the row of totals;
 * - `cells`, `records` and `steps`: 1, the cell's count and its sum, or their totals. The totals of no cells are 0.
 */
export interface Query {
  readonly sql: string
  readonly labels: readonly Label[]
  readonly refusals: Refusals
}

/** What a row needs beside its cell. */
interface Field {
  /** For the step that works out keys. */
  readonly reads: Outputs
  readonly isPresent: string
  /** For the step that leaves rows out. */
  readonly outputs: Outputs
}

export function writeQuery({ plan, dialect, table }: Job): Query {
  const refusals = new Refusals(dialect)
  const reader = new ColumnReader(dialect, refusals)
  const search = searchCells(dialect, reader, plan.domain)
  const amount = readAmount(plan, reader, refusals)
  const fields = [amount, readUnit(plan, dialect, reader, refusals)].filter((field) => field !== undefined)

  const chain = new Chain(`${table} AS source`)
  chain.step('typed', reader.outputs)
  search.addTo(chain, Object.assign({}, ...fields.map((field) => field.reads)))
  const { labels } = search
  const names = namesOf(labels)
  const conditions = [isInDomain(labels), ...(plan.skipsMissing ? fields.map((field) => field.isPresent) : [])]
  const outputs = Object.assign({}, carried(names), ...fields.map((field) => field.outputs))
  chain.step('in_domain', outputs, `WHERE ${conditions.join(' AND ')}`)

  const rows: UnitRows = { chain, dialect, unit: UNIT, cell: labels, hasAmount: amount !== undefined }
  applyCap(plan, rows)
  const steps = plan.grid && stepsOfRow(plan, plan.grid, rows)
  const count =
    plan.protection.kind === 'counted' ? `sum(CAST(CAST(amount AS bigint) AS ${dialect.wideInteger}))` : 'count(*)'
  chain.step(
    'cells',
    { ...carried(names), cell_count: count, cell_sum: steps ? `sum(${steps})` : '0' },
    `GROUP BY ${names.join(', ')}`,
  )
  // The totals come from the same reading as the cells, and are there even if no cell is.
  chain.step(
    'with_totals',
    { ...carried(names), all_cells: 'count(*)', all_counts: 'sum(cell_count)', all_sums: 'sum(cell_sum)' },
    `GROUP BY GROUPING SETS ((${names.join(', ')}), ())`,
  )
  const sql = chain.finish({
    ...Object.fromEntries(labels.map(({ name, type }) => [name, type === 'bytes' ? `to_hex(${name})` : text(name)])),
    cells: text('all_cells'),
    records: text('coalesce(all_counts, 0)'),
    steps: text('coalesce(all_sums, 0)'),
  })
  return { sql, labels, refusals }
}

const text = (integer: string): string => `CAST(${integer} AS varchar)`

function readAmount(
  { protection, measure, skipsMissing }: Plan,
  reader: ColumnReader,
  refusals: Refusals,
): Field | undefined {
  const column = 'column' in protection ? protection.column : 'column' in measure ? measure.column : undefined
  if (column === undefined) return undefined
  const isCount = `given = floor(given) AND given BETWEEN 0 AND ${doubleLiteral(Number.MAX_SAFE_INTEGER)}`
  const notCount = 'holds a value that is not a count: each must be a whole number from 0 to 2^53 - 1.'
  const checked = 'column' in protection ? firstOf([[isCount, 'given']], refusals.raise(column, notCount)) : 'given'
  const missing = skipsMissing
    ? undefined
    : refusals.raise(column, 'holds a value that is missing or not finite.', true)
  return {
    reads: { given: reader.number(column, 'given', { takesNumerals: false }) },
    isPresent: 'given IS NOT NULL',
    outputs: { amount: firstOf([['given IS NOT NULL', checked]], missing) },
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
  const isPresent = `(${integer} IS NOT NULL OR unit_text IS NOT NULL)`
  const missing = skipsMissing
    ? undefined
    : refusals.raise(protection.unit, 'is missing in a row, which then has no unit.', true)
  return {
    reads: { [integer]: integer, unit_text: text },
    isPresent,
    outputs: {
      unit_number: firstOf([[isPresent, `coalesce(${integer}, 0)`]], missing),
      unit_bytes: dialect.toUtf8("coalesce(unit_text, '')"),
    },
  }
}

function applyCap({ protection, count, sum }: Plan, rows: UnitRows): void {
  const { pool } = ((count ?? sum) as Part).sampler
  const newSeed = (): bigint => (BigInt(pool.uint32() >>> 1) << 32n) | BigInt(pool.uint32())
  if (protection.kind === 'maxContributions') keepRows(rows, rows.unit, protection.maxContributions, newSeed())
  if (protection.kind !== 'maxCells') return
  keepRows(rows, [...rows.unit, ...rows.cell], protection.maxPerCell, newSeed())
  keepCells(rows, protection.maxCells, newSeed())
}

function stepsOfRow({ protection, measure }: Plan, grid: Grid, rows: UnitRows): string {
  if (measure.kind === 'scaledSum' && 'unit' in protection) return scaleUnits(rows, grid)
  // Scaling down a unit of one row is clipping it.
  const [lower, upper] = 'lower' in measure ? [measure.lower, measure.upper] : [-grid.bound, grid.bound]
  return stepsSql(rows.dialect, grid, `least(greatest(amount, ${doubleLiteral(lower)}), ${doubleLiteral(upper)})`)
}
