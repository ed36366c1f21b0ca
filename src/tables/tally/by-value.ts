// The short cut for the commonest job: many rows of one integer column. They are counted by their raw value in one
// pass, and only the distinct values are then looked up.
import { typedArrayName } from '../../base/arrays.js'
import type { Batch } from '../../columns/batch.js'
import { chunkOf, isFloat32, plainValuesOf } from '../../columns/column.js'
import { batchOf } from '../../columns/records.js'
import type { Plan } from '../plan/plan.js'

/** The integers from `least` on, among which lie all that can be keys of a dimension. */
export interface IntegerRange {
  readonly column: string
  readonly least: number
  readonly size: number
}

const NARROW_TYPES = ['Int8Array', 'Uint8Array', 'Uint8ClampedArray', 'Int16Array', 'Uint16Array']
const CHUNK = 16_384

/** The range for a plan that only counts rows by one public column, if its keys are integers. */
export function integerRangeOf({ domain, protection, valueColumns }: Plan): IntegerRange | undefined {
  if (protection.kind !== 'rowIsUnit' || valueColumns.length > 0 || domain.dimensions.length !== 1) return undefined
  const [dimension] = domain.dimensions
  // The rows outside the range would count too.
  if (dimension.isOptional || dimension.other !== undefined) return undefined
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]
  if (dimension.kind === 'count') [least, most] = [0, dimension.size - 1]
  if (dimension.kind === 'edges') [least, most] = [dimension.edges[0], dimension.edges[dimension.size]]
  if (dimension.kind === 'keys') {
    // `Number` reads more than the keys that match integers, which only widens the range.
    for (const key of dimension.keys[0]) {
      if (Number.isInteger(Number(key))) [least, most] = [Math.min(least, Number(key)), Math.max(most, Number(key))]
    }
  }
  if (!(least <= most && least > -(2 ** 30) && most < 2 ** 30)) return undefined
  return { column: dimension.reads[0], least: Math.floor(least), size: Math.floor(most) - Math.floor(least) + 1 }
}

/** Each integer of the range, once. */
export function batchOfRange({ column, least, size }: IntegerRange): Batch {
  const integers = new Int32Array(size)
  for (let offset = 0; offset < size; offset++) integers[offset] = least + offset
  return batchOf(size, new Map([[column, [chunkOf(integers)]]]))
}

/** How many rows hold each integer of the range, if all are 32-bit integers and there are enough to repay it. */
export function countByValue({ column: name, least, size }: IntegerRange, batch: Batch): Int32Array | undefined {
  // A file's keys may be spelled in other ways, which the integers of the range would not be.
  if (batch.rows < 2 * size + 64 || batch.rows >= 2 ** 31 || batch.rematch) return undefined
  const column = batch.keys(name)
  // Nor would they be matched with keys and edges that are rounded to 32 bits.
  if (isFloat32(column)) return undefined
  const tallies = new Int32Array(size)
  return column.map(plainValuesOf).every((keys) => keys && countInto(tallies, least, keys)) ? tallies : undefined
}

function countInto(tallies: Int32Array, least: number, column: ArrayLike<unknown>): boolean {
  const type = typedArrayName(column)
  // Each loop sees few types of array, which keeps the engine's code for it fast.
  const widened = NARROW_TYPES.includes(type as string) ? new Int32Array(CHUNK) : undefined
  for (let start = 0; start < column.length; start += CHUNK) {
    const end = Math.min(start + CHUNK, column.length)
    if (widened) {
      widened.set((column as Int16Array).subarray(start, end))
      countInt32(tallies, least, widened, 0, end - start)
    } else if (type === 'Int32Array') {
      countInt32(tallies, least, column as Int32Array, start, end)
    } else if (!countAny(tallies, least, column, start, end)) {
      return false
    }
  }
  return true
}

function countInt32(tallies: Int32Array, least: number, keys: Int32Array, start: number, end: number): void {
  const size = tallies.length
  for (let row = start; row < end; row++) {
    const offset = (keys[row] - least) | 0
    if (offset >>> 0 < size) tallies[offset]++
  }
}

function countAny(tallies: Int32Array, least: number, keys: ArrayLike<unknown>, start: number, end: number): boolean {
  const size = tallies.length
  for (let row = start; row < end; row++) {
    const key = keys[row]
    if (typeof key !== 'number' || (key | 0) !== key) return false
    const offset = (key - least) | 0
    if (offset >>> 0 < size) tallies[offset]++
  }
  return true
}
