// A bound on S, the sum of n independent draws of the noise. It is Chernoff's, made e times smaller by S's shape.
//
// A sum of Laplace draws is symmetric and unimodal, so it is a mixture of laws that are uniform on [−z, z]. Each of
// those has P(|S| > t) = (z − t)/z for z > t, and E e^(sS) = sinh(sz)/sz. The first over the second is
// s(z − t)/sinh(sz), which is at most 1/(e·sinh(st)), since sinh(st + w) ≥ e^w·sinh(st) and w·e^(−w) ≤ 1/e. So for
// every s > 0, with M(s) = E e^(sS),
//
//     P(|S| > t) ≤ M(s)/(e·sinh(st)),   which is β at t = asinh(M(s)/eβ)/s.
//
// An integer S is symmetric and unimodal too, and adding V, uniform on [−½, ½], gives it a density of that shape. The
// bound then holds for S + V, and |S| > m exactly when |S + V| > m + ½.
import { powerOfTwo } from '../exact/dyadic.js'
import { addUp, multiplyUp } from '../exact/rounding.js'
import { gridExponent } from '../exact/specification.js'
import type { Law } from './released.js'

/** M(s) has a pole at s = 1/λ. Stopping at this share of it keeps `tailBound` well conditioned. */
const LARGEST_TILT = 0.999
/** `tailBound` magnifies an error in a function of `Math` under 2¹² times, so this allows each 2¹⁰ last places. */
const ROUNDING_ALLOWANCE = 1 + 2 ** -30

/** ln M(s), at s = tilt/λ. */
function logMoment({ kind, scale }: Law, count: number, tilt: number): number {
  if (kind === 'continuous') return -count * Math.log1p(-tilt * tilt)
  // One draw has M = 1/(1 − r²) with r = sinh(s/2)/sinh(1/2λ), and V has sinh(s/2)/(s/2). Neither form here overflows.
  const s = tilt / scale
  const r = (Math.exp((tilt - 1) / (2 * scale)) * Math.expm1(-s)) / Math.expm1(-1 / scale)
  return -count * Math.log1p(-r * r) + s / 2 + Math.log(-Math.expm1(-s) / s)
}

/** The t above, where `logOdds` is −ln β. */
function tailBound(law: Law, count: number, logOdds: number, tilt: number): number {
  const lnArgument = logMoment(law, count, tilt) + logOdds - 1
  const asinh = lnArgument + Math.log1p(Math.sqrt(1 + Math.exp(-2 * lnArgument)))
  return (asinh * law.scale) / tilt
}

/**
 * In every one of `sums` sums of `count` released values, the errors add up to at most this in size, with probability
 * at least 1 − beta. The sums may share values.
 */
export function sumErrorBound(law: Law, count: number, beta: number, sums = 1): number {
  // The union bound gives each sum beta/sums. That quotient could underflow, and its logarithm cannot.
  const logOdds = Math.log(sums) - Math.log(beta)
  // Every tilt gives a true bound, so the search affects only how tight it is.
  let low = 0
  let high = LARGEST_TILT
  while (high - low > high * 2 ** -10) {
    const third = (high - low) / 3
    if (tailBound(law, count, logOdds, low + third) < tailBound(law, count, logOdds, high - third)) high -= third
    else low += third
  }
  const t = tailBound(law, count, logOdds, high) * ROUNDING_ALLOWANCE
  const halfSteps = count * powerOfTwo(gridExponent(law.scale) - 1)
  const bound = law.kind === 'discrete' ? Math.max(Math.ceil(t - 0.5), 0) : addUp(t, halfSteps)
  if (!Number.isSafeInteger(count * sums)) return bound
  // For one cell, or noise that is nearly always zero, bounding each cell by itself is tighter.
  return Math.min(bound, multiplyUp(count, law.errorBound({ beta, cells: count * sums })))
}
