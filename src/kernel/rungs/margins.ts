// How wrong the polynomial rungs can be. docs/exactness.md derives each bound, and `npm run verify` measures it.
import { multiply, powerOfTwo, toDouble, toDyadic } from '../../exact/dyadic.js'
import { gridExponent, offsetBounds } from '../../exact/specification.js'

/** The f32 logarithm of a 31-digit U is within this, times 1 + E, of E = −ln U. */
export const SINGLE_LOG_ERROR: number = 1.25 * 2 ** -23
/** Either f64 logarithm of a 52-digit U is within this of E. */
export const DOUBLE_LOG_ERROR: number = 2 ** -46

/** What the 64-bit rung needs to know about a law. */
export interface DoubleMargins {
  readonly scale: number
  /** The distance between results: 1 for integers, g for reals. */
  readonly step: number
  /** c − ½ for integers, so that rounding to nearest gives ⌊λE + c⌋. */
  readonly offset: number
  /** Half a step, less the most that the arithmetic can be wrong by. */
  readonly room: number
}

/** What the 32-bit rung needs. Its arithmetic can be wrong by ½ − room + drift·y, where y is the size of the noise. */
export interface SingleMargins {
  readonly scale: number
  readonly offset: number
  readonly room: number
  readonly drift: number
}

function doubleRoom(scale: number, step: number): number {
  // One product and one sum round, each below 37λ + step. The last term also covers the offset and the test itself.
  return step / 2 - (scale * (DOUBLE_LOG_ERROR + 80 * 2 ** -53) + step * 2 ** -48)
}

export function discreteMargins(scale: number): DoubleMargins {
  const precision = 112
  const c = multiply(toDyadic(scale), { mantissa: offsetBounds(scale, precision).lower, exponent: -precision })
  return { scale, step: 1, offset: toDouble(c) - 0.5, room: doubleRoom(scale, 1) }
}

export function continuousMargins(scale: number): DoubleMargins {
  const step = powerOfTwo(gridExponent(scale))
  return { scale, step, offset: 0, room: doubleRoom(scale, step) }
}

export function singleMargins({ scale, offset }: DoubleMargins): SingleMargins {
  // The logarithm's error is multiplied by λ, and λE ≤ y + ½. Then λ, one product and one sum round to f32.
  const drift = 1.01 * (SINGLE_LOG_ERROR + 3 * 2 ** -24)
  return { scale, offset, drift, room: 0.5 - (1.01 * scale * SINGLE_LOG_ERROR + 2 ** -20) }
}

/** λ times the width of the interval that a word of this many bytes leaves U in. */
export function spreadOf(scale: number, wordBytes: number): number {
  return scale * powerOfTwo(-Math.min(8 * wordBytes - 1, 52))
}

/** The same for a batch, widened so that no U under 2⁻¹⁶, where the table of logarithms ends, can be decided. */
export function batchSpreadOf({ scale, step }: DoubleMargins, wordBytes: number): number {
  return Math.max(spreadOf(scale, wordBytes), step * 2 ** -17)
}

/** The same for the 32-bit rung, which holds 2³¹·U. It is λ times a power of two, so it rounds to f32 as λ does. */
export function singleSpreadOf(scale: number, drawnBytes: number): number {
  return spreadOf(scale, drawnBytes) * 2 ** 31
}
