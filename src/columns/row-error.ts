import { LaplaceError } from '../base/errors.js'

/** A fault in one row of a batch. The parts of its message stand apart, for callers that number rows their own way. */
export class RowError extends LaplaceError {
  readonly column: string
  /** The index within the batch, from 0. */
  readonly row: number
  /** Whether `missing: 'skip'` would have left the row out. */
  readonly isMissing: boolean
  /** The end of a sentence about the value, such as "is not a whole number.". It never quotes the value. */
  readonly problem: string

  constructor(column: string, row: number, problem: string, isMissing = false) {
    const remedy = isMissing ? " To leave such rows out, pass missing: 'skip'." : ''
    super('INVALID_VALUE', `${column}[${row}] ${problem}${remedy}`)
    this.column = column
    this.row = row
    this.isMissing = isMissing
    this.problem = problem
  }
}
