import type { LaplaceError } from '../base/errors.js'
import type { Clock } from './clock.js'
import { type Column, valueAt } from './column.js'
import { type HistogramKey, whyNoKey } from './key-text.js'
import type { KeyTable } from './numbering/key-table.js'

/**
 * Some rows, from arrays, from Arrow or from a file. Each method reads a column in one way, and a column may be read in
 * several. What a method gives must not be changed, unless it says otherwise. A batch from a file owns its memory and
 * depends on no plan, so it can be kept, and added to several targets.
 */
export interface Batch {
  readonly rows: number
  /** Whether the caller asked for rows with no unit or value to be left out, as `missing: 'skip'` does. */
  readonly skipsMissing: boolean
  /** `idsOf` numbers them. */
  keys(name: string): Column
  /** `unitsIn` checks them and `packUnits` packs them. In a file, `13.0` is the unit 13. */
  units(name: string): Column
  /** NaN where one is missing. Rows that are `ABSENT` in `among` are not used, and may hold anything. */
  numbers(name: string, among?: Int32Array): Float64Array
  /** Numbers to compare with edges. One that is not finite lies in no bin, and 32-bit floats stay such. */
  binned(name: string): ArrayLike<number>
  /** The hour that a clock showed, counted from `FIRST_DAY`, or `ABSENT`. The array is the caller's to change. */
  hours(name: string, clock: Clock): Int32Array
  /** Gives an id to each row that is `ABSENT` in `ids` but spells a listed key in another way, as files do. */
  readonly rematch?: (name: string, list: KeyList, ids: Int32Array | Float64Array) => void
  /** The error for a value that cannot be used. `problem` finishes a sentence about it, and never quotes it. */
  fault(name: string, row: number, problem: string, isMissing?: boolean): LaplaceError
}

/** The public keys of one column. */
export interface KeyList {
  /** Empty where they are the integers below a count. */
  readonly keys: readonly HistogramKey[]
  /** The id of the key that has this text, or `ABSENT`. */
  idOf(text: string): number
}

/** The id of each row's key in `table`, or `ABSENT`. Rows that are `ABSENT` in `among` are not looked up. */
export function idsOf(table: KeyTable, batch: Batch, name: string, mayAdd: boolean, among?: Int32Array): Int32Array {
  const [column, ids] = [batch.keys(name), new Int32Array(batch.rows)]
  const badRow = table.findAll(column, ids, mayAdd, among)
  if (badRow >= 0) throw batch.fault(name, badRow, whyNoKey(valueAt(column, badRow)))
  return ids
}
