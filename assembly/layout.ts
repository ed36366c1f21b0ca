// Where everything lies in linear memory. There is no static data, so nothing that a user writes into an `allocate`
// array's buffer can change what the kernel computes.

/** The most cells in one call. A chunk's bits and values fit the second-level cache, and outweigh the cost of the call. */
export const CHUNK: i32 = 32768
/** No loop runs past the next multiple of this many cells. */
export const PADDING: i32 = 8
/** The polynomial rungs take a chunk in blocks, in short loops, so that the processor can overlap more cells. */
export const BLOCK: i32 = 256

/** Copies are slow between addresses that are alike in their low twelve bits, so regions are kept out of step. */
const GAP: i32 = 320

/** Sixteen bytes for `pinned`. */
export const PIN: i32 = 64
/** The 16-bit rung's eight edges, as i16. */
export const EDGES: i32 = PIN + 16
/** A block's signs, each in the top bit of 64. */
export const SIGNS: i32 = PIN + 64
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
/** The 16-bit rung's table, as i16. */
export const TABLE: i32 = UNDECIDED + 4 * CHUNK + GAP
/** The 64-bit rung's table of logarithms, as f64. */
export const LOGS: i32 = TABLE + 2 * 32768 + GAP
/** The values: a chunk of an ordinary array, or the whole of an `allocate` array. */
export const VALUES: i32 = LOGS + 8 * 2048 + GAP

/** Erases the bits and noise that a call on `count` cells can have left. */
export function wipe(count: i32): void {
  const padded = min(count + PADDING, CHUNK)
  memory.fill(SIGNS, 0, 8 * min(padded, BLOCK))
  memory.fill(UNIFORMS, 0, 8 * min(padded, BLOCK))
  memory.fill(EXPONENTIALS, 0, 8 * min(padded, BLOCK))
  memory.fill(BITS, 0, 8 * padded)
  memory.fill(NOISE, 0, 8 * padded)
  memory.fill(UNDECIDED, 0, 4 * padded)
}
