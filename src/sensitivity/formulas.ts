import { checkOptions, conflict, finiteNumber, invalidOption, positiveNumber, wholeNumber } from '../base/options.js'
import { multiply, subtract, toDouble, toDyadic } from '../exact/dyadic.js'
import { multiplyUp } from '../exact/rounding.js'
import type { JointSensitivityOptions } from './joint.js'
import { jointSensitivity } from './joint.js'
import type { Measurement, MeasureOptions } from './measure.js'
import { measureSensitivity } from './measure.js'
import type { Query } from './queries.js'
import type { UnitOptions } from './units.js'
import { finiteSensitivity, readMaxContributions, readNeighbours, recordsChanged } from './units.js'

/** The options of `sensitivity.sum`. */
export interface SumSensitivityOptions extends UnitOptions {
  /** The least value of a record. */
  readonly lower: number
  /** The greatest value of a record. */
  readonly upper: number
}

/** The options of `sensitivity.vectorSum`. */
export interface VectorSumSensitivityOptions extends UnitOptions {
  /** The greatest L1 norm of a record's vector. */
  readonly norm: number
}

/** The options of `sensitivity.histogram`: `maxContributions`, or else `maxCells` with `maxPerCell`. */
export interface HistogramSensitivityOptions extends UnitOptions {
  /** The most cells that one unit has records in. */
  readonly maxCells?: number | undefined
  /** The most records that one unit has in one cell. */
  readonly maxPerCell?: number | undefined
}

/** The L1 sensitivities of common functions. Every formula rounds up. None enforces the bounds that it is told. */
export interface Sensitivity {
  /** Of one count of records: `maxContributions`, under either kind of neighbours. */
  count(options?: UnitOptions): number
  /**
   * Of a sum of values from `lower` to `upper`: the larger magnitude, or `upper − lower` when neighbours replace. The
   * latter holds only for one sum of all records; if a filter can leave a record out, include 0 in the bounds.
   *
   * **Adding doubles can pass this bound**, since rounding depends on the other records. `histogram`'s `sum` is exact.
   */
  sum(options: SumSensitivityOptions): number
  /**
   * Of a sum of vectors whose L1 norm is at most `norm`, which `clipNorm` enforces. It doubles when neighbours replace.
   *
   * **Adding doubles can pass this bound**, since rounding depends on the other records. `histogram`'s `sum` is exact.
   */
  vectorSum(options: VectorSumSensitivityOptions): number
  /** Of all the counts of a histogram together: the records of one unit, doubled when neighbours replace. */
  histogram(options?: HistogramSensitivityOptions): number
  /**
   * Of a set of queries together: the largest total of |weight| on one cell, times `maxContributions`, plus what
   * `compute` queries state. When neighbours replace the first term doubles, and is then an upper bound.
   */
  joint(queries: readonly Query[], options: JointSensitivityOptions): number
  /** For groups of `size` units, given the sensitivity for one. */
  group(sensitivity: number, size: number): number
  /**
   * A lower bound on the sensitivity of `f`, from every database of up to `maxSize` units. It can refute a claimed
   * sensitivity, but never prove one. A search of over five million pairs is refused before it starts.
   */
  measure<Unit, Output>(f: (database: Unit[]) => Output, options: MeasureOptions<Unit, Output>): Measurement<Unit>
}

/**
 * How far one unit can move a result, for a mechanism's `sensitivity` option.
 *
 * @example sensitivity.histogram({ maxCells: 4, maxPerCell: 2 }) // 8
 */
export const sensitivity: Sensitivity = /* @__PURE__ */ Object.freeze({
  count(options: UnitOptions = {}): number {
    checkOptions('sensitivity.count', options, ['maxContributions', 'neighbours'])
    readNeighbours(options.neighbours)
    return readMaxContributions(options.maxContributions)
  },

  sum(options: SumSensitivityOptions): number {
    checkOptions('sensitivity.sum', options, ['lower', 'upper', 'maxContributions', 'neighbours'])
    const lower = finiteNumber('lower', options.lower)
    const upper = finiteNumber('upper', options.upper)
    if (upper < lower) throw invalidOption('upper', `at least lower (${lower})`, upper)
    const records = readMaxContributions(options.maxContributions)
    if (readNeighbours(options.neighbours) === 'add-remove') {
      return finiteSensitivity(multiplyUp(Math.max(-lower, upper), records))
    }
    // The two units need not have as many records as each other, so this can pass records · (upper − lower).
    const greatestTotal = multiply(toDyadic(upper), toDyadic(upper > 0 ? records : 1))
    const leastTotal = multiply(toDyadic(lower), toDyadic(lower < 0 ? records : 1))
    return finiteSensitivity(toDouble(subtract(greatestTotal, leastTotal), 'up'))
  },

  vectorSum(options: VectorSumSensitivityOptions): number {
    checkOptions('sensitivity.vectorSum', options, ['norm', 'maxContributions', 'neighbours'])
    return finiteSensitivity(multiplyUp(positiveNumber('norm', options.norm), recordsChanged(options)))
  },

  histogram(options: HistogramSensitivityOptions = {}): number {
    checkOptions('sensitivity.histogram', options, ['maxContributions', 'maxCells', 'maxPerCell', 'neighbours'])
    const { maxContributions, maxCells, maxPerCell } = options
    if (maxCells === undefined && maxPerCell === undefined) return recordsChanged(options)
    if (maxContributions !== undefined)
      throw conflict('Give either maxContributions, or maxCells and maxPerCell, but not both.')
    const records = multiplyUp(wholeNumber('maxCells', maxCells, 1), wholeNumber('maxPerCell', maxPerCell, 1))
    return records * recordsChanged(options)
  },

  joint: jointSensitivity,

  group(sensitivity: number, size: number): number {
    if (finiteNumber('sensitivity', sensitivity) < 0) throw invalidOption('sensitivity', 'at least 0', sensitivity)
    return finiteSensitivity(multiplyUp(sensitivity, wholeNumber('size', size, 1)))
  },

  measure: measureSensitivity,
})
