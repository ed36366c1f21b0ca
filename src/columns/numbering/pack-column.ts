// Packs a column's keys a block at a time. Each form of column has a loop of its own, which keeps the engine's code for
// it fast, and all of them give what `addValue` would.
import { typedArrayName, viewOf } from '../../base/arrays.js'
import { ABSENT, type ByteStrings, type Chunk, entryAt, NULL, plainValuesOf } from '../column.js'
import { NO_KEY, type PackedKeys } from './packed-keys.js'

/** A block's keys should stay in the first-level cache. */
const BLOCK = 1024

/** Packs the entries at the first `count` of `indices`. */
type Packer = (keys: PackedKeys, indices: Int32Array, count: number) => void

/**
 * Fills `keys` with each block of a chunk in turn, and hands `take` the block's rows, which are counted from `first`.
 * A row that is `ABSENT` in `among` is not read, and has `NO_KEY`. It stops if `take` returns false, and says so.
 */
export function packChunk(
  chunk: Chunk,
  first: number,
  among: Int32Array | undefined,
  keys: PackedKeys,
  take: (start: number, end: number) => boolean,
): boolean {
  const pack = packerOf(chunk)
  const integers = int32sOf(chunk)
  const indices = new Int32Array(integers ? 0 : Math.min(BLOCK, chunk.rows))
  for (let from = 0; from < chunk.rows; from += BLOCK) {
    const count = Math.min(BLOCK, chunk.rows - from)
    // Room for short keys at once, since growing to it step by step would be most of the cost of a small batch.
    keys.clear().reserve(6 * count)
    if (integers) packInt32(keys, integers, from, count, among, first + from)
    else pack(keys, listEntries(indices, count, chunk.indices, from, among, first + from), count)
    if (!take(first + from, first + from + count)) return false
  }
  return true
}

/** A chunk's values, if they are stored one a row as 32-bit integers. */
export function int32sOf(chunk: Chunk): Int32Array | undefined {
  const values = plainValuesOf(chunk) as Int32Array
  return typedArrayName(values) === 'Int32Array' ? viewOf(values, 0, values.length) : undefined
}

/** Which entry each row of a block holds, with `NULL` for those that are not to be read. */
function listEntries(
  indices: Int32Array,
  count: number,
  stored: Int32Array | undefined,
  from: number,
  among: Int32Array | undefined,
  row: number,
): Int32Array {
  for (let at = 0; at < count; at++) {
    const index = stored === undefined ? from + at : stored[from + at]
    indices[at] = among !== undefined && among[row + at] === ABSENT ? NULL : index
  }
  return indices
}

function packerOf(chunk: Chunk): Packer {
  if (chunk.type === 'time') return (keys, indices, count) => packTimes(keys, chunk, indices, count)
  if (chunk.type !== 'values') {
    const { bytes } = chunk.entries
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    return (keys, indices, count) => {
      if (chunk.indices) prefetch(keys, chunk.entries, indices, count)
      packBytes(keys, chunk, view, indices, count)
    }
  }
  const { entries } = chunk
  const type = typedArrayName(entries)
  if (type === 'BigInt64Array' || type === 'BigUint64Array') {
    const { buffer, byteOffset, length } = entries as BigInt64Array
    const halves = new Int32Array(buffer, byteOffset, 2 * length)
    return (keys, indices, count) => packInt64(keys, halves, type === 'BigInt64Array', indices, count)
  }
  return (keys, indices, count) => packValues(keys, entries, indices, count)
}

function packValues(keys: PackedKeys, values: ArrayLike<unknown>, indices: Int32Array, count: number): void {
  for (let at = 0; at < count; at++) {
    if (indices[at] === NULL) keys.addGap(NO_KEY)
    else keys.addValue(values[indices[at]])
  }
}

function packTimes(keys: PackedKeys, chunk: Chunk, indices: Int32Array, count: number): void {
  for (let at = 0; at < count; at++) keys.addValue(indices[at] === NULL ? null : entryAt(chunk, indices[at]))
}

/** The commonest form, which is so quick to pack that listing its entries first would double the time. */
function packInt32(
  keys: PackedKeys,
  integers: Int32Array,
  from: number,
  count: number,
  among: Int32Array | undefined,
  row: number,
): void {
  const words = keys.reserve(2 * count)
  for (let at = 0; at < count; at++) {
    const integer = integers[from + at]
    words[2 * at] = among !== undefined && among[row + at] === ABSENT ? NO_KEY : integer >> 31
    words[2 * at + 1] = integer
  }
  keys.used = 2 * count
  keys.hasGaps = among !== undefined
}

function packInt64(keys: PackedKeys, halves: Int32Array, isSigned: boolean, indices: Int32Array, count: number): void {
  for (let at = 0; at < count; at++) {
    const index = indices[at]
    if (index === NULL) keys.addGap(NO_KEY)
    else keys.addInt64(halves[2 * index + 1], halves[2 * index], isSigned)
  }
}

function packBytes(keys: PackedKeys, chunk: Chunk, view: DataView, indices: Int32Array, count: number): void {
  const { bytes, starts, ends } = chunk.entries as ByteStrings
  const lastEnd = bytes.length - 3
  for (let at = 0; at < count; at++) {
    const index = indices[at]
    if (index === NULL) {
      keys.addGap(NO_KEY)
      continue
    }
    const start = starts[index]
    const end = ends[index]
    const isInView = start >= 0 && start <= end && end <= lastEnd
    if (isInView && keys.addPlainBytes(view, start, end)) continue
    if (isInView && chunk.type === 'binary') keys.addBinary(bytes, start, end)
    else if (!isInView || !keys.addInertText(bytes, start, end)) keys.addValue(entryAt(chunk, index))
  }
}

/**
 * A dictionary's entries lie all over memory. In loops with no branch the processor waits for many of them at once.
 * What is read goes into words that packing overwrites.
 */
function prefetch(keys: PackedKeys, { bytes, starts }: ByteStrings, indices: Int32Array, count: number): void {
  const words = keys.reserve(count)
  for (let at = 0; at < count; at++) words[at] = starts[indices[at] & ~(indices[at] >> 31)]
  for (let at = 0; at < count; at++) words[at] = bytes[words[at]]
}
