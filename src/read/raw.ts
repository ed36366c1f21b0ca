// What the reader of each format takes and gives.
import type { Chunk } from '../columns/column.js'
import type { OnProgress } from './input.js'
import type { Settings } from './options.js'

export interface Request {
  /** The names of the columns in use. */
  readonly wanted: readonly string[]
  readonly settings: Settings
  /** Whether to look, in every column, for rows of totals. */
  readonly findsTotals: boolean
  /** Whether other files are read with this one, so that a column which it lacks may be in those. */
  readonly isOneOfMany: boolean
  /** They hold no values from the data. */
  readonly warnings: Set<string>
  readonly onProgress?: OnProgress | undefined
}

/** A field that says Total, or the like. */
export interface TotalLabel {
  readonly row: number
  readonly column: string
  readonly text: string
}

/** Some rows, with their fields as the file holds them. */
export interface RawRows {
  readonly rows: number
  /** One for each column in use, in that order. */
  readonly columns: readonly Chunk[]
  readonly totals?: readonly TotalLabel[] | undefined
  /** The line that a row starts on, or its number where there are no lines. */
  positionOf(row: number): number
}

export interface RawFile {
  readonly name: string
  readonly parts: AsyncIterable<RawRows>
  readonly positionName: 'line' | 'row' | 'item'
  /** Whether the header suggests a country in which 1.234 is over a thousand. */
  readonly pointMayGroup?: boolean
  /** The error for a column in use that the file has lacked so far. Its fields are then missing. */
  absenceOf?(column: number): Error | undefined
  /** What else may be wrong, when this column of the row at this position cannot be used. */
  hint?(column: number, position: number): string | undefined
}
