// The 32-bit rung: discrete noise as a fixed-point number, so that four cells at a time can be rounded and tested.
import { handOver, pinned, pinnedF32, pinnedF64 } from './lanes'
import { AHEAD, BITS, NOISE, QUOTIENTS } from './layout'
import { entryPair, LOG_UNIT, pinnedEntryMask, pinnedHalfEntry, startLogarithms } from './logarithm'

const TWO_TO_21: f64 = 2097152
const TWO_TO_63: f64 = TWO_TO_21 * TWO_TO_21 * TWO_TO_21
/** In 2 + y·`ONE`, the mantissa is y with 28 bits of fraction, and the 8 bits above it are zero. */
const ONE: f64 = 1.0 / 8388608

/** As the lower half of a double from 2²¹, a word's digits count units of 2⁻³¹. */
function start(at: i32, digits: v128, lift: v128, drop: v128, entryMask: v128, halfEntry: v128): void {
  const uA = f64x2.sub(i32x4.shuffle(digits, lift, 0, 4, 1, 5), drop)
  const uB = f64x2.sub(i32x4.shuffle(digits, lift, 2, 6, 3, 7), drop)
  inline.always(startLogarithms(at, uA, uB, entryMask, halfEntry))
}

/**
 * Writes each cell's noise as i32, and gives the number of undecided cells.
 *
 * y = λE + c is worked out at the middle of U's interval, `halfWidth` from either end. |K| is ⌊y⌋ if y's distance from the
 * nearest integer, times the least U, is over `spread`.
 */
export function fixedRung(count: i32, scale: f64, offset: f64, halfWidth: f64, spread: f64): i32 {
  const digitMask = pinned(i32x4.splat(0x7fffffff))
  const lift = pinned(i32x4.splat((1023 + 21) << 20))
  const drop = pinnedF64(TWO_TO_21 - halfWidth)
  const entryMask = pinnedEntryMask()
  const halfEntry = pinnedHalfEntry()
  const lambda = pinnedF64(scale * LOG_UNIT * ONE)
  const offsets = pinnedF64(2 + (offset + 0.5) * ONE)
  // Distances are in units of 2⁻³², and digits of 2⁻³¹.
  const spreads = pinnedF32(spread * TWO_TO_63)
  for (let at = 0; at < 8 * AHEAD; at += 32) {
    inline.always(start(at, v128.and(v128.load(at >> 1, BITS), digitMask), lift, drop, entryMask, halfEntry))
  }
  let listed = 0
  for (let word = 0; word < 4 * count; word += 16) {
    // The four cells `AHEAD` take the place of these.
    const at = (2 * word) & (8 * AHEAD - 1)
    const eA = f64x2.add(inline.always(entryPair(at, false)), v128.load(at, QUOTIENTS))
    const eB = f64x2.add(inline.always(entryPair(at, true)), v128.load(at, QUOTIENTS + 16))
    inline.always(start(at, v128.and(v128.load(word, BITS + 4 * AHEAD), digitMask), lift, drop, entryMask, halfEntry))
    const yA = f64x2.add(f64x2.mul(eA, lambda), offsets)
    const yB = f64x2.add(f64x2.mul(eB, lambda), offsets)
    const sizes = i32x4.shuffle(i64x2.shr_u(yA, 28), i64x2.shr_u(yB, 28), 0, 2, 4, 6)
    // Read as signed, a fraction is the way to the nearest integer. Exactly ½ stays negative, and so is handed over.
    const distances = f32x4.convert_i32x4_s(i32x4.abs(i32x4.shl(i32x4.shuffle(yA, yB, 0, 2, 4, 6), 4)))
    const words = v128.load(word, BITS)
    const tested = f32x4.mul(distances, f32x4.convert_i32x4_s(v128.and(words, digitMask)))
    const signs = i32x4.shr_s(words, 31)
    v128.store(word, i32x4.sub(v128.xor(sizes, signs), signs), NOISE)
    const undecided = i32x4.bitmask(f32x4.le(tested, spreads))
    if (undecided) listed = inline.always(handOver(listed, word >> 2, undecided))
  }
  return listed
}
