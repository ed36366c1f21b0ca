// Proven bounds on ln and exp, in BigInt fixed point. More precision makes them tighter; they hold at any.
import { bitLength, type Dyadic, shift } from './dyadic.js'

/** The true value lies from `lower` to `upper`, in units of 2^−precision. */
export interface Bounds {
  readonly lower: bigint
  readonly upper: bigint
}

/** ln((1 + s)/(1 − s)) = 2·Σ s^k/k over odd k, for s = numerator/denominator from 0 to 1/3. */
function lnSeries(numerator: bigint, denominator: bigint, precision: number): Bounds {
  const places = BigInt(precision)
  const square = ((numerator * numerator) << places) / (denominator * denominator)
  let sum = 0n
  let k = 1n
  for (let power = (numerator << places) / denominator; power > 0n; power = (power * square) >> places) {
    sum += power / k
    k += 2n
  }
  // Every step rounds down. A power that is short by d is next short by under d/9 + 1/3 + 1, so always by under 3/2.
  // Each of the (k − 1)/2 terms is then short by under 5/2, and the terms left out add up to under 2.
  return { lower: 2n * sum, upper: 2n * (sum + 2n * k) }
}

const lnTwoAt = /* @__PURE__ */ new Map<number, Bounds>()

function lnTwo(precision: number): Bounds {
  let bounds = lnTwoAt.get(precision)
  if (bounds === undefined) {
    bounds = lnSeries(1n, 3n, precision)
    lnTwoAt.set(precision, bounds)
  }
  return bounds
}

/** Bounds ln x, for x > 0. */
export function lnBounds(x: Dyadic, precision: number): Bounds {
  // x = m · 2^twos with 1 ≤ m < 2, and m = (1 + s)/(1 − s) for s = (m − 1)/(m + 1).
  const top = bitLength(x.mantissa) - 1
  const one = shift(1n, top)
  const twos = BigInt(top + x.exponent)
  const lnM = lnSeries(x.mantissa - one, x.mantissa + one, precision)
  const { lower, upper } = lnTwo(precision)
  return {
    lower: lnM.lower + twos * (twos < 0n ? upper : lower),
    upper: lnM.upper + twos * (twos < 0n ? lower : upper),
  }
}

/** Bounds e^(−a/b), for a ≥ 0 and b > 0. */
export function negativeExpBounds(a: Dyadic, b: Dyadic, precision: number): Bounds {
  const numerator = shift(a.mantissa, Math.max(a.exponent - b.exponent, 0))
  let denominator = shift(b.mantissa, Math.max(b.exponent - a.exponent, 0))
  if (numerator >= BigInt(precision) * denominator) return { lower: 0n, upper: 1n }

  // e^−x is 1/e^y squared `halvings` times, where y = x/2^halvings ≤ 1/2.
  let halvings = 0
  for (; 2n * numerator > denominator; halvings++) denominator *= 2n
  const guard = BigInt(halvings + 16)
  const places = BigInt(precision) + guard
  const one = 1n << places

  let sum = 0n
  let k = 0n
  for (let term = one; term > 0n; term = (term * numerator) / (denominator * ++k)) sum += term
  // A term that is short by d is next short by under d/2 + 1, so always by under 2. Those left out add up to under 4.
  let lower = (one * one) / (sum + 2n * k + 4n)
  let upper = (one * one) / sum + 1n
  for (; halvings > 0; halvings--) {
    lower = (lower * lower) >> places
    upper = ((upper * upper) >> places) + 1n
  }
  return { lower: lower >> guard, upper: (upper >> guard) + 1n }
}
