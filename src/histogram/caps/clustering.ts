// With a million units, a row's unit is almost never in the processor's cache, and each row pays for several misses.
// One pass of a radix sort puts the rows of a few thousand units together, after which they pay for almost none.

import { withRoom } from '../../base/growth.js'
import type { KeyTable } from '../keys/key-table.js'
import { safeIntegerOf } from '../keys/key-text.js'
import { Texts } from '../keys/texts.js'
import type { Column } from '../records/columns.js'
import { ABSENT, type Rows } from '../records/rows.js'

/** Rows with the id of each one's unit. */
export interface UnitRows extends Rows {
  readonly ids: Int32Array
}

/** There are this many buckets for integers, and then as many for texts. */
const BUCKETS = 256
/** The words of room for each row's text, and for a whole bucket's. A full bucket is numbered and emptied. */
const ROOM_A_ROW = 5
const MOST_ROOM = 2 ** 17
/** Fewer rows than this do not come back to the same units often enough to repay the sort. */
const LEAST_ROWS = 2 ** 17

/**
 * The rows that have a cell, reordered, with their units numbered by `table`. Gives undefined, having changed nothing,
 * unless the batch is large and each of those rows has a string, a bigint or a safe integer for its unit.
 */
export function clusterByUnit(table: KeyTable, column: Column, { cells, values }: Rows): UnitRows | undefined {
  if (cells.length < LEAST_ROWS) return undefined
  const buckets = new Uint16Array(cells.length)
  const starts = new Int32Array(2 * BUCKETS + 1)
  const kind = chooseBuckets(column, cells, buckets, starts)
  if (kind === undefined) return undefined
  for (let bucket = 0; bucket < 2 * BUCKETS; bucket++) starts[bucket + 1] += starts[bucket]
  const rows = starts[2 * BUCKETS]
  const sorted = {
    ids: new Int32Array(rows),
    cells: new Int32Array(rows),
    values: values.map(() => new Float64Array(rows)),
  }
  scatter(kind === 'int32' ? (column as ArrayLike<number>) : undefined, cells, values, buckets, starts.slice(), sorted)
  if (kind === 'int32') table.idsOfIntegers(sorted.ids, sorted.ids)
  else numberAny(table, column, cells, buckets, starts, sorted.ids)
  return sorted
}

/** Gives each row its bucket b, and counts it in `sizes[b + 1]`. */
function chooseBuckets(
  column: Column,
  cells: Int32Array,
  buckets: Uint16Array,
  sizes: Int32Array,
): 'int32' | 'any' | undefined {
  let kind: 'int32' | 'any' = 'int32'
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const key = column[row]
    let bucket: number
    if (typeof key === 'number' && (key | 0) === key) {
      bucket = bucketOfInteger(key)
    } else {
      if (typeof key !== 'string' && typeof key !== 'bigint' && !Number.isSafeInteger(key)) return undefined
      const integer = safeIntegerOf(key)
      bucket = Number.isNaN(integer)
        ? BUCKETS + bucketOfText(typeof key === 'string' ? key : String(key))
        : bucketOfInteger(integer)
      kind = 'any'
    }
    buckets[row] = bucket
    sizes[bucket + 1]++
  }
  return kind
}

function scatter(
  units: ArrayLike<number> | undefined,
  cells: Int32Array,
  values: readonly Float64Array[],
  buckets: Uint16Array,
  next: Int32Array,
  { ids: sortedUnits, cells: sortedCells, values: sortedValues }: UnitRows,
): void {
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const place = next[buckets[row]]++
    if (units !== undefined) sortedUnits[place] = units[row]
    sortedCells[place] = cells[row]
    for (let column = 0; column < values.length; column++) sortedValues[column][place] = values[column][row]
  }
}

/** Strings lie in memory in about the order of their rows, so they are read in that order and copied to their buckets. */
function numberAny(
  table: KeyTable,
  column: Column,
  cells: Int32Array,
  buckets: Uint16Array,
  next: Int32Array,
  units: Int32Array,
): void {
  const integers = new Float64Array(next[BUCKETS])
  // One allocation, since each few tens of megabytes more make the engine walk all of the caller's strings again.
  const room = Math.min(Math.ceil((ROOM_A_ROW * (units.length - integers.length)) / BUCKETS), MOST_ROOM)
  const space = withRoom(new Int32Array(0), BUCKETS * room)
  const waiting = Array.from({ length: BUCKETS }, (_, at) => new Texts(space.subarray(at * room, (at + 1) * room)))
  const numberTexts = (bucket: number): void => {
    next[bucket] = table.idsOfTexts(waiting[bucket - BUCKETS], units, next[bucket])
    waiting[bucket - BUCKETS].used = 0
  }
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const bucket = buckets[row]
    if (bucket < BUCKETS) {
      integers[next[bucket]++] = safeIntegerOf(column[row])
    } else {
      const key = column[row]
      const text = typeof key === 'string' ? key : String(key)
      if (!waiting[bucket - BUCKETS].hasRoomFor(text)) numberTexts(bucket)
      waiting[bucket - BUCKETS].write(text)
    }
  }
  for (let bucket = BUCKETS; bucket < 2 * BUCKETS; bucket++) numberTexts(bucket)
  table.idsOfIntegers(integers, units)
}

/** Runs of 1,024 consecutive ids share a bucket, since they share pages of the table too. */
function bucketOfInteger(integer: number): number {
  return Math.imul(integer >> 10, 0x9e3779b1) >>> 24
}

/** Only speed depends on this, so two spellings of one unit may differ in it. */
function bucketOfText(text: string): number {
  let code = 0
  for (let at = 0; at < text.length; at++) code = Math.imul(code ^ text.charCodeAt(at), 0x9e3779b1)
  return code >>> 24
}
