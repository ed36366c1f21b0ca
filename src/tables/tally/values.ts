import type { Batch } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import type { Interval } from '../../noise/accuracy.js'

/** How a plan reads its column of numbers. */
export interface ValueRule {
  readonly column: string
  /** Whether they must be counts: whole, safe and not negative. */
  readonly areCounts: boolean
  readonly skipsMissing: boolean
}

/** Checks the value of each row that has a cell. A row that is skipped loses its cell. */
export function readValues(
  { column, areCounts, skipsMissing }: ValueRule,
  batch: Batch,
  cells: Int32Array,
): Float64Array {
  const values = batch.numbers(column, cells)
  for (let row = 0; row < values.length; row++) {
    if (cells[row] === ABSENT) continue
    const value = values[row]
    if (Number.isNaN(value)) {
      if (!skipsMissing) throw batch.fault(column, row, 'is missing or not finite.', true)
      cells[row] = ABSENT
    } else if (areCounts && !(Number.isSafeInteger(value) && value >= 0)) {
      throw batch.fault(column, row, 'is not a count: it must be a whole number from 0 to 2^53 - 1.')
    }
  }
  return values
}

/** How many of the rows that have a cell have a value outside the bounds. */
export function countOutside(values: Float64Array, cells: Int32Array, { lower, upper }: Interval): number {
  let outside = 0
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] !== ABSENT && (values[row] < lower || values[row] > upper)) outside++
  }
  return outside
}
