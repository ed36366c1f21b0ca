// Adds a chunk's discrete noise to its values, in place. `noiseBytes` says whether the noise is i16, i32 or f64.
import { pinned } from './lanes'
import { NOISE, SHORT_NOISE } from './layout'

function saturatingAdd(x: v128, noise: v128): v128 {
  const sum = i32x4.add(x, noise)
  // A sum has wrapped if its sign differs from both of its terms'. The end that it passed has the other sign.
  const wrapped = i32x4.shr_s(v128.and(v128.xor(sum, x), v128.xor(sum, noise)), 31)
  return v128.bitselect(v128.xor(i32x4.shr_s(sum, 31), i32x4.shl(wrapped, 31)), sum, wrapped)
}

/** Unrolled to sixteen cells, since the loop's own steps would otherwise take half of the time. */
function toInt32<Noise>(values: i32, count: i32): void {
  const isShort = sizeof<Noise>() === 2
  const quarterRange = pinned(i32x4.splat(1 << 30))
  let noise = isShort ? SHORT_NOISE : NOISE
  for (const end = values + 4 * count; values < end; values += 64, noise += 16 * <i32>sizeof<Noise>()) {
    const a = v128.load(values)
    const b = v128.load(values, 16)
    const c = v128.load(values, 32)
    const d = v128.load(values, 48)
    // The noise is under 2³⁰ in size, so the sum cannot overflow if the value is under 2³⁰ as well.
    const firstHalf = v128.or(i32x4.add(a, quarterRange), i32x4.add(b, quarterRange))
    if (!i32x4.bitmask(v128.or(firstHalf, v128.or(i32x4.add(c, quarterRange), i32x4.add(d, quarterRange))))) {
      v128.store(values, i32x4.add(a, isShort ? v128.load16x4_s(noise) : v128.load(noise)))
      v128.store(values, i32x4.add(b, isShort ? v128.load16x4_s(noise, 8) : v128.load(noise, 16)), 16)
      v128.store(values, i32x4.add(c, isShort ? v128.load16x4_s(noise, 16) : v128.load(noise, 32)), 32)
      v128.store(values, i32x4.add(d, isShort ? v128.load16x4_s(noise, 24) : v128.load(noise, 48)), 48)
      continue
    }
    for (let at = 0; at < 64; at += 16) {
      const four = isShort ? v128.load16x4_s(noise + (at >> 1)) : v128.load(noise + at)
      v128.store(values + at, inline.always(saturatingAdd(v128.load(values + at), four)))
    }
  }
}

export function addToInt32(values: i32, count: i32, noiseBytes: i32): void {
  if (noiseBytes === 2) toInt32<i16>(values, count)
  else toInt32<i32>(values, count)
}

function plusLowPair(x: v128, noise: v128): v128 {
  return f64x2.add(x, f64x2.convert_low_i32x4_s(noise))
}

function toFloat64<Noise>(values: i32, count: i32): void {
  const isShort = sizeof<Noise>() === 2
  let noise = isShort ? SHORT_NOISE : NOISE
  for (const end = values + 8 * count; values < end; values += 64, noise += 8 * <i32>sizeof<Noise>()) {
    v128.store(values, plusLowPair(v128.load(values), isShort ? v128.load16x4_s(noise) : v128.load(noise)))
    v128.store(values, plusLowPair(v128.load(values, 16), isShort ? v128.load16x4_s(noise, 4) : v128.load(noise, 8)), 16)
    v128.store(values, plusLowPair(v128.load(values, 32), isShort ? v128.load16x4_s(noise, 8) : v128.load(noise, 16)), 32)
    v128.store(values, plusLowPair(v128.load(values, 48), isShort ? v128.load16x4_s(noise, 12) : v128.load(noise, 24)), 48)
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
      ? i64x2.extend_low_i32x4_s(v128.load16x4_s(2 * cell, SHORT_NOISE))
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
