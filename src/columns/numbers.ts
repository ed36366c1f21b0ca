// Columns that a program gave, as numbers.
import { type TypedArray, typedArrayName, viewOf } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { type Column, entryAt, forEachChunk, isFloat32, plainValuesOf } from './column.js'
import { mapRows } from './dictionary.js'
import { isMissing } from './key-text.js'

/** A decimal numeral. `Number` alone would also read the empty string, spaces and hexadecimal. */
export const NUMERAL: RegExp = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i

/** Makes the error for a row. `problem` finishes a sentence about its value. */
export type Refuse = (row: number, problem: string) => Error

/** A view of a column, if it is one array of this type that no other thread can change once it has been checked. */
export function borrowed<Cells extends TypedArray>(
  column: Column,
  type: Cells[typeof Symbol.toStringTag],
): Cells | undefined {
  const values = (column.length === 1 ? plainValuesOf(column[0]) : undefined) as Cells
  const isPrivate = typedArrayName(values) === type && values.buffer instanceof ArrayBuffer
  return isPrivate ? viewOf(values, 0, values.length) : undefined
}

/** As `Batch.numbers`. */
export function numbersIn(column: Column, rows: number, among: Int32Array | undefined, refuse: Refuse): Float64Array {
  const own = borrowed<Float64Array>(column, 'Float64Array')
  if (own && !own.includes(Number.POSITIVE_INFINITY) && !own.includes(Number.NEGATIVE_INFINITY)) return own
  const numbers = converted(column, rows, among, (value, row) => {
    throw refuse(row, `is ${describeType(value)}, but it must be a number.`)
  })
  for (let row = 0; row < rows; row++) if (!Number.isFinite(numbers[row])) numbers[row] = Number.NaN
  return numbers
}

/** As `Batch.binned`. Text that is not a decimal numeral lies in no bin. */
export function binnedIn(column: Column, rows: number, refuse: Refuse): ArrayLike<number> {
  const values = column.length === 1 ? plainValuesOf(column[0]) : undefined
  if (values && holdsNumbers(values)) return values
  const numbers = converted(column, rows, undefined, (value, row) => {
    if (typeof value === 'string') return NUMERAL.test(value) ? Number(value) : Number.NaN
    throw refuse(row, `is ${describeType(value)}, but a dimension with edges needs numbers.`)
  })
  return isFloat32(column) ? new Float32Array(numbers) : numbers
}

/** Whether it is a typed array of numbers, and not of bigints. */
export function holdsNumbers(values: ArrayLike<unknown>): values is ArrayLike<number> {
  return typedArrayName(values)?.startsWith('Big') === false
}

/** The double nearest to a bigint, or 0 or 1 for a boolean. */
export function numberOf(value: bigint | boolean): number {
  return Math.min(Math.max(Number(value), -Number.MAX_VALUE), Number.MAX_VALUE)
}

/** `other` reads a value that is not a number, a bigint or a boolean, nor missing. */
function converted(
  column: Column,
  rows: number,
  among: Int32Array | undefined,
  other: (value: unknown, row: number) => number,
): Float64Array {
  return forEachChunk(column, new Float64Array(rows), (chunk, numbers, first) => {
    const values = plainValuesOf(chunk)
    if (values && holdsNumbers(values)) return numbers.set(values)
    if (values && copyNumbers(values, numbers)) return
    const read = (entry: number, row: number): number => {
      const value = entryAt(chunk, entry)
      if (typeof value === 'number') return value
      if (typeof value === 'bigint' || typeof value === 'boolean') return numberOf(value)
      return isMissing(value) ? Number.NaN : other(value, first + row)
    }
    mapRows(chunk, numbers, Number.NaN, read, among?.subarray(first))
  })
}

/** Returns false at the first value that is neither a number nor null. */
function copyNumbers(values: ArrayLike<unknown>, numbers: Float64Array): boolean {
  for (let row = 0; row < numbers.length; row++) {
    const value = values[row]
    if (typeof value === 'number') numbers[row] = value
    else if (value === null) numbers[row] = Number.NaN
    else return false
  }
  return true
}
