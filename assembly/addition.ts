// Adds a chunk's discrete noise to its values, in place. `noiseBytes` says whether the noise is i16, i32 or f64.
import { pinned } from './lanes'
import { NOISE, SHORT_NOISE } from './layout'

/** Four cells' noise as i32. */
function noiseOf<Noise>(cell: i32, offset: i32): v128 {
  return sizeof<Noise>() === 2 ? v128.load16x4_s(2 * cell + 2 * offset, SHORT_NOISE) : v128.load(4 * cell + 4 * offset, NOISE)
}

function saturatingAdd(x: v128, noise: v128): v128 {
  const sum = i32x4.add(x, noise)
  // A sum has wrapped if its sign differs from both of its terms'. The end that it passed has the other sign.
  const wrapped = i32x4.shr_s(v128.and(v128.xor(sum, x), v128.xor(sum, noise)), 31)
  return v128.bitselect(v128.xor(i32x4.shr_s(sum, 31), i32x4.shl(wrapped, 31)), sum, wrapped)
}

function toInt32<Noise>(values: i32, count: i32): void {
  const quarterRange = pinned(i32x4.splat(1 << 30))
  for (let cell = 0; cell < count; cell += 8, values += 32) {
    const low = v128.load(values)
    const high = v128.load(values, 16)
    const lowNoise = inline.always(noiseOf<Noise>(cell, 0))
    const highNoise = inline.always(noiseOf<Noise>(cell, 4))
    // The noise is under 2³⁰ in size, so a value that is too cannot overflow.
    if (i32x4.bitmask(v128.or(i32x4.add(low, quarterRange), i32x4.add(high, quarterRange)))) {
      v128.store(values, inline.always(saturatingAdd(low, lowNoise)))
      v128.store(values, inline.always(saturatingAdd(high, highNoise)), 16)
    } else {
      v128.store(values, i32x4.add(low, lowNoise))
      v128.store(values, i32x4.add(high, highNoise), 16)
    }
  }
}

export function addToInt32(values: i32, count: i32, noiseBytes: i32): void {
  if (noiseBytes === 2) toInt32<i16>(values, count)
  else toInt32<i32>(values, count)
}

function toFloat64<Noise>(values: i32, count: i32): void {
  for (let cell = 0; cell < count; cell += 4, values += 32) {
    const noise = inline.always(noiseOf<Noise>(cell, 0))
    v128.store(values, f64x2.add(v128.load(values), f64x2.convert_low_i32x4_s(noise)))
    v128.store(values, f64x2.add(v128.load(values, 16), f64x2.convert_low_i32x4_s(i64x2.shuffle(noise, noise, 1, 1))), 16)
  }
}

/** The noise is never −0, so neither is the sum. */
export function addToFloat64(values: i32, count: i32, noiseBytes: i32): void {
  if (noiseBytes === 2) toFloat64<i16>(values, count)
  else if (noiseBytes === 4) toFloat64<i32>(values, count)
  else for (let at = 0; at < 8 * count; at += 16) v128.store(values + at, f64x2.add(v128.load(values + at), v128.load(at, NOISE)))
}

/** The result is signed, whether or not the values are. */
export function addToInt64(values: i32, count: i32, noiseBytes: i32, isUnsigned: bool): void {
  const quarterRange = pinned(i64x2.splat(1 << 62))
  for (let cell = 0; cell < count; cell += 2, values += 16) {
    const x = v128.load(values)
    const noise = noiseBytes === 2
      ? i64x2.extend_low_i32x4_s(inline.always(noiseOf<i16>(cell, 0)))
      : noiseBytes === 4 ? v128.load32x2_s(4 * cell, NOISE) : inline.always(wideNoise(cell))
    // A value from 0 to 2⁶² cannot overflow.
    if (!i64x2.bitmask(v128.or(i64x2.add(x, quarterRange), x))) {
      v128.store(values, i64x2.add(x, noise))
      continue
    }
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
