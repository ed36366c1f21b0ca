import type { HistogramKey } from '../../columns/key-text.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { Protection } from '../bounding/protection.js'
import type { Dimensions, TableMeasure, TableOptions } from '../options.js'
import type { ByOf, KeysOfRow, KindsOf } from '../plan-types.js'

/** How sure a bound on a measure's error must be. */
export interface ExpectedErrorOptions extends AccuracyOptions {
  /** How many rows the cell keeps. The error of a mean or a variance depends on it, and that of the others does not. */
  readonly rows?: number | undefined
}

export interface BoundedError {
  /** The most that the noise moves a value, with probability at least 1 − beta. */
  errorBound(options: ExpectedErrorOptions): number
}

/** What is known of any measure before any data. Its checked options are there too. */
export interface MeasureFacts<Kind = TableMeasure['kind']> {
  /** What the values are. */
  readonly kind: Kind
  /** Its weight in the sharing of ε. */
  readonly weight: number
  /** Its share of ε. Under `consistent`, that of a count may be 0: it is then worked out from other tables. */
  readonly epsilon: number
  /** The most that one unit changes all the totals together that its noise goes on. */
  readonly sensitivity: number
}

/** What is known of any measure but a quantile. */
export interface NoisedMeasure<Kind = TableMeasure['kind'], Law = DiscreteLaplaceLaw | LaplaceLaw>
  extends MeasureFacts<Kind>,
    BoundedError {
  /**
   * The distribution of the noise as it is drawn. That is the error of a plain count or a sum. For any other measure,
   * use `errorBound` and `interval`.
   */
  readonly noise: Law
}

/** What is known of a count, a count of distinct units or a cumulative count. */
export interface CountingMeasure<Kind = 'count' | 'distinct' | 'cumulative', Law = DiscreteLaplaceLaw>
  extends NoisedMeasure<Kind, Law> {
  /** The standard deviation of the noise in a cell. For a cumulative count, it is that before it is made never to fall. */
  standardError(cell: number): number
}

/** What is known of a quantile. */
export interface RankedMeasure extends MeasureFacts<'quantile'> {
  /** The distance between the points of its grid. Values are rounded to those points before they are ranked. */
  readonly step: number
  /**
   * The most rows by which a value's rank misses the one asked for, with probability at least 1 − beta. The value may be
   * off by half a `step` more.
   */
  rankError(options: AccuracyOptions): number
}

type FactsOfKind<Kind, Consistent> = Kind extends 'quantile'
  ? RankedMeasure
  : Kind extends 'count'
    ? CountingMeasure<Kind, [Consistent] extends [true] ? DiscreteLaplaceLaw | undefined : DiscreteLaplaceLaw>
    : Kind extends 'distinct' | 'cumulative'
      ? CountingMeasure<Kind>
      : NoisedMeasure<Kind, LaplaceLaw>

type ReleasedOfKind<Kind, Consistent> = Kind extends 'quantile'
  ? RankedMeasure & ReleasedValues
  : FactsOfKind<Kind, Consistent> & ReleasedIntervals

/** What every released measure has. */
export interface ReleasedValues {
  /**
   * One for each of `rows()`, in the same order. A mean or a variance is NaN where the cell cannot be told from an empty one.
   *
   * It is a `Float64Array`, but for counts in over 2²⁵ public cells, with no `hideBelow`, at a scale of at most 2²⁴. Those
   * are an `Int32Array`, and stop at 2³¹ − 1.
   */
  readonly values: (Float64Array | Int32Array) & {
    /** TypeScript cannot call `reduce` on a union of typed arrays unless they share one signature. */
    reduce<Total>(step: (total: Total, value: number, index: number) => Total, start: Total): Total
  }
}

/** What every released measure but a quantile has. */
export interface ReleasedIntervals extends ReleasedValues {
  /** Holds the true value behind `values[row]`, after any cap or clipping, with probability at least 1 − beta. */
  interval(row: number, options: AccuracyOptions): Interval
}

/** What is known of a table before any data. */
export interface TableFacts<Kinds = KindsOf<TableOptions>, Consistent = boolean> {
  /** The columns that hold its keys, in order. */
  readonly by: readonly string[]
  /** The least noisy count at which an unknown key is released. Public keys have none. */
  readonly threshold: number | undefined
  /** The count that picks unknown keys: the table's first, or one that is added for that and is not released. */
  readonly keyCount:
    | { readonly epsilon: number; readonly sensitivity: number; readonly noise: DiscreteLaplaceLaw }
    | undefined
  /** Rows are left out where the first count, or with no count the first measure, is smaller. */
  readonly hideBelow: number | undefined
  /** For a count with public keys and `hideBelow`, how many cells would pass by noise alone if all were empty. */
  readonly expectedEmptyShown: number | undefined
  /** Its measures, by name: each a {@link CountingMeasure}, a {@link NoisedMeasure} or a {@link RankedMeasure}. */
  readonly measures: { readonly [Name in keyof Kinds]: FactsOfKind<Kinds[Name], Consistent> }
}

/** A released table. */
export interface ReleasedTable<Kinds = KindsOf<TableOptions>, Keys = Record<string, HistogramKey>, Consistent = boolean>
  extends Omit<TableFacts, 'measures'> {
  /** Its measures, by name, as in {@link TableFacts}. Each has `values`, and all but quantiles are {@link ReleasedIntervals}. */
  readonly measures: { readonly [Name in keyof Kinds]: ReleasedOfKind<Kinds[Name], Consistent> }
  /**
   * The cells that no threshold or `hideBelow` left out, each with a field for each key and each measure. The last of `by`
   * varies fastest.
   */
  rows(): IterableIterator<
    Keys & (string extends keyof Kinds ? Record<string, HistogramKey> : { -readonly [Name in keyof Kinds]: number })
  >
}

/** What is known of a report before any data. */
export interface ReportFacts<Tables = Record<string, TableOptions>, Consistent = boolean> {
  /** The privacy loss of the whole release. */
  readonly epsilon: number
  /** The δ spent, which is 0 when all keys are public. */
  readonly delta: number
  /** Who is protected, and the caps. */
  readonly protection: Protection
  /** The tables, by name. */
  readonly tables: { readonly [Name in keyof Tables]: TableFacts<KindsOf<Tables[Name]>, Consistent> }
  /** The back end that adds the noise here. */
  readonly backend: 'wasm' | 'js'
}

export interface ReleasedReport<Tables, Crossed = Dimensions, Consistent = boolean>
  extends Omit<ReportFacts, 'tables'> {
  /** The tables, by name. */
  readonly tables: {
    readonly [Name in keyof Tables]: ReleasedTable<
      KindsOf<Tables[Name]>,
      KeysOfRow<Crossed, ByOf<Tables[Name]>>,
      Consistent
    >
  }
}
