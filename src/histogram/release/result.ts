import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { Protection } from '../caps/protection.js'
import type { CellValues, Part } from '../measures/measure.js'
import type { HistogramKey, HistogramMeasure } from '../options.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import { expectedEmptyShown } from '../plan/large-domain.js'
import type { TrueCells } from '../tally/true-cells.js'
import { histogramJson, type ReleaseJson } from './format.js'
import { frozenWith } from './frozen.js'
import { chargeAndNoise } from './noising.js'
import { type NoisyTable, rowsOf, spreadOut } from './noisy-cells.js'
import { checkedJson } from './stored-cells.js'

/** The counts or the sums of a release that needs both. */
export interface HistogramPart<Law> {
  /** Its half of ε. */
  readonly epsilon: number
  /** The most that one unit changes all of its cells together. */
  readonly sensitivity: number
  /** The law of its noise. */
  readonly noise: Law
}

/** What is certain of counts and of sums. */
export interface OneLaw<Law> {
  /** The most that one unit changes all of the values together. */
  readonly sensitivity: number
  /** The law of the noise on each value. */
  readonly noise: Law
}

/** What is certain of means. */
export interface TwoLaws {
  /** The counts behind the means. */
  readonly count: HistogramPart<DiscreteLaplaceLaw>
  /** The sums behind the means. */
  readonly sum: HistogramPart<LaplaceLaw>
}

/** What is known of a histogram before any data. */
export interface HistogramFacts {
  /** The privacy loss of the whole release. */
  readonly epsilon: number
  /** The δ spent, which is 0 when the keys are public. */
  readonly delta: number
  /** Who is protected, and the caps. */
  readonly protection: Protection
  /** What the values are, and their bounds. */
  readonly measure: HistogramMeasure
  /** The most that one unit changes all of the values together. A mean has none: see `count` and `sum`. */
  readonly sensitivity: number | undefined
  /** The law of the noise on each value. A mean has none: see `count` and `sum`. */
  readonly noise: DiscreteLaplaceLaw | LaplaceLaw | undefined
  /** The counts behind a mean, or those that pick the unknown keys of a sum. */
  readonly count: HistogramPart<DiscreteLaplaceLaw> | undefined
  /** The sums, wherever there is a `count` too. */
  readonly sum: HistogramPart<LaplaceLaw> | undefined
  /** The least noisy count at which an unknown key is released. Public keys have none. */
  readonly threshold: number | undefined
  /** Smaller values are left out of `rows()` and the JSON. */
  readonly hideBelow: number | undefined
  /** For counts with public keys and `hideBelow`, how many cells would pass by noise alone if all were empty. */
  readonly expectedEmptyShown: number | undefined
  /** The back end that adds the noise here. */
  readonly backend: 'wasm' | 'js'
}

/** One cell: its key in each column, and its noisy value. */
export interface HistogramRow {
  [column: string]: HistogramKey
  /** With its noise. */
  value: number
}

/** TypeScript cannot call `reduce` on a union of typed arrays unless they share one signature. */
export interface Reducible {
  /** As on any typed array. */
  reduce<Total>(step: (total: Total, value: number, index: number) => Total, start: Total): Total
}

/** A released histogram. All of it is safe to publish. */
export interface HistogramResult<Row = HistogramRow> extends HistogramFacts {
  /**
   * With public keys, every cell, the last dimension varying fastest. With unknown keys, or past 2²⁸ cells, one
   * value for each row.
   *
   * It is a `Float64Array`, but for counts in over 2²⁵ public cells at a scale of at most 2²⁴. Those are an
   * `Int32Array`, and stop at 2³¹ − 1.
   */
  readonly values: (Float64Array | Int32Array) & Reducible
  /** The cells with their keys, but for those under `hideBelow`. */
  rows(): IterableIterator<Row>
  /** The versioned form that `JSON.stringify` writes and `parseRelease` reads. */
  toJSON(): ReleaseJson
}

export function histogramFacts(plan: HistogramPlan): HistogramFacts {
  const [{ measures, parts, selection, hide }] = plan.tables
  const [counts, sums] = ['count', 'sum'].map((name) => parts.find((part) => part.name === name))
  const shown = measures[0].estimate ? undefined : (sums ?? counts)
  return {
    epsilon: plan.epsilon,
    delta: plan.delta,
    protection: plan.protection,
    measure: measures[0].terms,
    sensitivity: shown?.sensitivity,
    noise: shown?.noise,
    count: sums && counts && partFacts(counts),
    sum: counts && sums && partFacts(sums),
    threshold: selection?.threshold,
    hideBelow: hide?.least,
    expectedEmptyShown: expectedEmptyShown(plan.tables[0]),
    get backend() {
      return parts[0].sampler.backend
    },
  }
}

export function partFacts<Law>({ epsilon, sensitivity, noise }: Part): HistogramPart<Law> {
  return Object.freeze({ epsilon, sensitivity, noise: noise as Law })
}

/** Charges the plan's budget, noises the cells and gives the result. */
export function releaseCells(plan: HistogramPlan, cells: TrueCells): HistogramResult {
  return resultOf(plan, chargeAndNoise(plan, cells))
}

/** The result is given noisy cells and public facts, and nothing else. */
export function resultOf(plan: HistogramPlan, [noisy]: readonly NoisyTable[]): HistogramResult {
  const [table] = plan.tables
  const [{ values, parts }] = noisy.measures
  const halves = parts.length > 1 ? table.parts.map(({ name }, at) => [name, parts[at]] as const) : []
  let everyCell: CellValues | undefined
  return frozenWith(histogramFacts(plan), {
    get values(): CellValues {
      everyCell ??= spreadOut(table.domain, noisy, values)
      return everyCell
    },
    rows: () => rowsOf(table, noisy, [...halves, ['value', values]]) as IterableIterator<HistogramRow>,
    toJSON: () => checkedJson<ReleaseJson>(plan, [noisy], () => histogramJson(plan, noisy)),
  })
}
