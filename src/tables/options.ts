import type { TypedArray } from '../base/arrays.js'
import type { PrivacyBudget } from '../base/spending.js'
import type { HistogramKey } from '../columns/key-text.js'
import type { Epoch } from '../columns/time/time.js'
import type { NoiseOptions } from '../kernel/sampler.js'

/**
 * The keys of one dimension. All but `'unknown'` are public, so they must not be read off the private data. Its name is
 * its field in a row of the result.
 *
 * - A list of keys, or `{ keys }`.
 * - `{ count }`: the integers from 0 to `count − 1`.
 * - `{ edges }`: bins that are closed on the left, each named by its lower edge.
 * - `{ columns, tuples }`: listed combinations of several columns. The dimension's own name is only a label.
 * - `{ time }`: the day, week, month, year, hour or weekday of a time.
 * - `'unknown'`: whatever the data holds, released above a threshold that `delta` pays for.
 */
export type HistogramDimension =
  | readonly HistogramKey[]
  | TypedArray
  | ({ readonly keys: readonly HistogramKey[] | TypedArray } & ReadsColumn & TakesRest)
  | ({ readonly count: number } & ReadsColumn & TakesRest)
  | ({ readonly edges: readonly number[] } & ReadsColumn & TakesRest)
  | ({ readonly columns: readonly string[]; readonly tuples: readonly (readonly HistogramKey[])[] } & TakesRest)
  | TimeKeys
  | 'unknown'
  | ({ readonly keys: 'unknown'; readonly other?: undefined } & ReadsColumn)

export interface ReadsColumn {
  /** The column that it reads. The default is the dimension's name. */
  readonly column?: string | undefined
}

export interface TakesRest {
  /** One more key, listed last, for the rows that have none of the others or no key at all. */
  readonly other?: string | number | undefined
}

/** Dimensions, by name. */
export type Dimensions = Readonly<Record<string, HistogramDimension>>

/** Keys that are a part of a time. */
export interface TimeKeys {
  /** Holds Dates, timestamps, dates, ISO 8601 text or numbers since 1970. The default is the dimension's name. */
  readonly column?: string | undefined
  /**
   * Days are keyed `'2026-12-01'`, ISO weeks `'2026-W49'`, months `'2026-12'`, years `'2026'`, hours 0 to 23, and
   * weekdays 1 (Monday) to 7.
   */
  readonly time: 'day' | 'week' | 'month' | 'year' | 'hour' | 'weekday'
  /** The first day that counts, written as a day, a week, a month or a year. Those four need a range, which is public. */
  readonly from?: string | undefined
  /** The first day that is left out. */
  readonly to?: string | undefined
  /** Whose clocks and calendar to go by, such as `'Europe/Berlin'`. The default is `'UTC'`. */
  readonly zone?: string | undefined
  /** The unit of a number. Without it, a number must be milliseconds that fall in the years 1980 to 2200. */
  readonly epoch?: Epoch | undefined
  /** Times that have no zone are in UTC. Without it, they are an error under any other `zone`. */
  readonly assumeUtc?: boolean | undefined
}

/** A column whose values are each clipped to public bounds. */
export interface ClippedColumn {
  /** The name of the column. */
  readonly column: string
  /** Smaller values are raised to this. */
  readonly lower: number
  /** Larger values are lowered to this. */
  readonly upper: number
}

/** A column that is added up. */
export interface SummedColumn extends ClippedColumn {
  /** Clips each unit's total in each cell to the bounds, in place of each value. It needs `maxCells`. */
  readonly clip?: 'cellTotal' | undefined
}

/** A column of which a quantile is taken. */
export interface QuantileColumn extends ClippedColumn {
  /** The share of the values that lie below it: 0.5 for the median. */
  readonly at: number
  /** The answer is `lower` plus a whole number of these. The default is a thousandth of the range. */
  readonly step?: number | undefined
}

/** A column whose values are scaled down until each unit's magnitudes add up to at most `maxTotal`. */
export interface ScaledColumn {
  /** The name of the column. */
  readonly column: string
  /** The most that the magnitudes of one unit's values add up to. */
  readonly maxTotal: number
}

/** What the values of a histogram are. A `'scaledSum'` is a sum under `maxTotal`. */
export type HistogramMeasure =
  | { readonly kind: 'count' }
  | ({ readonly kind: 'sum' } & SummedColumn)
  | ({ readonly kind: 'mean' } & ClippedColumn)
  | ({ readonly kind: 'scaledSum' } & ScaledColumn)

