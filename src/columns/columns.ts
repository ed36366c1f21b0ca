// Reads a batch of records, in any of its three forms, as columns.
import { checkAttached, type TypedArray, typedArrayName, viewOf } from '../base/arrays.js'
import { describeType, listInWords, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import {
  type ArrowTable,
  type ArrowVector,
  arrowChunks,
  arrowColumn,
  isArrowTable,
  isArrowVector,
  isFloat32Vector,
} from './arrow.js'
import { Chunks, type Column, chunkOf } from './chunks.js'

/** An array of row objects, an object of columns (arrays, typed arrays or Arrow vectors), or an Arrow table. */
export type HistogramRecords = readonly object[] | object

export type { Column }

/** The columns that were asked for, all of one length. */
export interface Batch {
  readonly rows: number
  /** A column's values. Those of an Arrow vector are made when first asked for. */
  column(name: string): Column
  /** A column as it is stored, which is the cheaper form to read keys from. */
  chunks(name: string): Chunks
  /** A column as it was given. */
  source(name: string): Column | ArrowVector
  /** Whether `column` would give a `Float32Array`. */
  isFloat32(name: string): boolean
}

type Source = Column | ArrowVector

export function batchOf(rows: number, sources: ReadonlyMap<string, Source>): Batch {
  const made = new Map<string, Column>()
  const sourceOf = (name: string): Source => sources.get(name) as Source
  return {
    rows,
    source: sourceOf,
    column(name) {
      const source = sourceOf(name)
      if (!isArrowVector(source)) return source
      if (!made.has(name)) made.set(name, arrowColumn(source))
      return made.get(name) as Column
    },
    chunks(name) {
      const source = sourceOf(name)
      return new Chunks(isArrowVector(source) ? arrowChunks(source) : [chunkOf(source)])
    },
    isFloat32(name) {
      const source = sourceOf(name)
      return isArrowVector(source) ? isFloat32Vector(source) : typedArrayName(source) === 'Float32Array'
    },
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

/** A view of a column, if it is an array of this type that no other thread can change once it has been checked. */
export function borrowed(column: Column, type: 'Int32Array' | 'Float64Array'): Column | undefined {
  const isPrivate = typedArrayName(column) === type && (column as TypedArray).buffer instanceof ArrayBuffer
  return isPrivate ? viewOf(column as TypedArray, 0, column.length) : undefined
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
    columns.set(name, column)
  }
  return batchOf(rows.length, columns)
}

function fromArrow(table: ArrowTable, names: readonly string[]): Batch {
  const columns = new Map<string, Source>()
  const present = table.schema.fields.map((field) => field.name)
  for (const name of names) {
    const vector = table.getChild(name)
    if (!vector) throw missingColumn(name, present)
    columns.set(name, vector)
  }
  return batchOf(table.numRows, columns)
}

function fromColumns(given: Record<string, unknown>, names: readonly string[]): Batch {
  const present = Object.keys(given)
  // A plan that reads no column still needs the number of rows.
  const read = names.length > 0 ? names : present
  if (read.length === 0) throw invalidInput('add was given no columns, so it cannot tell how many rows there are.')
  const columns = new Map<string, Source>()
  let rows: number | undefined
  for (const name of read) {
    if (!Object.hasOwn(given, name)) throw missingColumn(name, present)
    const column = asColumn(name, given[name])
    rows ??= column.length
    if (column.length !== rows) {
      const lengths = `${JSON.stringify(read[0])} has ${rows} rows and ${JSON.stringify(name)} has ${column.length}`
      throw invalidInput(`All columns must have the same length, but ${lengths}.`)
    }
    columns.set(name, column)
  }
  return batchOf(rows as number, columns)
}

function asColumn(name: string, column: unknown): Source {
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

function missingColumn(name: string, present: readonly string[]): LaplaceError {
  const nearest = nearestName(name, present.slice(0, 1000))
  const shown = present.length > 20 ? [...present.slice(0, 20), `${present.length - 20} more`] : present
  const listing = present.length > 0 ? ` The columns are ${listInWords(shown)}.` : ''
  const hint = nearest === undefined ? '' : ` Did you mean ${JSON.stringify(nearest)}?`
  return new LaplaceError('MISSING_COLUMN', `There is no column ${JSON.stringify(name)}.${listing}${hint}`)
}

function invalidInput(message: string): LaplaceError {
  return new LaplaceError('INVALID_INPUT', message)
}
