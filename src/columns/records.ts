// Reads the records that a program gives to `add`, in any of their three forms, as a batch.
import { checkAttached, type TypedArray, typedArrayName } from '../base/arrays.js'
import { describeType, listInWords, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { spellOption } from '../base/options.js'
import { type ArrowTable, type ArrowVector, arrowColumn, isArrowTable, isArrowVector } from './arrow.js'
import type { Batch } from './batch.js'
import { hoursIn } from './clock.js'
import { type Column, chunkOf } from './column.js'
import { binnedIn, numbersIn } from './numbers.js'
import { timeReaderOf, whyNoTime } from './time-reader.js'

/** An array of row objects, an object of columns (arrays, typed arrays or Arrow vectors), or an Arrow table. */
export type HistogramRecords = readonly object[] | object

/** A batch of columns that a program gave. Its errors name a row by its index, counted from `first`. */
export function batchOf(rows: number, columns: ReadonlyMap<string, Column>, first = 0): Batch {
  const columnOf = (name: string): Column => columns.get(name) as Column
  const fault: Batch['fault'] = (column, at, problem, isMissing) => {
    const row = first + at
    const remedy = isMissing ? " To leave such rows out, pass missing: 'skip'." : ''
    return Object.assign(new LaplaceError('INVALID_VALUE', `${column}[${row}] ${problem}${remedy}`), { column, row })
  }
  return {
    rows,
    skipsMissing: false,
    keys: columnOf,
    units: columnOf,
    numbers: (name, among) => numbersIn(columnOf(name), rows, among, (row, problem) => fault(name, row, problem)),
    binned: (name) => binnedIn(columnOf(name), rows, (row, problem) => fault(name, row, problem)),
    hours: (name, clock) =>
      hoursIn(columnOf(name), rows, clock, {
        readerOf: (chunk) => timeReaderOf(chunk, clock.epoch),
        isLiteral: true,
        refuse: (row, form) => fault(name, row, `is ${whyNoTime(form, clock, spellOption)}`),
      }),
    fault,
  }
}

/** Gives the named columns of `records`, all of one length. */
export function readBatch(records: unknown, names: readonly string[]): Batch {
  if (Array.isArray(records)) return fromRows(records, names)
  if (isArrowTable(records)) return fromArrow(records, names)
  if (describeType(records) === 'an object') return fromColumns(records as Record<string, unknown>, names)
  throw invalidInput(
    `add takes an object of columns, an array of row objects or an Arrow table, but got ${describeType(records)}.`,
  )
}

function fromRows(rows: readonly Record<string, unknown>[], names: readonly string[]): Batch {
  const misfit = rows.findIndex((row) => typeof row !== 'object' || row === null || Array.isArray(row))
  if (misfit >= 0) throw invalidInput(`Row ${misfit} must be an object, but it is ${describeType(rows[misfit])}.`)
  const columns = new Map<string, Column>()
  for (const name of names) {
    // A row may have getters on its prototype, but what every object inherits is no field.
    const mustBeOwn = name in Object.prototype
    const has = (row: object): boolean => (mustBeOwn ? Object.hasOwn(row, name) : name in row)
    if (rows.length > 0 && !rows.some(has)) throw missingColumn(name, Object.keys(rows[0]))
    const column = rows.map((row) => (mustBeOwn && !has(row) ? undefined : row[name]))
    columns.set(name, [chunkOf(column)])
  }
  return batchOf(rows.length, columns)
}

function fromArrow(table: ArrowTable, names: readonly string[]): Batch {
  const columns = new Map<string, Column>()
  const present = table.schema.fields.map((field) => field.name)
  for (const name of names) {
    const vector = table.getChild(name)
    if (!vector) throw missingColumn(name, present)
    columns.set(name, arrowColumn(vector))
  }
  return batchOf(table.numRows, columns)
}

function fromColumns(given: Record<string, unknown>, names: readonly string[]): Batch {
  const present = Object.keys(given)
  // A plan that reads no column still needs the number of rows.
  const read = names.length > 0 ? names : present
  if (read.length === 0) throw invalidInput('add was given no columns, so it cannot tell how many rows there are.')
  const columns = new Map<string, Column>()
  let rows: number | undefined
  for (const name of read) {
    if (!Object.hasOwn(given, name)) throw missingColumn(name, present)
    const column = checkedColumn(name, given[name])
    rows ??= column.length
    if (column.length !== rows) {
      const lengths = `${JSON.stringify(read[0])} has ${rows} rows and ${JSON.stringify(name)} has ${column.length}`
      throw invalidInput(`All columns must have the same length, but ${lengths}.`)
    }
    columns.set(name, isArrowVector(column) ? arrowColumn(column) : [chunkOf(column)])
  }
  return batchOf(rows as number, columns)
}

function checkedColumn(name: string, column: unknown): ArrayLike<unknown> | ArrowVector {
  if (Array.isArray(column) || isArrowVector(column)) return column
  if (typedArrayName(column) === undefined) {
    throw invalidInput(
      `The column ${JSON.stringify(name)} must be an array, but it is ${describeType(column)}. ` +
        'To add one row, put it in an array.',
    )
  }
  checkAttached(`the column ${JSON.stringify(name)}`, column as TypedArray)
  return column as TypedArray
}

export function missingColumn(name: string, present: readonly string[]): LaplaceError {
  const nearest = nearestName(name, present.slice(0, 1000))
  const shown = present.length > 20 ? [...present.slice(0, 20), `${present.length - 20} more`] : present
  const listing = present.length > 0 ? ` The columns are ${listInWords(shown)}.` : ''
  const hint = nearest === undefined ? '' : ` Did you mean ${JSON.stringify(nearest)}?`
  return new LaplaceError('MISSING_COLUMN', `There is no column ${JSON.stringify(name)}.${listing}${hint}`)
}

function invalidInput(message: string): LaplaceError {
  return new LaplaceError('INVALID_INPUT', message)
}
