// E = −ln u in f64. v is the middle of the 512th of a binade that u is in. With t = (u − v)/(u + v), ln(u/v) is nearly a
// straight line in t, and so in q = v/(u + v) = (1 − t)/2. In the right unit, E is then q plus a table's entry for v.
//
// A rung divides `AHEAD` cells before it needs the quotients, so that the processor always has work that need not wait.
// The error bounds are in docs/exactness.md.
import { pinned } from './lanes'
import { CENTRES, LOGS, QUOTIENTS } from './layout'

// From scripts/coefficients.ts: ln((1 + t)/(1 − t)) ≈ LINEAR_1 · t.
// For |t| ≤ 0.0004900, wrong by under 1.98e-11 in exact arithmetic.
export const LINEAR_1: f64 = 2.00000012005
export const LOG_UNIT: f64 = 2 * LINEAR_1

export function pinnedEntryMask(): v128 {
  return pinned(i64x2.splat(<i64>-1 << 43))
}

/** Bit 61 is set in every u but zero. Without it, a word of zeros would give a denormal v, which is slow. */
export function pinnedHalfEntry(): v128 {
  return pinned(i64x2.splat((<i64>1 << 61) | (<i64>1 << 42)))
}

/** Puts v and q of four cells at byte `at` of `CENTRES` and `QUOTIENTS`. */
export function startLogarithms(at: i32, uA: v128, uB: v128, entryMask: v128, halfEntry: v128): void {
  const vA = v128.or(v128.and(uA, entryMask), halfEntry)
  const vB = v128.or(v128.and(uB, entryMask), halfEntry)
  v128.store(at, vA, CENTRES)
  v128.store(at, vB, CENTRES + 16)
  v128.store(at, f64x2.div(vA, f64x2.add(uA, vA)), QUOTIENTS)
  v128.store(at, f64x2.div(vB, f64x2.add(uB, vB)), QUOTIENTS + 16)
}

/**
 * The entries of the first or the second pair of those four. Below u = 2⁻¹⁶ they are meaningless.
 *
 * Bytes 5 and 6 of v hold the last four bits of its exponent, the first nine of its mantissa, and then 100. That is 4 more
 * than the offset of its entry.
 */
export function entryPair(at: i32, isSecond: bool): v128 {
  const first = isSecond ? load<u16>(at, CENTRES + 21) : load<u16>(at, CENTRES + 5)
  const second = isSecond ? load<u16>(at, CENTRES + 29) : load<u16>(at, CENTRES + 13)
  return v128.load64_lane(second, v128.load64_zero(first, LOGS - 4), 1, LOGS - 4)
}
