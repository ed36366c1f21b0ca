// The 64-bit rung for one cell, step for step as in assembly/double-rung.ts. It serves single values, the cells that a
// batch hands over, and the JavaScript back end.
import { DOUBLE_1, DOUBLE_3, DOUBLE_5, DOUBLE_7, DOUBLE_9, DOUBLE_11 } from './coefficients.js'

const doubleBits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8))
const POWERS_OF_TWO = /* @__PURE__ */ Float64Array.from({ length: 64 }, (_, k) => Number(1n << BigInt(k)))

/** U from a word's two halves. The sign bit and the last 11 digits are left out. */
export function uniformOf(high: number, low: number): number {
  return (high & 0x7fffffff) * 2 ** -31 + (low >>> 11) * 2 ** -52
}

/** k, where u = m·2^−k with m from √½ to √2. For u = 0 it is some number that decides nothing. */
export function halvingsOf(u: number): number {
  doubleBits.setFloat64(0, u, true)
  return (1023 - ((doubleBits.getInt32(4, true) + (0x3ff00000 - 0x3fe6a09e)) >> 20)) & 63
}

/** s = (m − 1)/(m + 1). */
export function reducedOf(u: number, halvings: number): number {
  const m = u * POWERS_OF_TWO[halvings]
  return (m - 1) / (m + 1)
}

/** k·ln 2 − ln m. */
export function fromReduced(s: number, halvings: number): number {
  const z = s * s
  const zz = z * z
  const series = ((DOUBLE_11 * z + DOUBLE_9) * zz + (DOUBLE_7 * z + DOUBLE_5)) * zz + (DOUBLE_3 * z + DOUBLE_1)
  return halvings * Math.LN2 - s * series
}

/** E = −ln u to within `DOUBLE_LOG_ERROR`, for u from 2⁻⁵² to 1. */
export function negativeLog(u: number): number {
  const halvings = halvingsOf(u)
  return fromReduced(reducedOf(u, halvings), halvings)
}

/** |K| for every U from u to u + spread/λ, or −1 if that is not certain. `noise` is λ·`negativeLog(u)`. */
export function decideSize(noise: number, u: number, offset: number, room: number, spread: number): number {
  const unclamped = noise + offset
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

/** The point of the grid nearest to y = fraction ± λE for every U from u to u + spread/λ, or NaN if that is not certain. */
export function decideSteps(y: number, u: number, step: number, room: number, spread: number): number {
  const steps = y + 1.5 * 2 ** 52 * step - 1.5 * 2 ** 52 * step
  return (room - Math.abs(y - steps)) * u > spread ? steps : Number.NaN
}

/** −1 if the word's top bit is set, and otherwise 1. */
export function signOf(high: number): number {
  return (high >> 31) | 1
}
