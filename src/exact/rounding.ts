// Arithmetic on doubles that rounds in a stated direction. An infinite operand gives the usual infinite result.
import { add, bitLength, multiply, type Rounding, shift, toDouble, toDyadic } from './dyadic.js'

function sum(a: number, b: number, rounding: Rounding): number {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a + b
  return toDouble(add(toDyadic(a), toDyadic(b)), rounding)
}

function product(a: number, b: number, rounding: Rounding): number {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a * b
  return toDouble(multiply(toDyadic(a), toDyadic(b)), rounding)
}

function quotient(a: number, b: number, rounding: Rounding): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || b === 0) return a / b
  const dividend = toDyadic(a)
  const divisor = toDyadic(b)
  // The truncated quotient has over 53 digits, and one more stands for any remainder, so it rounds as the true one does.
  const places = 54 + bitLength(divisor.mantissa)
  const scaled = shift(dividend.mantissa, places)
  const sticky = scaled % divisor.mantissa === 0n ? 0n : a < 0 === b < 0 ? 1n : -1n
  const mantissa = 2n * (scaled / divisor.mantissa) + sticky
  return toDouble({ mantissa, exponent: dividend.exponent - divisor.exponent - places - 1 }, rounding)
}

/** The smallest double that is at least a + b. */
export const addUp = (a: number, b: number): number => sum(a, b, 'up')
/** The largest double that is at most a + b. */
export const addDown = (a: number, b: number): number => sum(a, b, 'down')
/** The smallest double that is at least a · b. */
export const multiplyUp = (a: number, b: number): number => product(a, b, 'up')
/** The largest double that is at most a · b. */
export const multiplyDown = (a: number, b: number): number => product(a, b, 'down')
/** The smallest double that is at least a / b. */
export const divideUp = (a: number, b: number): number => quotient(a, b, 'up')
/** The largest double that is at most a / b. */
export const divideDown = (a: number, b: number): number => quotient(a, b, 'down')
