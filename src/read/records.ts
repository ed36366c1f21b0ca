// From a file to checked columns: picks the rows by --where and --skip-missing, and then reads the fields in use.
import type { LaplaceError } from '../base/errors.js'
import type { ArrowVector } from '../columns/arrow.js'
import { BatchColumn, type Column, type Field, type Reading } from './column.js'
import { isSameColumn } from './names.js'
import type { Batch, Dialect, Table } from './table.js'
import { AMBIGUOUS, MarkWatch, type NumberStyle, parseNumber, textOf } from './values.js'
import { type Condition, isOrdering, testOf } from './where.js'

export type { Column, Field }

/** What the flags say about reading a table. */
export interface ReadOptions {
  readonly dialect: Dialect
  readonly where: readonly Condition[]
  readonly missingMarkers: readonly string[]
  readonly skipMissing: boolean
}

export interface Records {
  /** One for each field. Only keys and units may be Arrow vectors. */
  readonly columns: readonly (Column | ArrowVector)[]
  readonly rows: number
  positionOf(row: number): number
  readonly positionName: string
  /** The error for a field that cannot be used. Without a `fault`, such as "is negative", it is missing. */
  faultAt(column: string, row: number, fault?: string): LaplaceError
}

/** What became of the rows. It is secret. */
export interface Tally {
  read: number
  filteredOut: number
  skipped: number
}

export const NO_ROW_PASSED = 'No row passed --where. Note that = compares text, and minds letter case.'

/** The columns to ask a table for. */
export function columnsOf(fields: Iterable<Field>, { where }: ReadOptions): string[] {
  return [...new Set([...fields, ...where].map(({ column }) => column))]
}

export const isNumeric = ({ type }: Field): boolean => type === 'number' || type === 'integer'

/** Whether a column's text stands for numbers, because it is summed, averaged or binned. */
export function isMeasured(column: string, fields: Iterable<Field>): boolean {
  return [...fields].some((field) => isNumeric(field) && isSameColumn(field.column, column))
}

/** The markers that are numbers. */
export function numericMarkers({ missingMarkers }: ReadOptions, style: NumberStyle): number[] {
  return missingMarkers
    .map((marker) => parseNumber(marker, style))
    .filter((value): value is number => Number.isFinite(value))
}

/** Reads a table that was opened with `columnsOf`. */
export async function readRecords(
  table: Table,
  fields: readonly Field[],
  options: ReadOptions,
  warnings: Set<string>,
  take: (records: Records) => void,
): Promise<Tally> {
  const style = { decimal: options.dialect.decimal, pointMayGroup: table.pointMayGroup }
  const reading: Reading = {
    table,
    wanted: columnsOf(fields, options),
    style,
    markers: options.missingMarkers.flatMap((marker) => [marker.normalize('NFC'), marker.normalize('NFD')]),
    numericMarkers: numericMarkers(options, style),
    marks: new MarkWatch(),
    warnings,
  }
  const tally = { read: 0, filteredOut: 0, skipped: 0 }
  for await (const all of table.batches) {
    let batch = all
    const columnOf = (name: string, asNumbers = false): BatchColumn => new BatchColumn(reading, batch, name, asNumbers)
    for (const condition of options.where) {
      batch = passing(columnOf(condition.column, isMeasured(condition.column, fields)), condition, warnings)
    }
    const picked = batch.rows
    for (const field of fields) {
      if (field.required && options.skipMissing) batch = present(columnOf(field.column, isNumeric(field)))
    }
    tally.read += all.rows
    tally.filteredOut += all.rows - picked
    tally.skipped += picked - batch.rows
    take({
      columns: fields.map((field) =>
        isNumeric(field) ? columnOf(field.column, true).numbers(field) : columnOf(field.column).keys(field),
      ),
      rows: batch.rows,
      positionOf: batch.positionOf,
      positionName: table.positionName,
      faultAt: (name, row, fault) => (fault ? columnOf(name).fault(row, fault) : columnOf(name).missing(row)),
    })
  }
  if (reading.marks.disagree) {
    warnings.add(
      'Numbers such as 1.234 were read with a decimal point, though others have a decimal comma or points between ' +
        'thousands. If that is wrong, give --decimal comma.',
    )
  }
  if (tally.read === 0) warnings.add(`${table.name} has no rows.`)
  else if (tally.filteredOut === tally.read) warnings.add(NO_ROW_PASSED)
  return tally
}

function passing(column: BatchColumn, condition: Condition, warnings: Set<string>): Batch {
  const values = column.values()
  const test = testOf(condition, column)
  let incomparable = false
  const passed = rowsOf(column.batch, (row) => {
    const verdict = test(values[row])
    if (verdict === AMBIGUOUS) throw column.ambiguous(row)
    incomparable ||= verdict === 'incomparable'
    return verdict === true
  })
  if (incomparable) {
    const kind = condition.number === undefined ? 'written like the value it is compared with' : 'a number'
    warnings.add(`--where left out rows in which "${column.name}" is not ${kind}.`)
  }
  const mayDiffer = !column.isMeasured && condition.number !== undefined && !isOrdering(condition.operator)
  if (mayDiffer && Array.prototype.includes.call(values, `${condition.text}.0`)) {
    warnings.add(`--where compares "${column.name}" as text, so ${condition.text}.0 is not ${condition.text}.`)
  }
  return passed
}

function present(column: BatchColumn): Batch {
  const values = column.values()
  return rowsOf(column.batch, (row) => {
    const value = values[row]
    if (typeof value === 'number' && !Number.isFinite(value)) return false
    const text = textOf(value)
    return text === undefined || !column.isMissing(value, text)
  })
}

function rowsOf(batch: Batch, keep: (row: number) => boolean): Batch {
  const rows: number[] = []
  for (let row = 0; row < batch.rows; row++) if (keep(row)) rows.push(row)
  if (rows.length === batch.rows) return batch
  const columns = batch.columns.map((column) => {
    const kept = rows.map((row) => column[row])
    return column instanceof Float32Array ? new Float32Array(kept as number[]) : kept
  })
  return { rows: rows.length, columns, pools: batch.pools, positionOf: (row) => batch.positionOf(rows[row]) }
}
