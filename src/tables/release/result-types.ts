import type { HistogramKey } from '../../columns/key-text.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { Protection } from '../bounding/protection.js'
import type { HistogramMeasure } from '../options.js'
import type { ReleaseJson } from './format.js'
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
