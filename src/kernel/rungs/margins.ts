// How wrong the rungs can be. docs/exactness.md derives each bound, and `npm run verify` measures it.
import { multiply, powerOfTwo, toDouble, toDyadic } from '../../exact/dyadic.js'
import { gridExponent, offsetBounds } from '../../exact/specification.js'

/** The f64 logarithm for one cell is within this of E, and so is a batch's once it is refined. */
export const DOUBLE_LOG_ERROR: number = 2 ** -46
/** A batch's f64 logarithm is within this of E before it is refined. */
export const LINEAR_LOG_ERROR: number = 2e-11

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

export function doubleRoom(scale: number, step: number, logError: number = DOUBLE_LOG_ERROR): number {
  // One product and one sum round, each below 37λ + step. The last term also covers the offset and the test itself.
  return step / 2 - (scale * (logError + 80 * 2 ** -53) + step * 2 ** -48)
}

/** The offset takes longer than a small release does, and releases tend to repeat their scale. */
let lastMargins: DoubleMargins | undefined

export function discreteMargins(scale: number): DoubleMargins {
  if (lastMargins?.scale === scale) return lastMargins
  const precision = 112
  const c = multiply(toDyadic(scale), { mantissa: offsetBounds(scale, precision).lower, exponent: -precision })
  lastMargins = { scale, step: 1, offset: toDouble(c) - 0.5, room: doubleRoom(scale, 1) }
  return lastMargins
}

export function continuousMargins(scale: number): DoubleMargins {
  const step = powerOfTwo(gridExponent(scale))
  return { scale, step, offset: 0, room: doubleRoom(scale, step) }
}

/** λ times the width of the interval that a word of this many bytes leaves U in. */
export function spreadOf(scale: number, wordBytes: number): number {
  return scale * powerOfTwo(-Math.min(8 * wordBytes - 1, 52))
}

/**
 * The same for a batch, whose test has v, up to a 1024th more, in place of u. It is widened so that no U under 2⁻¹⁶, where the
 * table of logarithms ends, can be decided.
 */
export function batchSpreadOf({ scale, step }: DoubleMargins, wordBytes: number): number {
  return Math.max(spreadOf(scale, wordBytes) * (1 + 2 ** -9), step * 2 ** -17)
}

/** The same for the 32-bit rung, from the middle of the interval. It also covers the arithmetic and the f32 test. */
export function fixedSpreadOf(scale: number, halfWidth: number): number {
  return Math.max((scale * (halfWidth + LINEAR_LOG_ERROR) + 2 ** -27) * (1 + 2 ** -21), 2 ** -17)
}
