// Adds a chunk's discrete noise to its values, in place. Wide noise is f64, and the rest i32.
import { pinned } from './lanes'
import { NOISE } from './layout'

export function saturatingAdd(x: v128, noise: v128): v128 {
  const sum = i32x4.add(x, noise)
  // A sum has wrapped if its sign differs from both of its terms'. The end that it passed has the other sign.
  const wrapped = i32x4.shr_s(v128.and(v128.xor(sum, x), v128.xor(sum, noise)), 31)
  return v128.bitselect(v128.xor(i32x4.shr_s(sum, 31), i32x4.shl(wrapped, 31)), sum, wrapped)
}

export function addToInt32(values: i32, count: i32): void {
  for (let at = 0; at < 4 * count; at += 16) {
    v128.store(values + at, inline.always(saturatingAdd(v128.load(values + at), v128.load(at, NOISE))))
  }
}

/** The noise is never −0, so neither is the sum. */
export function addToFloat64(values: i32, count: i32, isWide: bool): void {
  if (isWide) {
    for (let at = 0; at < 8 * count; at += 16) v128.store(values + at, f64x2.add(v128.load(values + at), v128.load(at, NOISE)))
    return
  }
  for (let at = 0; at < 4 * count; at += 16, values += 32) {
    v128.store(values, f64x2.add(v128.load(values), f64x2.convert_low_i32x4_s(v128.load64_zero(at, NOISE))))
    v128.store(values, f64x2.add(v128.load(values, 16), f64x2.convert_low_i32x4_s(v128.load64_zero(at, NOISE + 8))), 16)
  }
}

/** The result is signed, whether or not the values are. */
export function addToInt64(values: i32, count: i32, isWide: bool, isUnsigned: bool): void {
  const quarterRange = pinned(i64x2.splat(1 << 62))
  for (let cell = 0; cell < count; cell += 2, values += 16) {
    const x = v128.load(values)
    // A value from 0 to 2⁶² cannot overflow.
    if (!isWide && !i64x2.bitmask(v128.or(i64x2.add(x, quarterRange), x))) {
      v128.store(values, i64x2.add(x, v128.load32x2_s(4 * cell, NOISE)))
      continue
    }
    const noise = isWide ? inline.always(wideNoise(cell)) : v128.load32x2_s(4 * cell, NOISE)
    const sum = i64x2.add(x, noise)
    const negative = i64x2.shr_s(x, 63)
    const largest = i64x2.shr_u(i64x2.eq(x, x), 1)
    // An unsigned value of 2⁶³ or more stays above the range, unless negative noise clears its top bit.
    const wrapped = v128.and(v128.xor(sum, x), v128.xor(sum, noise))
    const isOut = isUnsigned ? v128.bitselect(v128.not(wrapped), wrapped, negative) : wrapped
    v128.store(values, v128.bitselect(isUnsigned ? largest : v128.xor(negative, largest), sum, i64x2.shr_s(isOut, 63)))
  }
}

function wideNoise(cell: i32): v128 {
  return i64x2(<i64>load<f64>(8 * cell, NOISE), <i64>load<f64>(8 * cell, NOISE + 8))
}
