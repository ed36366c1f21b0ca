import {
  countSensitivity,
  groupSensitivity,
  type HistogramSensitivityOptions,
  histogramSensitivity,
  type SumSensitivityOptions,
  sumSensitivity,
  type UnitOptions,
  type VectorSumSensitivityOptions,
  vectorSumSensitivity,
} from './formulas.js'
import { type JointSensitivityOptions, jointSensitivity } from './joint.js'
import { type Measurement, type MeasureOptions, measureSensitivity } from './measure.js'
import type { Query } from './queries.js'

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
  count: countSensitivity,
  sum: sumSensitivity,
  vectorSum: vectorSumSensitivity,
  histogram: histogramSensitivity,
  joint: jointSensitivity,
  group: groupSensitivity,
  measure: measureSensitivity,
})
