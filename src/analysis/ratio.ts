import { checkOptions, invalidOption, wholeNumber } from '../base/options.js'
import type { AccuracyOptions, Interval } from '../noise/accuracy.js'
import { type Law, readLaw, readValue } from './released.js'

/** The options of `ratioInterval`. */
export interface RatioOptions extends AccuracyOptions {
  /** The law of both values' noise, or a law for each. */
  readonly noise: Law | { readonly numerator: Law; readonly denominator: Law }
  /** How many ratios' intervals must hold, all at once. The default is 1. */
  readonly cells?: number | undefined
  /** Limits that the true ratio is known to lie within, such as `[0, 1]` for a rate. Either may be infinite. */
  readonly within?: readonly [least: number, most: number] | readonly number[] | undefined
}

const UNLIMITED = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY] as const

function readLaws(noise: RatioOptions['noise']): [Law, Law] {
  const isPair = typeof noise === 'object' && noise !== null && ('numerator' in noise || 'denominator' in noise)
  if (!isPair) return [readLaw('noise', noise), noise]
  checkOptions('noise', noise, ['numerator', 'denominator'])
  return [readLaw('noise.numerator', noise.numerator), readLaw('noise.denominator', noise.denominator)]
}

function readLimits(within: unknown): readonly [number, number] {
  if (Array.isArray(within) && within.length === 2) {
    const [least, most] = within
    if (typeof least === 'number' && typeof most === 'number' && least <= most) return [least, most]
  }
  throw invalidOption('within', 'two numbers, the lower one first', within)
}

/**
 * Holds the ratio of two true values, such as conversions over visits, with probability at least 1 − beta. If the true
 * denominator may be zero, the interval is all of `within`, which is by default the whole line.
 */
export function ratioInterval(
  numerator: number | bigint,
  denominator: number | bigint,
  options: RatioOptions,
): Interval {
  checkOptions('ratioInterval', options, ['noise', 'beta', 'cells', 'within'])
  const { beta, cells = 1, within = UNLIMITED } = options
  const [numeratorLaw, denominatorLaw] = readLaws(options.noise)
  const [least, most] = readLimits(within)
  // By the union bound both true values lie in their intervals, and there the ratio is extreme at a corner.
  const both = { beta, cells: 2 * wholeNumber('cells', cells, 1) }
  const top = numeratorLaw.interval(readValue('numerator', numerator, numeratorLaw), both)
  const bottom = denominatorLaw.interval(readValue('denominator', denominator, denominatorLaw), both)
  if (bottom.lower <= 0 && bottom.upper >= 0) return { lower: least, upper: most }
  const corners = [top.lower, top.upper].flatMap((end) => [end / bottom.lower, end / bottom.upper])
  // Adding 0 turns −0 into 0.
  const limited = (ratio: number): number => Math.min(Math.max(ratio, least), most) + 0
  return { lower: limited(Math.min(...corners)), upper: limited(Math.max(...corners)) }
}
