// How far a release can be from the truth. Every bound is proved in interval arithmetic, so none rests on `Math.log`.
import { LaplaceError } from '../base/errors.js'
import { checkOptions, invalidOption, oneOf, positiveNumber, probability, wholeNumber } from '../base/options.js'
import { BUDGET_SLACK } from '../base/spending.js'
import { type Bounds, lnBounds } from '../exact/bounds.js'
import { add, type Dyadic, floor, multiply, powerOfTwo, toDouble, toDyadic } from '../exact/dyadic.js'
import { addUp, divideDown, divideUp } from '../exact/rounding.js'
import { gridExponent, offsetBounds } from '../exact/specification.js'
import type { LawKind } from '../kernel/sampler.js'
import { checkScale } from './scale.js'

/** How sure a bound must be. */
export interface AccuracyOptions {
  /** The greatest chance that the bound fails: 0.05 for 95% confidence. */
  readonly beta: number
  /** How many released values it must hold for, all at once. The default is 1. */
  readonly cells?: number | undefined
}

/** A range that includes both of its ends. */
export interface Interval<End = number> {
  /** The least value in the range. */
  readonly lower: End
  /** The greatest value in the range. */
  readonly upper: End
}

/** What a law promises about the error of a release. */
export interface Accuracy {
  /**
   * Every one of `cells` released values is within this of its true value, with probability at least 1 − beta. It does
   * not count the rounding of a result to a `Float32Array`, or to a double too large for the noise's grid.
   */
  errorBound(options: AccuracyOptions): number
  /**
   * Holds the value before noise, and after any cap or clipping, with probability at least 1 − beta. With `cells`, that
   * many intervals hold together.
   */
  interval(released: number, options: AccuracyOptions): Interval
}

/** The accuracy that `epsilonFor` is to reach. */
export interface EpsilonForOptions extends AccuracyOptions {
  /** The largest error to allow in any cell. */
  readonly error: number
  /** The L1 sensitivity of the whole release. */
  readonly sensitivity: number
  /** `'discrete'` for `discreteLaplaceMechanism`, `'continuous'` for `laplaceMechanism`. */
  readonly noise: LawKind
}

/** Bounds ln(cells/β). */
function logOddsBounds(beta: number, cells: number, precision: number): Bounds {
  const lnCells = lnBounds(toDyadic(cells), precision)
  const lnBeta = lnBounds(toDyadic(beta), precision)
  return { lower: lnCells.lower - lnBeta.upper, upper: lnCells.upper - lnBeta.lower }
}

/** The error bound by the union bound over the cells. It never falls as the scale grows. */
function errorBoundAt(kind: LawKind, scale: number, beta: number, cells: number): number {
  for (let precision = 128; ; precision *= 2) {
    const timesScale = (mantissa: bigint): Dyadic => multiply(toDyadic(scale), { mantissa, exponent: -precision })
    const odds = logOddsBounds(beta, cells, precision)
    if (kind === 'continuous') {
      return toDouble(add(timesScale(odds.upper), { mantissa: 1n, exponent: gridExponent(scale) - 1 }), 'up')
    }
    // P(|K| > m) = 2q^(m+1)/(1 + q), which is at most β/cells once m + 1 ≥ t = λ·ln(cells/β) + c. Since q is
    // transcendental, t is never whole: the least m is ⌊t⌋, and enough precision always settles it.
    const offset = offsetBounds(scale, precision)
    const most = floor(timesScale(odds.upper + offset.upper))
    if (most === floor(timesScale(odds.lower + offset.lower))) return toDouble(toDyadic(most), 'up')
  }
}

export function accuracyOf(kind: LawKind, scale: number): Accuracy {
  // Intervals are asked for cell after cell, with the same settings.
  let last: { beta: number; cells: number; bound: number } | undefined
  const boundFor = (owner: string, options: AccuracyOptions): number => {
    checkOptions(owner, options, ['beta', 'cells'])
    const { beta, cells = 1 } = options
    if (last === undefined || last.beta !== beta || last.cells !== cells) {
      last = {
        beta,
        cells,
        bound: errorBoundAt(kind, scale, probability('beta', beta), wholeNumber('cells', cells, 1)),
      }
    }
    return last.bound
  }
  const interval = (released: number | bigint, options: AccuracyOptions): Interval<number | bigint> => {
    let margin = boundFor('interval', options)
    if (typeof released === 'bigint' && kind === 'discrete') {
      return { lower: released - BigInt(margin), upper: released + BigInt(margin) }
    }
    if (typeof released !== 'number' || !Number.isFinite(released)) {
      throw new LaplaceError('INVALID_VALUE', 'released must be one finite number.')
    }
    // Where doubles lie further apart than the grid, storing the result rounded it once more.
    const rounding = Math.abs(released) * 2 ** -53
    if (rounding >= (kind === 'discrete' ? 1 : powerOfTwo(gridExponent(scale)))) margin = addUp(margin, rounding)
    // Rounding is monotone, so it moves neither end past a double that lies between them.
    return { lower: released - margin, upper: released + margin }
  }
  return { errorBound: (options) => boundFor('errorBound', options), interval: interval as Accuracy['interval'] }
}

/**
 * The ε at which every one of `cells` released values is within `error` of the truth, with probability at least
 * 1 − beta. It is one part in 2³⁰ above the least such ε, so that it also serves a mechanism that has a `budget`.
 *
 * @example epsilonFor({ error: 10, beta: 0.05, cells: 1000, sensitivity: 1, noise: 'discrete' })
 */
export function epsilonFor(options: EpsilonForOptions): number {
  checkOptions('epsilonFor', options, ['error', 'beta', 'cells', 'sensitivity', 'noise'])
  const { error, cells = 1 } = options
  const kind = oneOf('noise', options.noise, ['discrete', 'continuous'])
  const beta = probability('beta', options.beta)
  const sensitivity = positiveNumber('sensitivity', options.sensitivity)
  wholeNumber('cells', cells, 1)
  // An error of 0 can be asked of integers, since their noise can be exactly zero.
  if (kind === 'continuous') positiveNumber('error', error)
  else if (!(Number.isFinite(error) && error >= 0)) throw invalidOption('error', 'a finite number of at least 0', error)

  // Bisects for the largest scale that meets the error. Both ends start outside the range of scales.
  let meets = 2 ** -41
  let misses = 2 ** 61
  while (misses > meets * (1 + 2 ** -48)) {
    const scale = Math.sqrt(meets * misses)
    if (errorBoundAt(kind, scale, beta, cells) <= error) meets = scale
    else misses = scale
  }
  const scale = checkScale(kind, divideDown(meets, 1 + BUDGET_SLACK), 'The nearest scale for this error')
  return positiveNumber('The epsilon for this error', divideUp(sensitivity, scale))
}
