// Where everything lies in linear memory. There is no static data, so nothing that a user writes into an `allocate`
// array's buffer can change what the kernel computes.

/** The most cells in one call. At a byte a cell, that is one full request for entropy, and it fits the second-level cache. */
export const CHUNK: i32 = 65536
/** No loop runs past the next multiple of this many cells. */
export const PADDING: i32 = 16
/** The polynomial rungs take a chunk in blocks, in short loops, so that the processor can overlap more cells. */
export const BLOCK: i32 = 256

/** Copies are slow between addresses that are alike in their low twelve bits, so regions are kept out of step. */
const GAP: i32 = 320

/** Sixteen bytes for `pinned`. */
export const PIN: i32 = 64
/** The 8-bit rung's table, as i8: 128 sizes, then 16 bases and 16 edges. */
export const EDGES: i32 = PIN + 16
/** A block's signs, each in the top bit of 64. */
export const SIGNS: i32 = PIN + 192
/** A block's U. */
export const UNIFORMS: i32 = SIGNS + 8 * BLOCK + GAP
/** A block's −ln U. */
export const EXPONENTIALS: i32 = UNIFORMS + 8 * BLOCK + GAP
/** Each cell's random word, little-endian. Its top bit is the sign, and the rest are the first digits of U. */
export const BITS: i32 = EXPONENTIALS + 8 * BLOCK + GAP
/** Each cell's discrete noise, as i32 or f64. */
export const NOISE: i32 = BITS + 8 * CHUNK + GAP
/** The indices of the cells that a rung hands over, as i32. */
export const UNDECIDED: i32 = NOISE + 8 * CHUNK + GAP
/** The same three for the 8- and 16-bit rungs, whose noise is i16. What they hand over goes through the three above. */
export const SHORT_BITS: i32 = UNDECIDED + 4 * CHUNK + GAP
export const SHORT_NOISE: i32 = SHORT_BITS + 2 * CHUNK + GAP
export const SHORT_UNDECIDED: i32 = SHORT_NOISE + 2 * CHUNK + GAP
/** A bit for each cell that one of those two has not decided. */
export const MASKS: i32 = SHORT_UNDECIDED + 4 * CHUNK + GAP
/** The 16-bit rung's table, as i16. */
export const TABLE: i32 = MASKS + CHUNK / 8 + GAP
/** The 64-bit rung's table of logarithms, as f64. */
export const LOGS: i32 = TABLE + 2 * 32768 + GAP
/** A chunk of values that was copied in. */
export const STAGED: i32 = LOGS + 8 * 2048 + GAP
/** The end of scratch, and the start of an `allocate` array. */
export const VALUES: i32 = STAGED + 8 * CHUNK + GAP

/** Erases what the short rungs can have left from `shortCount` cells, and the others from `count`. */
export function wipe(shortCount: i32, count: i32): void {
  // The gaps leave room for the padding.
  shortCount += PADDING
  count += PADDING
  memory.fill(SHORT_BITS, 0, 2 * shortCount)
  memory.fill(SHORT_NOISE, 0, 2 * shortCount)
  memory.fill(SHORT_UNDECIDED, 0, 4 * min(shortCount, count))
  memory.fill(MASKS, 0, shortCount >> 3)
  v128.store(PIN, i32x4.splat(0))
  memory.fill(SIGNS, 0, BITS - SIGNS + 8 * count)
  memory.fill(NOISE, 0, 8 * count)
  memory.fill(UNDECIDED, 0, 4 * count)
}
