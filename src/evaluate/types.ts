import type { HistogramRecords } from '../columns/records.js'

/** What `evaluate` tries. */
export interface EvaluateOptions {
  /** How many releases are made with each combination of settings. The default is 20. */
  readonly runs?: number | undefined
  /** The values to try, by their path in the plan, such as `'tables.shops.measures.spend.upper'`. Every combination is tried. */
  readonly vary?: Readonly<Record<string, readonly unknown[]>> | undefined
}

/** What a function that gives `evaluate` its records fills, directly or through `readInto`. */
export interface StandIn {
  /** Takes in one batch of records, which may be changed afterwards. */
  add(records: HistogramRecords): this
  /** Takes in an iterable or an async iterable, of row objects or of batches. */
  addAll(source: Iterable<object> | AsyncIterable<object>): Promise<this>
  /** Throws, since nothing can be released from it. */
  release(): never
}

/** The size of an error, over cells and runs. */
export interface ErrorSize {
  /** Its mean. */
  readonly bias: number
  /** The root of its mean square. */
  readonly rmse: number
}

/**
 * The error of one measure: what was released, minus the truth. Its own four figures are over the cells that were shown
 * with a value, and are NaN if there were none.
 */
export interface MeasureErrors extends ErrorSize {
  /** The median size of the error as a share of the truth, where that is not 0. */
  readonly medianRelativeError: number
  /** How often the 95% intervals held the truth. It is NaN for a quantile, which has none. */
  readonly coverage: number
  /** The error over every cell of the true table, where one that is not shown, or has no value, is read as 0. */
  readonly overall: ErrorSize
  /** What each step adds to `overall`. The biases add up to its bias. */
  readonly costs: {
    /** Rows that the cap left out. */
    readonly cap: ErrorSize
    /** Values that were clipped, scaled down or rounded to a quantile's grid. */
    readonly clipping: ErrorSize
    /** Cells that were not shown, or had no value. */
    readonly threshold: ErrorSize
    /** The noise in the cells that were shown. */
    readonly noise: ErrorSize
  }
  /** Whether no other trial with the same ε and δ has a lower `overall.rmse`. */
  readonly isBest: boolean
}

/** The errors of one table. */
export interface TableErrors {
  /** The share of the true table's occupied cells that are released. */
  readonly keysShown: number
  /** By name. */
  readonly measures: Readonly<Record<string, MeasureErrors>>
}

/** The errors with one combination of settings. **They are not private.** */
export interface Trial {
  /** Says that this is not private, wherever it is logged or stored. */
  readonly warning: string
  /** The value of each path in `vary`. */
  readonly settings: Readonly<Record<string, unknown>>
  /** Whether it has the lowest geometric mean of all its measures' `overall.rmse`, among trials with the same ε and δ. */
  readonly isBest: boolean
  /** By name. */
  readonly tables: Readonly<Record<string, TableErrors>>
}
