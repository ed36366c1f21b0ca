import { describeType } from '../../base/describe.js'
import { ABSENT } from '../../columns/chunks.js'
import { type Batch, borrowed } from '../../columns/columns.js'
import { isMissing } from '../../columns/key-text.js'
import { RowError } from '../../columns/row-error.js'
import type { Interval } from '../../noise/accuracy.js'

/** How a plan reads its column of numbers. */
export interface ValueRule {
  readonly column: string
  /** Whether they must be counts: whole, safe and not negative. */
  readonly areCounts: boolean
  readonly skipsMissing: boolean
}

/** Checks the value of each row that has a cell. A row that is skipped loses its cell. */
export function readValues(rule: ValueRule, batch: Batch, cells: Int32Array): Float64Array {
  const column = batch.column(rule.column)
  const own = rule.areCounts ? undefined : (borrowed(column, 'Float64Array') as Float64Array | undefined)
  if (own && areAllFinite(own)) return own
  const values = new Float64Array(batch.rows)
  for (let row = 0; row < values.length; row++) {
    if (cells[row] === ABSENT) continue
    const given = column[row]
    const value = typeof given === 'number' ? given : numberOf(rule.column, row, given)
    if (!Number.isFinite(value)) {
      if (!rule.skipsMissing) throw new RowError(rule.column, row, 'is missing or not finite.', true)
      cells[row] = ABSENT
    } else if (rule.areCounts && !(Number.isSafeInteger(value) && value >= 0)) {
      throw new RowError(rule.column, row, 'is not a count: it must be a whole number from 0 to 2^53 - 1.')
    } else {
      values[row] = value
    }
  }
  return values
}

function areAllFinite(values: Float64Array): boolean {
  let row = 0
  while (row < values.length && Number.isFinite(values[row])) row++
  return row === values.length
}

function numberOf(name: string, row: number, value: unknown): number {
  if (typeof value === 'bigint') return Math.min(Math.max(Number(value), -Number.MAX_VALUE), Number.MAX_VALUE)
  if (isMissing(value)) return Number.NaN
  throw new RowError(name, row, `is ${describeType(value)}, but it must be a number.`)
}

/** How many of the rows that have a cell have a value outside the bounds. */
export function countOutside(values: Float64Array, cells: Int32Array, { lower, upper }: Interval): number {
  let outside = 0
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] !== ABSENT && (values[row] < lower || values[row] > upper)) outside++
  }
  return outside
}
