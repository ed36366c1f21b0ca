import { typedArrayName } from '../base/arrays.js'
import { checkOptions, probability, wholeNumber } from '../base/options.js'
import { powerOfTwo } from '../exact/dyadic.js'
import { addUp } from '../exact/rounding.js'
import { gridExponent } from '../exact/specification.js'
import type { AccuracyOptions, Interval } from '../noise/accuracy.js'
import { type AnalysisOptions, type Cells, type Law, readCells, readLaw, readValue } from './released.js'
import { sumErrorBound } from './sum-bound.js'
import { compensatedSum } from './summation.js'

/** The noise in a sum of released values, each with an independent draw of one law. */
export interface SumOfNoise {
  /** The variance of one draw, times the number of values. */
  readonly variance: number
  /** The square root of the variance. */
  readonly standardDeviation: number
  /** Every one of `cells` such sums is within this of its true sum, with probability at least 1 − beta. */
  errorBound(options: AccuracyOptions): number
  /** Holds the true sum with probability at least 1 − beta. With `cells`, that many intervals hold together. */
  interval(sum: number, options: AccuracyOptions): Interval
  /** The same for a bigint, with bigint ends. */
  interval(sum: bigint, options: AccuracyOptions): Interval<bigint>
}

/**
 * Describes the noise in a sum of `count` released values or device reports. Its bounds are proved for every count, and
 * do not rest on the normal approximation.
 *
 * @example sumOfNoise(mechanism.noise, 5000).interval(sum, { beta: 0.05 })
 */
export function sumOfNoise(noise: Law, count: number): SumOfNoise {
  const law = readLaw('noise', noise)
  wholeNumber('count', count, 1)
  const step = law.kind === 'discrete' ? 1 : powerOfTwo(gridExponent(law.scale))

  // Intervals are asked for sum after sum, with the same settings.
  let last: { beta: number; cells: number; bound: number } | undefined
  const boundFor = (owner: string, options: AccuracyOptions): number => {
    checkOptions(owner, options, ['beta', 'cells'])
    const beta = probability('beta', options.beta)
    const cells = options.cells === undefined ? 1 : wholeNumber('cells', options.cells, 1)
    if (last?.beta !== beta || last.cells !== cells) {
      last = { beta, cells, bound: sumErrorBound(law, count, beta, cells) }
    }
    return last.bound
  }

  const interval = (sum: number | bigint, options: AccuracyOptions): Interval<number | bigint> => {
    const bound = boundFor('interval', options)
    const size = Math.abs(readValue('sum', sum, law))
    if (typeof sum === 'bigint') {
      const margin = BigInt(Math.ceil(bound))
      return { lower: sum - margin, upper: sum + margin }
    }
    // Values of one sign add up exactly below 2⁵³ steps of their grid. From there on, each addition may have rounded.
    const margin = size < 2 ** 53 * step ? bound : addUp(bound, count * size * 2 ** -52)
    return { lower: sum - margin, upper: sum + margin }
  }

  return Object.freeze({
    variance: count * law.variance,
    standardDeviation: Math.sqrt(count) * law.standardDeviation,
    errorBound: (options: AccuracyOptions) => boundFor('errorBound', options),
    interval: interval as SumOfNoise['interval'],
  })
}

/** The options of `sumInterval`. */
export interface SumOptions extends AnalysisOptions {
  /** The greatest chance that the interval misses: 0.05 for 95% confidence. */
  readonly beta: number
}

/**
 * Holds the sum of the true cells with probability at least 1 − beta. It is centred on the sum of the released ones,
 * and its width grows as the root of their number. Choose the cells without looking at their released values.
 */
export function sumInterval(released: Cells, options: SumOptions): Interval {
  checkOptions('sumInterval', options, ['noise', 'beta'])
  const law = readLaw('noise', options.noise)
  const beta = probability('beta', options.beta)
  const cells = readCells('released', released, law)
  const sum = compensatedSum(cells)
  let size = 0
  for (let index = 0; index < cells.length; index++) size += Math.abs(cells[index])
  // Storing the cells rounded them, and so did adding them up, unless they are small integers.
  const storing = typedArrayName(released) === 'Float32Array' ? 2 ** -23 : 2 ** -52
  const adding = 2 ** -52 + (cells.length * 2 ** -52) ** 2
  const isExact = law.kind === 'discrete' && size * storing < 2
  const margin = addUp(sumErrorBound(law, cells.length, beta), isExact ? 0 : size * (storing + adding))
  return { lower: sum - margin, upper: sum + margin }
}
