// The two distributions in doubles, for analysis. No noise and no error bound is computed from these.
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { invalidOption } from '../base/options.js'

/** What both distributions have. Each tail is computed directly, so it keeps its digits however small it is. */
export interface Distribution {
  /** λ. */
  readonly scale: number
  /** 2λ² for reals, and 2q/(1 − q)² for integers. */
  readonly variance: number
  /** The square root of the variance. */
  readonly standardDeviation: number
  /** The chance that the noise is at most y. */
  cdf(y: number): number
  /** The chance that the noise is above y. */
  sf(y: number): number
  /** The least y whose `cdf` is at least p. It is infinite at 0 and at 1. */
  quantile(p: number): number
}

/** The functions of the Laplace distribution. */
export interface ContinuousDistribution extends Distribution {
  /** The density at y. */
  pdf(y: number): number
  /** The natural logarithm of the density, finite even where that underflows. */
  logPdf(y: number): number
}

/** The functions of the discrete Laplace distribution. */
export interface DiscreteDistribution extends Distribution {
  /** The chance that the noise is k: 0 for a fraction. */
  pmf(k: number): number
  /** The natural logarithm of that chance, finite even where it underflows. */
  logPmf(k: number): number
}

function checked(y: number): number {
  if (typeof y === 'number' && !Number.isNaN(y)) return y
  const fault = typeof y === 'number' ? 'NaN' : describeType(y)
  throw new LaplaceError('INVALID_VALUE', `The value must be a number, but it is ${fault}.`)
}

/** The chance of the nearer tail. Subtracting from 1 is exact from 1/2 up. */
function nearerTail(p: number): number {
  if (typeof p === 'number' && p >= 0 && p <= 1) return Math.min(p, 1 - p)
  throw invalidOption('p', 'a number from 0 to 1', p)
}

export function continuousDistribution(scale: number): ContinuousDistribution {
  const logPdf = (y: number): number => -Math.abs(checked(y)) / scale - Math.log(2 * scale)
  const sf = (y: number): number => (checked(y) < 0 ? 1 - Math.exp(y / scale) / 2 : Math.exp(-y / scale) / 2)
  return {
    scale,
    variance: 2 * scale * scale,
    standardDeviation: Math.SQRT2 * scale,
    pdf(y) {
      // At a small scale the exponential underflows before the density does.
      const decay = Math.abs(checked(y)) / scale
      return decay > 700 ? Math.exp(logPdf(y)) : Math.exp(-decay) / (2 * scale)
    },
    logPdf,
    cdf: (y) => sf(-checked(y)),
    sf,
    quantile: (p) => Math.log(2 * nearerTail(p)) * (p > 0.5 ? -scale : scale),
  }
}

export function discreteDistribution(scale: number): DiscreteDistribution {
  const q = Math.exp(-1 / scale)
  const gap = -Math.expm1(-1 / scale)
  const decay = (k: number): number => (Number.isInteger(checked(k)) ? Math.abs(k) / scale : Number.POSITIVE_INFINITY)
  /** P(K ≥ k), for a whole k. */
  const atLeast = (k: number): number => (k > 0 ? Math.exp(-k / scale) / (1 + q) : 1 - atLeast(1 - k))
  const cdf = (y: number): number => atLeast(-Math.floor(checked(y)))
  return {
    scale,
    variance: (2 * q) / (gap * gap),
    standardDeviation: (Math.SQRT2 * Math.exp(-0.5 / scale)) / gap,
    pmf: (k) => (Math.exp(-decay(k)) * gap) / (1 + q),
    logPmf: (k) => -decay(k) - Math.log1p((2 * q) / gap),
    cdf,
    sf: (y) => atLeast(Math.floor(checked(y)) + 1),
    quantile(p) {
      const size = Math.floor(-scale * (Math.log(2 * nearerTail(p)) + Math.log1p(-gap / 2)))
      const k = p > 0.5 ? size : 0 - size
      // When p is within rounding of a step of `cdf`, agree with `cdf`, so that quantile(cdf(k)) is k.
      if (cdf(k) < p) return k + 1
      return cdf(k - 1) >= p && cdf(k - 2) < p ? k - 1 : k
    },
  }
}
