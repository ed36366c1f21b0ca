// What every reader takes and gives.
import type { AsyncBuffer } from 'hyparquet'
import type { TextPool } from './text-pool.js'

/** The most that a line may hold, in bytes, and a row that spans lines, in characters. */
export const MAX_ROW_LENGTH: number = 4 * 2 ** 20
export const MAX_ROW_IN_WORDS = '4 MiB'

export type DecimalMark = '.' | ','
export type Quotes = 'double' | 'none'

/** The bytes of a file. */
export interface Input {
  /** What messages call it. */
  readonly name: string
  /** The first 16 bytes, which `chunks` gives too. */
  readonly start: Uint8Array
  /** Each is far shorter than the limit on a line. */
  readonly chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>
  /** What to do if its text is misread, where --encoding does not apply. */
  readonly encodingAdvice?: string
  /** Absent if the bytes can only be read in order. */
  readonly randomAccess?: (() => Promise<AsyncBuffer>) | undefined
}

/** Where a reader reports to. Warnings hold no values from the data. */
export interface Reporter {
  readonly warnings: Set<string>
  readonly progress?: { show(label: string, done: number, total: number): void }
}

/** The flags that say how a file is written. */
export interface Dialect {
  /** One character. A space stands for any run of spaces and tabs. */
  readonly separator?: string | undefined
  /** With `none`, a quote is text like any other. */
  readonly quotes?: Quotes | undefined
  readonly encoding?: string | undefined
  /** The names, for a file that has no header, or in place of the header on `headerLine`. */
  readonly columns?: readonly string[] | undefined
  readonly headerLine?: number | undefined
  readonly headerRows?: number | undefined
  readonly decimal?: DecimalMark | undefined
}

/** Some rows, with their fields as the file holds them. */
export interface Batch {
  readonly rows: number
  /** One array for each column that was asked for, in that order. */
  readonly columns: readonly ArrayLike<unknown>[]
  /** In a column that has a pool, each number stands for one of the pool's texts. */
  readonly pools?: readonly (TextPool | undefined)[] | undefined
  /** The line that a row starts on, or its number where there are no lines. */
  positionOf(row: number): number
}

export interface Table {
  readonly name: string
  readonly batches: AsyncIterable<Batch>
  readonly positionName: 'line' | 'row'
  /** Whether the header suggests a country in which 1.234 is over a thousand. */
  readonly pointMayGroup?: boolean
  /** What else may be wrong, when this column of the row at this position cannot be used. */
  hint?(column: number, position: number): string | undefined
}

export async function* prepend<Item>(first: Item, rest: AsyncIterable<Item>): AsyncGenerator<Item> {
  yield first
  yield* rest
}
