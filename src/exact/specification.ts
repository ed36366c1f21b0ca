// The definition of the noise. Every faster rung either gives these same answers or hands the cell over.
//
// A cell owns an endless string of fair bits: a sign s, then the binary digits of U in (0, 1). With E = −ln U,
//   the discrete law adds      s·⌊λE + c⌋,           where c = λ·ln(2/(1 + q)) and q = e^(−1/λ);
//   the continuous law gives   g·round((x + sλE)/g),  where g is the power of two with 2²⁴ ≤ λ/g < 2²⁵.
// Both are monotone in U, so a prefix of the string settles the result once both ends of its interval agree.
import { entropyFailure } from '../base/entropy.js'
import { type Bounds, lnBounds, negativeExpBounds } from './bounds.js'
import { add, bitLength, type Dyadic, exponentOf, floor, multiply, toDyadic } from './dyadic.js'

/** The start of a cell's string. It puts U between `digits` and `digits + 1`, over 2^length. */
export interface Prefix {
  readonly isNegative: boolean
  readonly digits: bigint
  readonly length: number
}

/** Gives the result that every string with this prefix has, or undefined if it cannot show that there is just one. */
export type Decision<Result> = (prefix: Prefix) => Result | undefined

/** log₂ g. */
export function gridExponent(scale: number): number {
  return exponentOf(scale) - 24
}

/** Bounds E over the prefix's interval. E has no upper bound while every digit is zero. */
function exponentialBounds({ digits, length }: Prefix, precision: number): Bounds {
  return {
    lower: -lnBounds({ mantissa: digits + 1n, exponent: -length }, precision).upper,
    upper: -lnBounds({ mantissa: digits, exponent: -length }, precision).lower,
  }
}

/** Bounds c/λ = −ln((1 + q)/2). */
export function offsetBounds(scale: number, precision: number): Bounds {
  const q = negativeExpBounds(toDyadic(1), toDyadic(scale), precision)
  const one = 1n << BigInt(precision)
  return {
    lower: -lnBounds({ mantissa: one + q.upper, exponent: -precision - 1 }, precision).upper,
    upper: -lnBounds({ mantissa: one + q.lower, exponent: -precision - 1 }, precision).lower,
  }
}

/** Enough that rounding is small beside the width of the prefix's interval. It affects speed, never the result. */
function precisionFor(prefix: Prefix): number {
  return 32 * Math.ceil(bitLength(prefix.digits) / 32) + 32
}

/** Decides the discrete noise K. */
export function discreteDecision(scale: number): Decision<bigint> {
  const lambda = toDyadic(scale)
  const offsets: Bounds[] = []
  return (prefix) => {
    if (prefix.digits === 0n) return undefined
    const precision = precisionFor(prefix)
    const e = exponentialBounds(prefix, precision)
    offsets[precision] ??= offsetBounds(scale, precision)
    const least = floor(multiply(lambda, { mantissa: e.lower + offsets[precision].lower, exponent: -precision }))
    const most = floor(multiply(lambda, { mantissa: e.upper + offsets[precision].upper, exponent: -precision }))
    if (least !== most) return undefined
    return prefix.isNegative ? -least : least
  }
}

/** Decides the continuous release of x, exactly. */
export function continuousDecision(scale: number, x: Dyadic): Decision<Dyadic> {
  const grid = gridExponent(scale)
  const xAndHalfStep = add(x, { mantissa: 1n, exponent: grid - 1 })
  return (prefix) => {
    if (prefix.digits === 0n) return undefined
    const precision = precisionFor(prefix)
    const e = exponentialBounds(prefix, precision)
    const signedScale = toDyadic(prefix.isNegative ? -scale : scale)
    const stepsAt = (mantissa: bigint): bigint => {
      const sum = add(xAndHalfStep, multiply(signedScale, { mantissa, exponent: -precision }))
      return floor({ mantissa: sum.mantissa, exponent: sum.exponent - grid })
    }
    const steps = stepsAt(e.lower)
    return steps === stepsAt(e.upper) ? { mantissa: steps, exponent: grid } : undefined
  }
}

/** Fair bits reach either limit with a probability below 2⁻¹⁰⁰⁰, so past them the source is taken to be broken. */
const MOST_DIGITS = 2 ** 21
const MOST_SIGNIFICANT_DIGITS = 2 ** 11

/** Lengthens the prefix, 32 fresh bits at a time, until it settles the result. */
export function settle<Result>(start: Prefix, freshWord: () => number, decide: Decision<Result>): Result {
  let prefix = start
  for (;;) {
    const result = decide(prefix)
    if (result !== undefined) return result
    if (prefix.length > MOST_DIGITS || bitLength(prefix.digits) > MOST_SIGNIFICANT_DIGITS) {
      throw entropyFailure(
        'The entropy source is not random: its bits never settle on a value. Does it give only zeros?',
      )
    }
    const digits = (prefix.digits << 32n) | BigInt(freshWord())
    prefix = { isNegative: prefix.isNegative, digits, length: prefix.length + 32 }
  }
}
