import type { HistogramRecords } from '../columns/records.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import type { ClippedColumn, HistogramOptions, ScaledColumn, SummedColumn } from './options.js'
import { planHistogram } from './plan/histogram-plan.js'
import { releaseOnce } from './release/once.js'
import { histogramFacts, resultOf } from './release/result.js'
import type { HistogramFacts, HistogramResult, HistogramRow, OneLaw, TwoLaws } from './release/result-types.js'
import type { HistogramDiagnostics } from './tally/tally.js'

/** A histogram that is still taking records. It holds private data: only what `release` returns may be published. */
export interface Histogram<Result = HistogramResult> extends HistogramFacts {
  /** Takes in a batch of records. Caps hold across batches. If it throws, nothing of the batch was taken in. */
  add(records: HistogramRecords): this
  /** Adds the noise. A second call returns the same result and spends nothing. */
  release(): Result
  /** How much was dropped or clipped. **This is secret.** */
  diagnostics(): HistogramDiagnostics
}

/** A histogram whose options say which laws its noise has. */
export type HistogramWith<Laws, Row = HistogramRow> = Laws & Histogram<Laws & HistogramResult<Row>>

/**
 * Counts records by their keys, with a cap on what each person adds, and releases the counts with exact noise.
 *
 * @example
 * histogram({ epsilon: 1, by: { hour: { count: 24 } }, unit: 'user', maxContributions: 3 }).add(events).release()
 */
export function histogram(
  options: HistogramOptions & { readonly sum?: undefined; readonly mean?: undefined },
): HistogramWith<OneLaw<DiscreteLaplaceLaw>>
/** Adds up a column by the keys of its records, exactly, and releases the sums with exact noise. */
export function histogram(
  options: HistogramOptions & { readonly sum: SummedColumn | ScaledColumn },
): HistogramWith<OneLaw<LaplaceLaw>>
/** Releases the mean of a column by the keys of its records, from a count and a sum at half of ε each. */
export function histogram(
  options: HistogramOptions & { readonly mean: ClippedColumn },
): HistogramWith<TwoLaws, HistogramRow & { count: number; sum: number }>
/** Releases counts, sums or means by the keys of records, as the options say. */
export function histogram(options: HistogramOptions): Histogram
export function histogram(options: HistogramOptions): Histogram {
  const plan = planHistogram(options)
  return releaseOnce(plan, 'histogram', histogramFacts(plan), (tables) => resultOf(plan, tables)) as Histogram
}
