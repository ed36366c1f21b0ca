// E = −ln U for a block of cells. Each logarithm divides U by a nearby number v whose own is known, and ln(U/v) is then
// an odd polynomial in t = (U − v)/(U + v). The error bounds are in docs/exactness.md.
import { NEAR_1, NEAR_3, SINGLE_1, SINGLE_3, SINGLE_5 } from './coefficients'
import { pinned, pinnedF32, pinnedF64 } from './lanes'
import { BITS, EXPONENTIALS, LOGS, SIGNS, UNIFORMS } from './layout'

const ROOT_HALF_32: i32 = 0x3f3504f3

/** From 32-bit words, with v the power of two 2^−k that leaves m = U/v from √½ to √2. `UNIFORMS` gets 2³¹·U as f32. */
export function singleLogarithms(first: i32, count: i32): void {
  const digitMask = pinned(i32x4.splat(0x7fffffff))
  // √½·2³¹, so that subtracting it leaves −k in the exponent field.
  const pivot = pinned(i32x4.splat(ROOT_HALF_32 + (31 << 23)))
  const rootHalf = pinned(i32x4.splat(ROOT_HALF_32))
  const mantissaMask = pinned(i32x4.splat(0x007fffff))
  const one = pinnedF32(1)
  const minusLnTwo = pinnedF32(-Math.LN2)
  const c1 = pinnedF32(SINGLE_1)
  const c3 = pinnedF32(SINGLE_3)
  const c5 = pinnedF32(SINGLE_5)
  const words = BITS + 4 * first
  for (let at = 0; at < 4 * count; at += 16) {
    const u = f32x4.convert_i32x4_s(v128.and(v128.load(words + at), digitMask))
    const shifted = i32x4.sub(u, pivot)
    const minusK = f32x4.convert_i32x4_s(i32x4.shr_s(shifted, 23))
    const m = i32x4.add(v128.and(shifted, mantissaMask), rootHalf)
    const t = f32x4.div(f32x4.sub(m, one), f32x4.add(m, one))
    const z = f32x4.mul(t, t)
    const series = f32x4.add(f32x4.mul(f32x4.add(f32x4.mul(c5, z), c3), z), c1)
    v128.store(at, u, UNIFORMS)
    v128.store(at, f32x4.sub(f32x4.mul(minusK, minusLnTwo), f32x4.mul(t, series)), EXPONENTIALS)
  }
}

/**
 * From words of 4 to 8 bytes, of which at most 52 digits are read. v is the middle of the 128th of a binade that U is
 * in, and `LOGS` has −ln v. Below U = 2⁻¹⁶ the result is meaningless. `UNIFORMS` gets U as f64, and `SIGNS` the words.
 */
export function doubleLogarithms(first: i32, count: i32, wordBytes: i32): void {
  // Each lane loads the eight bytes that end with its word, and masks off those of the cell before.
  const digitMask = pinned(i64x2.splat((<i64>-1 << (64 - 8 * wordBytes) << 1) >>> 12))
  const entryMask = pinned(i64x2.splat(<i64>-1 << 45))
  const halfEntry = pinned(i64x2.splat(<i64>1 << 44))
  const one = pinnedF64(1)
  let word = BITS + (first + 1) * wordBytes - 8
  for (let at = 0; at < 8 * count; at += 16, word += 2 * wordBytes) {
    const words = v128.load64_lane(word + wordBytes, v128.load64_zero(word), 1)
    const u = f64x2.sub(v128.or(v128.and(i64x2.shr_u(words, 11), digitMask), one), one)
    const v = v128.or(v128.and(u, entryMask), halfEntry)
    v128.store(at, words, SIGNS)
    v128.store(at, u, UNIFORMS)
    v128.store(at, f64x2.div(f64x2.sub(u, v), f64x2.add(u, v)), EXPONENTIALS)
  }

  const c1 = pinnedF64(NEAR_1)
  const c3 = pinnedF64(NEAR_3)
  for (let at = 0; at < 8 * count; at += 16) {
    // An entry's number is the last four bits of U's exponent and the first seven of its mantissa.
    const firstEntry = v128.load64_zero((load<u32>(at, UNIFORMS + 4) >> 10) & 0x3ff8, LOGS)
    const known = v128.load64_lane((load<u32>(at, UNIFORMS + 12) >> 10) & 0x3ff8, firstEntry, 1, LOGS)
    const t = v128.load(at, EXPONENTIALS)
    v128.store(at, f64x2.sub(known, f64x2.mul(t, f64x2.add(f64x2.mul(c3, f64x2.mul(t, t)), c1))), EXPONENTIALS)
  }
}
