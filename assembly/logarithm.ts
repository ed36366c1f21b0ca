// E = −ln U for a block of cells. U = m·2^−k with m from √½ to √2, so E = k·ln 2 − ln m, and ln m is an odd polynomial in
// s = (m − 1)/(m + 1). The error bounds are in docs/exactness.md.
import {
  DOUBLE_1, DOUBLE_3, DOUBLE_5, DOUBLE_7, DOUBLE_9, DOUBLE_11, SINGLE_1, SINGLE_3, SINGLE_5,
} from './coefficients'
import { pinned, pinnedF32, pinnedF64 } from './lanes'
import { BITS, EXPONENTIALS, SIGNS, UNIFORMS } from './layout'

const ROOT_HALF_32: i32 = 0x3f3504f3
const ROOT_HALF_64: i64 = 0x3fe6a09e00000000
const ONE_64: i64 = 0x3ff0000000000000
const TWO_TO_52: f64 = 4503599627370496

/** From 32-bit words. `UNIFORMS` gets 2³¹·U as f32. */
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
    const s = f32x4.div(f32x4.sub(m, one), f32x4.add(m, one))
    const z = f32x4.mul(s, s)
    const series = f32x4.add(f32x4.mul(f32x4.add(f32x4.mul(c5, z), c3), z), c1)
    v128.store(at, u, UNIFORMS)
    v128.store(at, f32x4.sub(f32x4.mul(minusK, minusLnTwo), f32x4.mul(s, series)), EXPONENTIALS)
  }
}

/** From words of 4 to 8 bytes, of which at most 52 digits are read. `UNIFORMS` gets U as f64, and `SIGNS` the words. */
export function doubleLogarithms(first: i32, count: i32, wordBytes: i32): void {
  reduce(first, count, wordBytes)
  const c1 = pinnedF64(DOUBLE_1)
  const c3 = pinnedF64(DOUBLE_3)
  const c5 = pinnedF64(DOUBLE_5)
  const c7 = pinnedF64(DOUBLE_7)
  const c9 = pinnedF64(DOUBLE_9)
  const c11 = pinnedF64(DOUBLE_11)
  const pivot = pinned(i64x2.splat(ONE_64 - ROOT_HALF_64))
  const twoTo52 = pinnedF64(TWO_TO_52)
  const exponentBias = pinnedF64(TWO_TO_52 + 1023)
  const lnTwo = pinnedF64(Math.LN2)
  for (let at = 0; at < 8 * count; at += 16) {
    // An integer set into the mantissa of 2⁵² reads as 2⁵² plus itself.
    const exponent = i64x2.shr_u(i64x2.add(v128.load(at, UNIFORMS), pivot), 52)
    const k = f64x2.sub(exponentBias, v128.or(exponent, twoTo52))
    const s = v128.load(at, EXPONENTIALS)
    const z = f64x2.mul(s, s)
    const zz = f64x2.mul(z, z)
    const low = f64x2.add(f64x2.mul(c3, z), c1)
    const middle = f64x2.add(f64x2.mul(c7, z), c5)
    const high = f64x2.add(f64x2.mul(c11, z), c9)
    const series = f64x2.add(f64x2.mul(f64x2.add(f64x2.mul(high, zz), middle), zz), low)
    v128.store(at, f64x2.sub(f64x2.mul(k, lnTwo), f64x2.mul(s, series)), EXPONENTIALS)
  }
}

/** Leaves s in `EXPONENTIALS`. */
function reduce(first: i32, count: i32, wordBytes: i32): void {
  // Each lane loads the eight bytes that end with its word, and masks off those of the cell before.
  const digitMask = pinned(i64x2.splat((<i64>-1 << (64 - 8 * wordBytes) << 1) >>> 12))
  const rootHalf = pinned(i64x2.splat(ROOT_HALF_64))
  const mantissaMask = pinned(i64x2.splat(0x000fffffffffffff))
  const one = pinnedF64(1)
  let word = BITS + (first + 1) * wordBytes - 8
  for (let at = 0; at < 8 * count; at += 16) {
    const words = v128.load64_lane(word + wordBytes, v128.load64_zero(word), 1)
    word += 2 * wordBytes
    const u = f64x2.sub(v128.or(v128.and(i64x2.shr_u(words, 11), digitMask), one), one)
    const m = i64x2.add(v128.and(i64x2.sub(u, rootHalf), mantissaMask), rootHalf)
    v128.store(at, words, SIGNS)
    v128.store(at, u, UNIFORMS)
    v128.store(at, f64x2.div(f64x2.sub(m, one), f64x2.add(m, one)), EXPONENTIALS)
  }
}
