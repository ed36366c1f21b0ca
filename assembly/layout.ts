// Where everything lies in linear memory. There is no static data, so nothing that a user writes into an `allocate`
// array's buffer can change what the kernel computes.

/** The most cells in one call. At a byte a cell, that is one full request for entropy, and it fits the second-level cache. */
export const CHUNK: i32 = 65536
/** No loop over values runs past the next multiple of this many cells. */
export const PADDING: i32 = 16
/** The rungs take a chunk in blocks, in short loops, so that the processor can overlap more cells. */
export const BLOCK: i32 = 512
/** How many cells early a logarithm is started. A rung reads that many words past its last. */
export const AHEAD: i32 = 16

/** Copies are slow between addresses that are alike in their low twelve bits, so regions are kept out of step. */
const GAP: i32 = 320

/** Sixteen bytes for `pinned`. */
export const PIN: i32 = 64
/** The 8-bit rung's table, as i8: 128 sizes, then 16 bases and 16 edges. */
export const EDGES: i32 = PIN + 16
/** A block's words, and its v and q (see logarithm.ts), at 8 bytes a cell. */
export const SIGNS: i32 = PIN + 192
export const CENTRES: i32 = SIGNS + 8 * BLOCK + GAP
export const QUOTIENTS: i32 = CENTRES + 8 * BLOCK + GAP
/** A block's places in the 16-bit rung's table, as u16. */
export const OFFSETS: i32 = QUOTIENTS + 8 * BLOCK + GAP
/** Each cell's random word, little-endian. Its top bit is the sign, and the rest are the first digits of U. */
export const BITS: i32 = OFFSETS + 2 * BLOCK + GAP
/** Each cell's discrete noise, as i32 or f64. */
export const NOISE: i32 = BITS + 6 * CHUNK + GAP
/** The indices of the cells that a rung hands over, as i32. */
export const UNDECIDED: i32 = NOISE + 8 * CHUNK + GAP
/** The same three for the 8- and 16-bit rungs, whose noise is i16. What they hand over goes through the three above. */
export const SHORT_BITS: i32 = UNDECIDED + 4 * CHUNK + GAP
export const SHORT_NOISE: i32 = SHORT_BITS + 2 * CHUNK + GAP
export const SHORT_UNDECIDED: i32 = SHORT_NOISE + 2 * CHUNK + GAP
/** A bit for each cell that one of those two has not decided. */
export const MASKS: i32 = SHORT_UNDECIDED + 4 * CHUNK + GAP
/** The 16-bit rung's table, as i16. With 15 digits in place of 14, it would not fit the first-level cache. */
export const TABLE_ENTRIES: i32 = 16384
export const TABLE: i32 = MASKS + CHUNK / 8 + GAP
/** The table of logarithms, as f64. */
export const LOGS: i32 = TABLE + 2 * TABLE_ENTRIES + GAP
/** A chunk of values that was copied in. */
export const STAGED: i32 = LOGS + 8 * 8192 + GAP
/** The end of scratch, and the start of an `allocate` array. */
export const VALUES: i32 = STAGED + 8 * CHUNK + GAP

/** It may erase up to 63 bytes more. `memory.fill` calls out of the kernel, which costs more than a short loop. */
function erase(at: i32, bytes: i32): void {
  if (bytes > 1024) {
    memory.fill(at, 0, bytes)
    return
  }
  const zero = i32x4.splat(0)
  for (const end = at + bytes; at < end; at += 64) {
    v128.store(at, zero)
    v128.store(at, zero, 16)
    v128.store(at, zero, 32)
    v128.store(at, zero, 48)
  }
}

/** Erases what the short rungs can have left from `shortCount` cells and the others from `count`, and the staged values. */
export function wipe(shortCount: i32, count: i32, stagedBytes: i32): void {
  // The gaps leave room for what a loop writes past the last cell.
  shortCount += 32
  count += 4
  erase(SHORT_BITS, 2 * shortCount)
  erase(SHORT_NOISE, 2 * shortCount)
  erase(SHORT_UNDECIDED, 4 * min(shortCount, count))
  erase(MASKS, shortCount >> 3)
  const blockBytes = 8 * (min(count, BLOCK) + AHEAD)
  erase(SIGNS, blockBytes)
  erase(CENTRES, blockBytes)
  erase(QUOTIENTS, blockBytes)
  erase(OFFSETS, 2 * min(shortCount, BLOCK))
  erase(BITS, 6 * count)
  erase(NOISE, 8 * count)
  erase(UNDECIDED, 4 * count)
  erase(STAGED, stagedBytes)
  store<u64>(PIN, 0)
  store<u64>(PIN + 8, 0)
}
