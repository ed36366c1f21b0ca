// What every reader takes and gives.

/** The most that a line may hold, in bytes, and a row that spans lines, in characters. */
export const MAX_ROW_LENGTH: number = 4 * 2 ** 20
export const MAX_ROW_IN_WORDS = '4 MiB'

export type DecimalMark = '.' | ','
export type Quotes = 'double' | 'none'

/** The flags that say how a file is written. */
export interface Dialect {
  /** One character. A space stands for any run of spaces and tabs. */
  readonly separator?: string | undefined
  /** With `none`, a quote is text like any other. */
  readonly quotes?: Quotes | undefined
  readonly encoding?: string | undefined
  readonly headerLine?: number | undefined
  readonly headerRows?: number | undefined
  readonly decimal?: DecimalMark | undefined
}

/** Some rows, with their fields as the file holds them. */
export interface Batch {
  /** One array for each column that was asked for, in that order. */
  readonly columns: readonly ArrayLike<unknown>[]
  /** The line that each row starts on, or its number where there are no lines. */
  readonly positions: readonly number[]
}

export interface Table {
  readonly batches: AsyncIterable<Batch>
  readonly positionName: 'line' | 'row'
  /** Whether the header suggests a country in which 1.234 is over a thousand. */
  readonly pointMayGroup?: boolean
  /** What else may be wrong, when this column of the row at this position cannot be used. */
  hint?(column: number, position: number): string | undefined
}
