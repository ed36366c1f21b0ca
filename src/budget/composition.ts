// A proven bound on what many releases lose together. "Why a series is private", in docs/privacy-proofs.md, derives it.
//
// With k releases at ε₀, write r = e^−ε₀, w(j) = C(k, j)·r^j and L(j) = (k − 2j)·ε₀. They are (ε, δ′)-private for
//
//   δ′(ε) = Σ w(j)·max(0, 1 − e^(ε − L(j))) / Σ w(j)
//
// All arithmetic is in BigInt fixed point, and each rounding makes the ε that is returned larger.
import { type Bounds, lnBounds, negativeExpBounds } from '../exact/bounds.js'
import { add, bitLength, floor, multiply, toDouble, toDyadic } from '../exact/dyadic.js'
import { multiplyUp } from '../exact/rounding.js'

/** The longest series. The work grows with the square root of its length. */
export const MOST_RELEASES: number = 2 ** 20

/** In units of the last place. A weight below this is not listed, but is still counted at this size. */
const SMALL_WEIGHT = 1n << 32n
/** Binary places beyond those of δ′. With these, 2²⁰ small weights come to under 2⁻⁴⁴ of it. */
const GUARD_PLACES = 96
/** The search for ε₀ stops once its ends are this close, as a part of the upper one. */
const TOLERANCE = 2 ** -34

const quotientUp = (dividend: bigint, divisor: bigint): bigint => (dividend + divisor - 1n) / divisor

/**
 * Bounds w(j)/w(mode), from j = `first` on. Those left out on either side are all under `SMALL_WEIGHT`: the weights are
 * log-concave, so once they have fallen below that of the mode they go on falling.
 */
function weightsOf(releases: number, r: Bounds, one: bigint): { first: number; weights: Bounds[] } {
  const k = BigInt(releases)
  const mode = (k * r.lower) / (one + r.lower)
  const weights: Bounds[] = [{ lower: one, upper: one }]
  let first = mode
  for (let { lower, upper } = weights[0]; first > 0n && upper >= SMALL_WEIGHT; first--) {
    lower = (lower * first * one) / ((k - first + 1n) * r.upper)
    upper = quotientUp(upper * first * one, (k - first + 1n) * r.lower)
    weights.push({ lower, upper })
  }
  weights.reverse()
  for (let j = mode, lower = one, upper = one; j < k && upper >= SMALL_WEIGHT; j++) {
    lower = (lower * (k - j) * r.lower) / ((j + 1n) * one)
    upper = quotientUp(upper * (k - j) * r.upper, (j + 1n) * one)
    weights.push({ lower, upper })
  }
  return { first: Number(first), weights }
}

/** An ε at which so many releases, each `each`-private, are together (ε, `delta`)-private. `delta` is above 0. */
export function composedEpsilon(releases: number, each: number, delta: number): number {
  const allowed = toDyadic(delta)
  const precision = GUARD_PLACES + 1 - (bitLength(allowed.mantissa) + allowed.exponent)
  const places = BigInt(precision)
  const r = negativeExpBounds(toDyadic(each), toDyadic(1), precision)
  const rSquared = (r.lower * r.lower) >> places
  const { first, weights } = weightsOf(releases, r, 1n << places)
  const total = weights.reduce((sum, { lower }) => sum + lower, 0n)

  // For ε from L(j + 1) to L(j), δ′(ε) ≤ delta if excess ≤ e^(ε − L(j))·discounted. Here `excess` is at least
  // Σ w(i) − delta·Σ w, and `discounted` at most Σ w(i)·r^(2(j − i)), both over i ≤ j.
  let excess = BigInt(first) * SMALL_WEIGHT - floor(multiply(allowed, toDyadic(total)))
  let discounted = 0n
  let j = first
  for (const { lower, upper } of weights) {
    excess += upper
    discounted += lower
    const atNextLoss = (discounted * rSquared) >> places
    if (excess > atNextLoss) {
      const lnRatio = lnBounds(toDyadic(excess), precision).upper - lnBounds(toDyadic(discounted), precision).lower
      const loss = multiply(toDyadic(releases - 2 * j), toDyadic(each))
      const epsilon = toDouble(add(loss, { mantissa: lnRatio, exponent: -precision }), 'up')
      return Math.max(0, epsilon, multiplyUp(releases - 2 * j - 2, each))
    }
    // This has proved that δ′(L(j + 1)) ≤ delta.
    discounted = atNextLoss
    j++
  }
  return Math.max(0, multiplyUp(releases - 2 * j, each))
}

/** The most that each release may spend, so that all are together (`epsilon`, `delta`)-private. */
export function epsilonOfEach(releases: number, epsilon: number, delta: number): number {
  // Adding up allows this much. The quotient may be rounded up by 2⁻⁵³, which the widening of each release repays.
  let fits = epsilon / releases
  if (delta === 0) return fits
  const isPrivate = (each: number): boolean =>
    Number.isFinite(each) && composedEpsilon(releases, each, delta) <= epsilon
  let tooLarge = 2 * fits + delta
  for (; isPrivate(tooLarge); tooLarge *= 2) fits = tooLarge
  while (tooLarge - fits > Math.max(tooLarge * TOLERANCE, Number.MIN_VALUE)) {
    const middle = fits + (tooLarge - fits) / 2
    if (isPrivate(middle)) fits = middle
    else tooLarge = middle
  }
  return fits
}
