// Adds a chunk's discrete noise to its values, in place. Wide noise is f64, and the rest i32.
import { pinned } from './lanes'
import { NOISE } from './layout'

export function addToInt32(values: i32, count: i32): void {
  const largest = pinned(i32x4.splat(i32.MAX_VALUE))
  for (let at = 0; at < 4 * count; at += 16) {
    const x = v128.load(values + at)
    const noise = v128.load(at, NOISE)
    const sum = i32x4.add(x, noise)
    // A sum has wrapped if its sign differs from both of its terms'.
    const wrapped = i32x4.shr_s(v128.and(v128.xor(sum, x), v128.xor(sum, noise)), 31)
    v128.store(values + at, v128.bitselect(v128.xor(i32x4.shr_s(x, 31), largest), sum, wrapped))
  }
}

/** The noise is never −0, so neither is the sum. */
export function addToFloat64(values: i32, count: i32, isWide: bool): void {
  for (let cell = 0; cell < count; cell += 2) {
    const noise = isWide ? v128.load(8 * cell, NOISE) : f64x2.convert_low_i32x4_s(v128.load64_zero(4 * cell, NOISE))
    v128.store(values + 8 * cell, f64x2.add(v128.load(values + 8 * cell), noise))
  }
}

/** The result is signed, whether or not the values are. */
export function addToInt64(values: i32, count: i32, isWide: bool, isUnsigned: bool): void {
  for (let cell = 0; cell < count; cell++) {
    const x = load<i64>(values + 8 * cell)
    const noise = isWide ? <i64>load<f64>(8 * cell, NOISE) : <i64>load<i32>(4 * cell, NOISE)
    let sum = x + noise
    if ((x ^ (x << 1)) < 0 || (isUnsigned && x < 0)) {
      // Only a value beyond ±2⁶² is near an end, since the noise here is under 2⁵³.
      if (isUnsigned && x < 0) sum = sum < 0 || noise > 0 ? i64.MAX_VALUE : sum
      else if (((sum ^ x) & (sum ^ noise)) < 0) sum = x < 0 ? i64.MIN_VALUE : i64.MAX_VALUE
    }
    store<i64>(values + 8 * cell, sum)
  }
}
