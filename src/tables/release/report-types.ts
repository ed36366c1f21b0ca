import type { HistogramKey } from '../../columns/key-text.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { Protection } from '../bounding/protection.js'
import type { TableMeasure, TableOptions } from '../options.js'
import type { ReportJson } from './report-format.js'
import type { HistogramPart, Reducible } from './result-types.js'

/** How sure a bound on a measure's error must be. */
export interface ExpectedErrorOptions extends AccuracyOptions {
  /** How many rows the cell keeps. The error of a mean or a variance depends on it, and that of the others does not. */
  readonly rows?: number | undefined
}

/** What is known of any measure before any data. Its checked options are there too. */
export interface MeasureFacts<Kind = TableMeasure['kind']> {
  /** What the values are. */
  readonly kind: Kind
  /** Its weight in the sharing of ε. */
  readonly weight: number
  /** Its share of ε. */
  readonly epsilon: number
  /** The most that one unit changes its totals in all cells together. For a quantile, their ranks. */
  readonly sensitivity: number
}

/** What is known of a count, a sum, a mean or a variance. */
export interface NoisedMeasure<Kind = TableMeasure['kind']> extends MeasureFacts<Kind> {
  /** The law of the noise on a count or a sum, or on each part of a mean or a variance, to which a row adds 1 in all. */
  readonly noise: Kind extends 'count' ? DiscreteLaplaceLaw : LaplaceLaw
  /** The most that the noise moves a value, with probability at least 1 − beta. */
  errorBound(options: ExpectedErrorOptions): number
}

/** What is known of a quantile. */
export interface RankedMeasure extends MeasureFacts<'quantile'> {
  /** The most rows by which a value's rank misses the one asked for, with probability at least 1 − beta. */
  rankError(options: AccuracyOptions): number
}

/** What is known of a measure of this kind. */
export type FactsOfKind<Kind> = Kind extends 'quantile' ? RankedMeasure : NoisedMeasure<Kind>

/** A released measure of this kind. */
export type ReleasedOfKind<Kind> = Kind extends 'quantile'
  ? RankedMeasure & ReleasedValues
  : NoisedMeasure<Kind> &
      ReleasedValues & {
        /**
         * Holds the true value of `values[cell]`, after any cap or clipping, with probability at least 1 − beta. With
         * public keys, cells that `hideBelow` leaves out of `rows()` keep their places there.
         */
        interval(cell: number, options: AccuracyOptions): Interval
      }

/** What every released measure has. */
export interface ReleasedValues {
  /** With public keys, every cell, the last of `by` varying fastest. Otherwise, and past 2²⁸ cells, one for each row. */
  readonly values: (Float64Array | Int32Array) & Reducible
}

/** The kind of each of a table's measures. */
export type KindsOf<Table> = 'measures' extends keyof Table
  ? {
      readonly [Name in keyof NonNullable<Table['measures']>]: NonNullable<Table['measures']>[Name] extends {
        kind: infer Kind
      }
        ? Kind
        : never
    }
  : { readonly count: 'count' }

/** What is known of a table before any data. */
export interface TableFacts<Kinds = KindsOf<TableOptions>> {
  /** The columns that hold its keys, in order. */
  readonly by: readonly string[]
  /** The least noisy count at which an unknown key is released. Public keys have none. */
  readonly threshold: number | undefined
  /** The count that picks unknown keys: the table's first, or one added for that. */
  readonly keyCount: HistogramPart<DiscreteLaplaceLaw> | undefined
  /** Rows whose first count is smaller are left out of `rows()` and the JSON. */
  readonly hideBelow: number | undefined
  /** With public keys and `hideBelow`, how many cells would pass by noise alone if all were empty. */
  readonly expectedEmptyShown: number | undefined
  /** Its measures, by name. */
  readonly measures: { readonly [Name in keyof Kinds]: FactsOfKind<Kinds[Name]> }
}

/** A released table. */
export interface ReleasedTable<Kinds = KindsOf<TableOptions>> extends Omit<TableFacts<Kinds>, 'measures'> {
  /** Its measures, by name. */
  readonly measures: { readonly [Name in keyof Kinds]: ReleasedOfKind<Kinds[Name]> }
  /** The cells, but for those under `hideBelow`, each with a field for each key and each measure. */
  rows(): IterableIterator<
    Record<string, HistogramKey> & (string extends keyof Kinds ? unknown : Record<keyof Kinds, number>)
  >
}

/** What is known of a report before any data. */
export interface ReportFacts<Tables = Record<string, TableOptions>> {
  /** The privacy loss of all the tables together. */
  readonly epsilon: number
  /** The δ spent, which is 0 when the keys of every table are public. */
  readonly delta: number
  /** Who is protected, and the caps. */
  readonly protection: Protection
  /** The tables, by name. */
  readonly tables: { readonly [Name in keyof Tables]: TableFacts<KindsOf<Tables[Name]>> }
  /** The back end that adds the noise here. */
  readonly backend: 'wasm' | 'js'
}

/** A released report. All of it is safe to publish. */
export interface ReportResult<Tables = Record<string, TableOptions>> extends Omit<ReportFacts<Tables>, 'tables'> {
  /** The tables, by name. */
  readonly tables: { readonly [Name in keyof Tables]: ReleasedTable<KindsOf<Tables[Name]>> }
  /** The versioned form that `JSON.stringify` writes and `parseRelease` reads. */
  toJSON(): ReportJson
}
