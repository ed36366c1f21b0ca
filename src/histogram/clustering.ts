// With a million units, a row's unit is almost never in the processor's cache, and each row pays for several misses.
// One pass of a radix sort puts the rows of a few thousand units together, after which they pay for almost none.
import type { UnitRows } from './caps.js'
import type { Column } from './columns.js'
import { ABSENT, type KeyTable } from './key-table.js'
import { integerOfText } from './keys.js'

const BUCKETS = 256
/** Fewer rows than this do not come back to the same units often enough to repay the sort. */
const LEAST_ROWS = 2 ** 17

/**
 * The rows that have a cell, reordered, with their units numbered by `table`. Gives undefined, having changed nothing,
 * unless the batch is large and each of those rows has a safe integer for its unit.
 */
export function clusterByUnit(
  table: KeyTable,
  column: Column,
  cells: Int32Array,
  values: Float64Array | undefined,
): UnitRows | undefined {
  if (cells.length < LEAST_ROWS) return undefined
  const starts = new Int32Array(BUCKETS + 1)
  const width = countBuckets(column, cells, starts)
  if (width === undefined) return undefined
  for (let bucket = 0; bucket < BUCKETS; bucket++) starts[bucket + 1] += starts[bucket]
  const rows = starts[BUCKETS]
  const units = new Int32Array(rows)
  const keys = width === 'narrow' ? units : new Float64Array(rows)
  const sorted = { units, cells: new Int32Array(rows), values: values && new Float64Array(rows) }
  scatter(column, cells, values, starts, keys, sorted)
  numberUnits(table, keys, units)
  return sorted
}

/** Counts the rows of each bucket b into `sizes[b + 1]`, and tells whether every unit fits 32 bits. */
function countBuckets(column: Column, cells: Int32Array, sizes: Int32Array): 'narrow' | 'wide' | undefined {
  let isWide = false
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const key = asNumber(column[row])
    if ((key | 0) !== key) {
      if (!Number.isSafeInteger(key)) return undefined
      isWide = true
    }
    sizes[bucketOf(key) + 1]++
  }
  return isWide ? 'wide' : 'narrow'
}

function scatter(
  column: Column,
  cells: Int32Array,
  values: Float64Array | undefined,
  next: Int32Array,
  keys: Int32Array | Float64Array,
  { cells: sortedCells, values: sortedValues }: UnitRows,
): void {
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] === ABSENT) continue
    const key = asNumber(column[row])
    const place = next[bucketOf(key)]++
    keys[place] = key
    sortedCells[place] = cells[row]
    if (values !== undefined && sortedValues !== undefined) sortedValues[place] = values[row]
  }
}

function numberUnits(table: KeyTable, keys: Int32Array | Float64Array, units: Int32Array): void {
  for (let row = 0; row < units.length; row++) units[row] = table.idOfInteger(keys[row], true)
}

/** Runs of 1,024 consecutive ids share a bucket, since they share pages of the table too. */
function bucketOf(key: number): number {
  return Math.imul(key >> 10, 0x9e3779b1) >>> 24
}

function asNumber(key: unknown): number {
  if (typeof key === 'number') return key
  return typeof key === 'string' ? integerOfText(key) : typeof key === 'bigint' ? Number(key) : Number.NaN
}