/** Who is protected. Exactly one of `rowIsUnit`, `unit` and `counted` must say. */
export interface ProtectionFields {
  /** Each row is one person. */
  readonly rowIsUnit?: boolean | undefined
  /** The column that names the person. It needs a cap. */
  readonly unit?: string | undefined
  /** Keeps this many rows of each unit at most, chosen at random. */
  readonly maxContributions?: number | undefined
  /** Keeps this many cells of each unit at most, chosen at random. Measures that add up rows need `maxPerCell` too. */
  readonly maxCells?: number | undefined
  /** Keeps this many rows of each unit in each cell at most, chosen at random. It goes with `maxCells`. */
  readonly maxPerCell?: number | undefined
  /** The rows hold counts that were capped elsewhere, so that one person changes them by `sensitivity` in all. */
  readonly counted?: { readonly column: string; readonly sensitivity: number } | undefined
}

/** The settings that every release from records has. */
export interface SettingsFields extends ProtectionFields, NoiseOptions {
  /** The privacy loss of the whole release. */
  readonly epsilon: number
  /** The chance allowed that a key held by one unit alone is shown. Only `'unknown'` dimensions spend it. */
  readonly delta?: number | undefined
  /**
   * What to do where a unit or a value is null, undefined or not finite. The default is `'error'`. Under `'skip'`, a row
   * with no value is left out of the measures that read it, and one with no unit is left out of all.
   */
  readonly missing?: 'error' | 'skip' | undefined
  /** Charged by `release`. A release that does not fit is an error. */
  readonly budget?: PrivacyBudget | undefined
}

/** The settings of a histogram. */
export interface HistogramFields<By = Dimensions> extends SettingsFields {
  /** The dimensions, by name. `{}` gives one cell. */
  readonly by: By
  /** Releases sums in place of counts. */
  readonly sum?: SummedColumn | ScaledColumn | undefined
  /** Releases means in place of counts. */
  readonly mean?: ClippedColumn | undefined
  /** Leaves out the rows whose noisy value is smaller. It costs no privacy. */
  readonly hideBelow?: number | undefined
}

/** One measure of a table. */
export type TableMeasure = {
  /**
   * Its part of ε, beside the other measures of all the tables. For a count under `consistent`, it also says how much
   * its error matters. The default is 1.
   */
  readonly weight?: number | undefined
} & (
  | { readonly kind: 'count' | 'distinct' }
  | {
      readonly kind: 'cumulative'
      /** The dimension of its table along which the counts are added up. */
      readonly along: string
    }
  | ({ readonly kind: 'sum' } & (SummedColumn | ScaledColumn))
  | ({ readonly kind: 'mean' | 'variance' } & ClippedColumn)
  | ({ readonly kind: 'quantile' } & QuantileColumn)
)

/** One table of a report. */
export interface TableOptions {
  /** Its keys: names of dimensions, or of some columns of a list of tuples. `[]` gives one cell. */
  readonly by: readonly string[]
  /** Its measures, by the name of their field in a row. The default is one count, named `count`. */
  readonly measures?: { readonly [name: string]: TableMeasure } | undefined
  /** Leaves out the rows whose first count, or with no count whose first measure, is smaller. It costs no privacy. */
  readonly hideBelow?: number | undefined
}

/** The settings of a report. */
export interface ReportFields<Tables = Record<string, TableOptions>, Crossed = Dimensions, Consistent = boolean>
  extends SettingsFields {
  /** The dimensions, by name. A row counts in every table for which it has keys. */
  readonly dimensions?: Crossed | undefined
  /** The tables, by name. */
  readonly tables: Tables
  /** Leaves a row out of every table if it lacks a key in any dimension. */
  readonly outside?: 'skip' | undefined
  /**
   * The counts of all tables with public keys and no `hideBelow` pool their ε, and agree wherever the tables overlap. It
   * needs `outside: 'skip'`, or `other` on each dimension that only some of them use.
   */
  readonly consistent?: Consistent | undefined
}

type Without<Name extends keyof ProtectionFields> = { readonly [Absent in Name]?: undefined }
type Caps = 'maxContributions' | 'maxCells' | 'maxPerCell'

/** Lets a plan name its privacy unit in exactly one way. */
export type OnePrivacyUnit =
  | ({ readonly rowIsUnit: boolean } & Without<'unit' | 'counted' | Caps>)
  | ({ readonly unit: string; readonly rowIsUnit?: false | undefined } & Without<'counted'>)
  | ({ readonly counted: object; readonly rowIsUnit?: false | undefined } & Without<'unit' | Caps>)

/**
 * The options of `histogram`. Exactly one of `rowIsUnit`, `unit` and `counted` says who is protected.
 *
 * @interface
 */
export type HistogramOptions<By = Dimensions> = HistogramFields<By> & OnePrivacyUnit

/**
 * The options of `tabulate`. Exactly one of `rowIsUnit`, `unit` and `counted` says who is protected.
 *
 * @interface
 */
export type ReportOptions<
  Tables = Record<string, TableOptions>,
  Crossed = Dimensions,
  Consistent = boolean,
> = ReportFields<Tables, Crossed, Consistent> & OnePrivacyUnit
