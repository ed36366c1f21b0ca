import type { HistogramKey } from '../../columns/key-text.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { HistogramMeasure } from '../options.js'
import type { BoundedError, ReleasedIntervals, ReportFacts, TableFacts } from './report-types.js'

/** What is known of a histogram before any data. */
export interface HistogramFacts extends Omit<ReportFacts, 'tables'>, Omit<TableFacts, 'by' | 'measures'>, BoundedError {
  /** What the values are, and their bounds. */
  readonly measure: HistogramMeasure
  /** The most that one unit changes all of the values together. A mean has none. */
  readonly sensitivity: number | undefined
  /** The distribution of the noise on each value. A mean has none: use `errorBound` and `interval`. */
  readonly noise: DiscreteLaplaceLaw | LaplaceLaw | undefined
}

/** One cell: its key in each column, and its noisy value. */
export type HistogramRow<Keys = Record<string, HistogramKey>> = Keys & {
  /** With its noise. */
  value: number
}

export interface ReleasedHistogram<Row> extends HistogramFacts, ReleasedIntervals {
  /** The cells with their keys, but for those that a threshold or `hideBelow` left out. */
  rows(): IterableIterator<Row>
}
