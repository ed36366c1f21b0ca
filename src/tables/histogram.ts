import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import { type CountsRecords, releaseOnce } from './once.js'
import type { ClippedColumn, Dimensions, HistogramOptions, ScaledColumn, SummedColumn } from './options.js'
import { planHistogram } from './plan/histogram-plan.js'
import type { DeltaFor, KeysOfRow } from './plan-types.js'
import { type HistogramFacts, type HistogramRow, histogramFacts } from './release/histogram.js'
import { type HistogramResult, histogramResult } from './stored/results.js'

/** A histogram that is still taking records. It holds private data: only what `release` returns may be published. */
export interface Histogram<Result = HistogramResult> extends HistogramFacts, CountsRecords<Result> {}

/** The options of a histogram of counts, of sums and of means. */
export type CountOptions<By> = HistogramOptions<By> &
  DeltaFor<By> & { readonly sum?: undefined; readonly mean?: undefined }
export type SumOptions<By> = HistogramOptions<By> & DeltaFor<By> & { readonly sum: SummedColumn | ScaledColumn }
export type MeanOptions<By> = HistogramOptions<By> & DeltaFor<By> & { readonly mean: ClippedColumn }

/** Counts and sums have one distribution of noise. */
type WithNoise<Law> = { readonly sensitivity: number; readonly noise: Law }
export type NoisedResult<By, Law> = WithNoise<Law> & HistogramResult<HistogramRow<KeysOfRow<By>>>
export type MeanResult<By> = HistogramResult<HistogramRow<KeysOfRow<By> & { count: number; sum: number }>>

/**
 * Counts records by their keys, with a cap on what each person adds, and releases the counts with exact noise. It is
 * `tabulate` for one table with one measure, and takes {@link HistogramOptions}.
 *
 * @example
 * histogram({ epsilon: 1, by: { hour: { count: 24 } }, unit: 'user', maxContributions: 3 }).add(events).release()
 */
export function histogram<const By extends Dimensions>(
  options: CountOptions<By>,
): WithNoise<DiscreteLaplaceLaw> & Histogram<NoisedResult<By, DiscreteLaplaceLaw>>
/** Adds up a column by the keys of its records, exactly, and releases the sums with exact noise. */
export function histogram<const By extends Dimensions>(
  options: SumOptions<By>,
): WithNoise<LaplaceLaw> & Histogram<NoisedResult<By, LaplaceLaw>>
/** Releases the mean of a column by the keys of its records. Each row has the noisy `count` and `sum` behind it. */
export function histogram<const By extends Dimensions>(options: MeanOptions<By>): Histogram<MeanResult<By>>
/** Releases counts, sums or means by the keys of records, as the options say. */
export function histogram<const By extends Dimensions>(options: HistogramOptions<By> & DeltaFor<By>): Histogram
export function histogram(options: HistogramOptions): unknown {
  const plan = planHistogram(options)
  return releaseOnce(plan, 'histogram', histogramFacts(plan), (tables) => histogramResult(plan, tables))
}
