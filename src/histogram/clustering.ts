// With a million units, a row's unit is almost never in the processor's cache, and each row pays for several misses.
// One pass of a radix sort puts the rows of a few thousand units together, after which they pay for almost none.
import type { UnitRows } from './caps.js'
import type { Column } from './columns.js'
import { ABSENT, type KeyTable } from './key-table.js'
import { integerOfText } from './keys.js'

const BUCKETS = 256
const BLOCK = 128
/** Fewer rows than this do not come back to the same units often enough to repay the sort. */
const LEAST_ROWS = 2 ** 17

/**
 * The rows that have a cell, reordered, with their units numbered by `table`. Gives undefined, having changed nothing,
 * unless the batch is large and each of those rows has a string, a bigint or a safe integer for its unit.
 */
export function clusterByUnit(
  table: KeyTable,
  column: Column,
  cells: Int32Array,
  values: Float64Array | undefined,
): UnitRows | undefined {
  if (cells.length < LEAST_ROWS) return undefined
  const buckets = new Uint8Array(cells.length)
  const starts = new Int32Array(BUCKETS + 1)
  const kind = chooseBuckets(column, cells, buckets, starts)
  if (kind === undefined) return undefined
  for (let bucket = 0; bucket < BUCKETS; bucket++) starts[bucket + 1] += starts[bucket]
  const rows = starts[BUCKETS]
  const sorted = { units: new Int32Array(rows), cells: new Int32Array(rows), values: values && new Float64Array(rows) }
  // A unit of 32 bits moves with its row. For any other, the row's old index does.
  scatter(kind === 'int32' ? (column as ArrayLike<number>) : undefined, cells, values, buckets, starts, sorted)
  if (kind === 'int32') numberIntegers(table, sorted.units)
  else numberAny(table, column, sorted.units)
  return sorted
}

/** Gives each row its bucket b, and counts it in `sizes[b + 1]`. */
function chooseBuckets(
  column: Column,
  cells: Int32Array,
  buckets: Uint8Array,
  sizes: Int32Array,
): 'int32' | 'any' | undefined {
  let kind: 'int32' | 'any' = 'int32'
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const key = column[row]
    let code: number
    if (typeof key === 'number' && (key | 0) === key) {
      code = key
    } else {
      if (typeof key !== 'string' && typeof key !== 'bigint' && !Number.isSafeInteger(key)) return undefined
      code = typeof key === 'string' ? codeOfText(key) : Number(key) | 0
      kind = 'any'
    }
    // Runs of 1,024 consecutive ids share a bucket, since they share pages of the table too.
    const bucket = Math.imul(code >> 10, 0x9e3779b1) >>> 24
    buckets[row] = bucket
    sizes[bucket + 1]++
  }
  return kind
}

function scatter(
  units: ArrayLike<number> | undefined,
  cells: Int32Array,
  values: Float64Array | undefined,
  buckets: Uint8Array,
  next: Int32Array,
  { units: sortedUnits, cells: sortedCells, values: sortedValues }: UnitRows,
): void {
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const place = next[buckets[row]]++
    sortedUnits[place] = units === undefined ? row : units[row]
    sortedCells[place] = cells[row]
    if (values !== undefined && sortedValues !== undefined) sortedValues[place] = values[row]
  }
}

function numberIntegers(table: KeyTable, units: Int32Array): void {
  for (let at = 0; at < units.length; at++) units[at] = table.idOfInteger(units[at], true)
}

/** Fetching a block of keys, and touching each string, before any is looked up lets their cache misses overlap. */
function numberAny(table: KeyTable, column: Column, rows: Int32Array): void {
  const keys: unknown[] = Array.from({ length: BLOCK })
  const lengths = new Int32Array(BLOCK)
  for (let start = 0; start < rows.length; start += BLOCK) {
    const count = Math.min(BLOCK, rows.length - start)
    for (let at = 0; at < count; at++) keys[at] = column[rows[start + at]]
    for (let at = 0; at < count; at++) if (typeof keys[at] === 'string') lengths[at] = (keys[at] as string).length
    for (let at = 0; at < count; at++) rows[start + at] = table.idOf(keys[at], true)
  }
}

/** Only speed depends on this, so two spellings of one unit may differ in it. */
function codeOfText(text: string): number {
  const integer = integerOfText(text)
  if (!Number.isNaN(integer)) return integer | 0
  let code = 0
  for (let at = 0; at < text.length; at++) code = Math.imul(code ^ text.charCodeAt(at), 0x01000193)
  return code
}
