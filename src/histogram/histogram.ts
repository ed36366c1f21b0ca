import { LaplaceError } from '../base/errors.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import type { ClippedColumn, HistogramOptions, ScaledColumn } from './options.js'
import { planHistogram } from './plan/plan.js'
import type { HistogramRecords } from './records/columns.js'
import { charge, consumesCounts, noiseCells } from './release/noising.js'
import {
  type HistogramFacts,
  type HistogramPart,
  type HistogramResult,
  type HistogramRow,
  withFacts,
} from './release/result.js'
import { type HistogramDiagnostics, Tally } from './tally/tally.js'

/** A histogram that is still taking records. It holds private data: only what `release` returns may be published. */
export interface Histogram<Result = HistogramResult> extends HistogramFacts {
  /** Takes in a batch of records. Caps hold across batches. If it throws, nothing of the batch was taken in. */
  add(records: HistogramRecords): this
  /** Adds the noise. A second call returns the same result and spends nothing. */
  release(): Result
  /** How much was dropped or clipped. **This is secret.** */
  diagnostics(): HistogramDiagnostics
}

/** What is certain of counts and of sums. */
interface OneLaw<Law> {
  readonly sensitivity: number
  readonly noise: Law
}

/** What is certain of means. */
interface TwoLaws {
  readonly count: HistogramPart<DiscreteLaplaceLaw>
  readonly sum: HistogramPart<LaplaceLaw>
}

type HistogramWith<Laws, Row = HistogramRow> = Laws & Histogram<Laws & HistogramResult<Row>>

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
  options: HistogramOptions & { readonly sum: ClippedColumn | ScaledColumn },
): HistogramWith<OneLaw<LaplaceLaw>>
/** Releases the mean of a column by the keys of its records, from a count and a sum at half of ε each. */
export function histogram(
  options: HistogramOptions & { readonly mean: ClippedColumn },
): HistogramWith<TwoLaws, HistogramRow & { count: number; sum: number }>
/** Releases counts, sums or means by the keys of records, as the options say. */
export function histogram(options: HistogramOptions): Histogram
export function histogram(options: HistogramOptions): Histogram {
  const plan = planHistogram(options)
  let tally: Tally | undefined = new Tally(plan)
  let lastDiagnostics: HistogramDiagnostics
  let result: HistogramResult | undefined
  let isCharged = false

  const openTally = (): Tally => {
    if (tally !== undefined) return tally
    const state = result ? 'has been released' : 'lost its counts when its release failed part way'
    throw new LaplaceError('ALREADY_RELEASED', `This histogram ${state}. Make a new one, which spends epsilon anew.`)
  }

  const self: Histogram = withFacts(plan, {
    add(records: HistogramRecords): Histogram {
      openTally().add(records)
      return self
    },
    release(): HistogramResult {
      if (result !== undefined) return result
      const { cells, diagnostics } = openTally().total()
      // A release that failed showed nothing, so the next try is the same one release.
      if (!isCharged) charge(plan)
      isCharged = true
      lastDiagnostics = diagnostics
      // With a unit column the cells are a copy, and the tally still has the rows.
      if (consumesCounts(plan) && !('unit' in plan.protection)) tally = undefined
      result = noiseCells(plan, cells)
      tally = undefined
      return result
    },
    diagnostics: (): HistogramDiagnostics => tally?.diagnostics() ?? { ...lastDiagnostics },
  })
  return self
}
