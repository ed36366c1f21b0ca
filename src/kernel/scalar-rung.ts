// The 64-bit rung for one cell, step for step as in assembly/double-rung.ts. It serves single values, the cells that a
// batch hands over, and the JavaScript back end.
import { DOUBLE_1, DOUBLE_3, DOUBLE_5, DOUBLE_7, DOUBLE_9, DOUBLE_11 } from './coefficients.js'

const doubleBits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8))
const POWERS_OF_TWO = /* @__PURE__ */ Float64Array.from({ length: 64 }, (_, k) => Number(1n << BigInt(k)))

/** U from a word's two halves. The sign bit and the last 11 digits are left out. */
export function uniformOf(high: number, low: number): number {
  return (high & 0x7fffffff) * 2 ** -31 + (low >>> 11) * 2 ** -52
}

/** −ln u to within `DOUBLE_LOG_ERROR`, for u from 2⁻⁵² to 1. At 0 it gives a finite number that decides nothing. */
export function negativeLog(u: number): number {
  doubleBits.setFloat64(0, u, true)
  const k = (1023 - ((doubleBits.getInt32(4, true) + (0x3ff00000 - 0x3fe6a09e)) >> 20)) & 63
  const m = u * POWERS_OF_TWO[k]
  const s = (m - 1) / (m + 1)
  const z = s * s
  const zz = z * z
  const series = ((DOUBLE_11 * z + DOUBLE_9) * zz + (DOUBLE_7 * z + DOUBLE_5)) * zz + (DOUBLE_3 * z + DOUBLE_1)
  return k * Math.LN2 - s * series
}

/** |K| for every U from u to u + spread/λ, or −1 if that is not certain. */
export function decideSize(u: number, scale: number, offset: number, room: number, spread: number): number {
  const unclamped = negativeLog(u) * scale + offset
  // max(y, 0), with no branch to mispredict.
  const y = (unclamped + Math.abs(unclamped)) * 0.5
  const size = y + 1.5 * 2 ** 52 - 1.5 * 2 ** 52
  return (room - Math.abs(y - size)) * u > spread ? size : -1
}

/** The point of the grid nearest to x. */
export function nearestOnGrid(x: number, step: number): number {
  const size = Math.abs(x)
  if (size < 2 ** 51 * step) return x + 1.5 * 2 ** 52 * step - 1.5 * 2 ** 52 * step
  const lift = size < 2 ** 52 * step ? Math.sign(x) * 2 ** 52 * step : 0
  return x + lift - lift
}

/** The point of the grid nearest to fraction ± λE for every U from u to u + spread/λ, or NaN if that is not certain. */
export function decideSteps(
  fraction: number,
  u: number,
  signedScale: number,
  step: number,
  room: number,
  spread: number,
): number {
  const y = fraction + negativeLog(u) * signedScale
  const steps = y + 1.5 * 2 ** 52 * step - 1.5 * 2 ** 52 * step
  return (room - Math.abs(y - steps)) * u > spread ? steps : Number.NaN
}

/** −1 if the word's top bit is set, and otherwise 1. */
export function signOf(high: number): number {
  return (high >> 31) | 1
}
