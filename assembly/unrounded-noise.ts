// The first half of the 64-bit rung. Each export leaves a block's ±(λE + offset) in `QUOTIENTS`, and its v in `CENTRES`.
import { pinned, pinnedF64 } from './lanes'
import { AHEAD, BITS, BLOCK, NOISE, QUOTIENTS, SIGNS } from './layout'
import { entryPair, LINEAR_1, LOG_UNIT, pinnedEntryMask, pinnedHalfEntry, startLogarithms } from './logarithm'

/**
 * Starts on four words, each of 4 bytes and an `Extra` one or two. A lane is loaded so that its word ends with its sixth
 * byte, where a double from 32 has the digits of a fraction.
 */
function start<Extra>(at: i32, word: i32, digitMask: v128, lift: v128, entryMask: v128, halfEntry: v128): void {
  const wordsA = v128.load64_lane(word, v128.load64_zero(word), 1, 4 + sizeof<Extra>())
  const wordsB = v128.load64_lane(word, v128.load64_zero(word, 8 + 2 * sizeof<Extra>()), 1, 12 + 3 * sizeof<Extra>())
  v128.store(at, wordsA, SIGNS)
  v128.store(at, wordsB, SIGNS + 16)
  const uA = f64x2.sub(v128.or(v128.and(wordsA, digitMask), lift), lift)
  const uB = f64x2.sub(v128.or(v128.and(wordsB, digitMask), lift), lift)
  inline.always(startLogarithms(at, uA, uB, entryMask, halfEntry))
}

/** Corrects a quotient from the straight line to the series 2t + ⅔t³. */
function refined(q: v128, half: v128, c1: v128, c3: v128): v128 {
  const h = f64x2.sub(q, half)
  return f64x2.add(q, f64x2.mul(h, f64x2.add(f64x2.mul(c3, f64x2.mul(h, h)), c1)))
}

function unrounded<Extra>(first: i32, count: i32, scale: f64, offset: f64, hasOffset: bool): void {
  const wordBytes = 4 + <i32>sizeof<Extra>()
  const digitMask = pinned(i64x2.splat((<i64>1 << 47) - (<i64>1 << (48 - 8 * wordBytes))))
  const lift = pinnedF64(32)
  const entryMask = pinnedEntryMask()
  const halfEntry = pinnedHalfEntry()
  const lambda = pinnedF64(scale * LOG_UNIT)
  const offsets = pinnedF64(offset)
  const signMask = pinnedF64(-0)
  const half = pinnedF64(0.5)
  const c1 = pinnedF64((2 - LINEAR_1) / LINEAR_1)
  const c3 = pinnedF64(8.0 / 3 / LINEAR_1)
  let word = BITS + (first + 1) * wordBytes - 6
  for (let at = 0; at < 8 * AHEAD; at += 32, word += 4 * wordBytes) {
    inline.always(start<Extra>(at, word, digitMask, lift, entryMask, halfEntry))
  }
  for (let at = 0; at < 8 * count; at += 32, word += 4 * wordBytes) {
    let qA = v128.load(at, QUOTIENTS)
    let qB = v128.load(at, QUOTIENTS + 16)
    if (sizeof<Extra>() === 2) {
      qA = inline.always(refined(qA, half, c1, c3))
      qB = inline.always(refined(qB, half, c1, c3))
    }
    let sizeA = f64x2.mul(f64x2.add(inline.always(entryPair(at, false)), qA), lambda)
    let sizeB = f64x2.mul(f64x2.add(inline.always(entryPair(at, true)), qB), lambda)
    if (hasOffset) {
      sizeA = f64x2.add(sizeA, offsets)
      sizeB = f64x2.add(sizeB, offsets)
    }
    // Loading a word from two bytes before it puts its sign on top.
    v128.store(at, v128.xor(sizeA, v128.and(v128.load(at, SIGNS - 2), signMask)), QUOTIENTS)
    v128.store(at, v128.xor(sizeB, v128.and(v128.load(at, SIGNS + 14), signMask)), QUOTIENTS + 16)
    inline.always(start<Extra>(at + 8 * AHEAD, word, digitMask, lift, entryMask, halfEntry))
  }
}

/** From words of 5 bytes, with no offset. */
export function unroundedReals(first: i32, count: i32, scale: f64): void {
  inline.always(unrounded<u8>(first, count, scale, 0, false))
}

/** Leaves all of a chunk's ±λE in `NOISE`, for values that are not known yet. `count` is a multiple of `BLOCK`. */
export function realsAhead(count: i32, scale: f64): void {
  for (let first = 0; first < count; first += BLOCK) {
    unroundedReals(first, BLOCK, scale)
    memory.copy(NOISE + 8 * first, QUOTIENTS, 8 * BLOCK)
  }
}

/** From words of 5 bytes, or from words of 6 and the refined logarithm. */
export function unroundedIntegers(first: i32, count: i32, isWide: bool, scale: f64, offset: f64): void {
  if (isWide) inline.always(unrounded<u16>(first, count, scale, offset, true))
  else inline.always(unrounded<u8>(first, count, scale, offset, true))
}
