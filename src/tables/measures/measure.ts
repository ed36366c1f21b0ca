// What a measure is. Each is one file, which says what a row adds, the sensitivity, the estimate and the SQL.
import { conflict, finiteNumber } from '../../base/options.js'
import type { LawKind, Sampler } from '../../kernel/sampler.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { CapNeeded, Protection } from '../bounding/protection.js'
import { columnName } from '../keys/domain.js'
import type { ClippedColumn } from '../options.js'
import type { Rows } from '../rows.js'

/** One number a cell. Which type it is follows from the plan, never from the data. */
export type CellValues = Float64Array | Int32Array

/** A measure's kind, and its other options as they were checked. */
export interface MeasureTerms {
  readonly kind: string
}

export interface Measure<Terms = MeasureTerms> {
  /** What a release says of it. */
  readonly terms: Terms
  readonly needs: CapNeeded
  /** Whether one of its parts is a count, which can pick unknown keys. */
  readonly hasCount?: boolean
  plan(share: Share): Method
}

/** What a plan gives a measure. */
export interface Share {
  readonly epsilon: number
  readonly protection: Protection
  /** The noise that makes a total of this sensitivity private at this ε. */
  calibrate(kind: LawKind, sensitivity: number, epsilon: number): Calibration
}

export interface Calibration {
  readonly epsilon: number
  readonly sensitivity: number
  readonly sampler: Sampler
  readonly noise: DiscreteLaplaceLaw | LaplaceLaw
}

/** How a measure is released. */
export interface Method {
  readonly parts: readonly Part[]
  /** The bounds that each value is clipped to, if it is. */
  readonly clip?: ClippedColumn
  /** What a summary calls one value, if not by the measure's kind. */
  readonly noun?: string
  /** A sentence on how values are bounded, if `clip` does not say it. `number` writes a number. */
  readonly boundsInWords?: (number: (value: number) => string) => string
  /** The released values, from the noisy parts alone. Without it, they are the one part. */
  readonly estimate?: (noisy: readonly CellValues[]) => CellValues
  /** With `estimate`: holds a cell's true value, from its noisy parts. */
  readonly interval?: (noisy: readonly number[], options: AccuracyOptions) => Interval
  /** With `estimate`: the most that the noise moves the value of a cell that keeps this many rows. */
  readonly errorBound?: (rows: number, options: AccuracyOptions) => number
  /** For a value that is chosen rather than noised, in place of any interval. */
  readonly rankError?: (options: AccuracyOptions) => number
}

/** A total that rows add to, and that is noised. */
export interface Part extends Calibration {
  readonly name: string
  /** The column of numbers that it reads. */
  readonly column: string | undefined
  /** Whether a row's amount is the point of a grid at which it is counted, rather than something to add up. */
  readonly countsPoints?: boolean
  /** What each row adds, from that column. Without a column, a row adds 1. */
  amountsOf(values: Float64Array, rows: Rows): Float64Array
  /** The same in SQL, as a wide integer. */
  readonly amountSql: (value: string, sql: RowSql) => string
  newTotals(size: number): Totals
}

/** A part's true total in each cell. They are secret. */
export interface Totals {
  /** Makes room for rows in cells below `size`, which may fail, and gives the step that adds them, which cannot. */
  prepare(cells: Int32Array, amounts: Float64Array | undefined, size: number): () => void
  /** Adds what a database has added up, or under `countsPoints` the rows that it counted at a point. */
  addTotal(cell: number, total: bigint, point: number): void
  /** The noisy totals of these cells, or of all. */
  noise(cells: readonly number[] | undefined): CellValues
}

/** What a measure may write in SQL about the rows that the cap kept. Each takes and gives expressions. */
export interface RowSql {
  double(value: number): string
  truncate(double: string): string
  /** A double below 2⁶³, rounded toward zero to an integer type that holds ±2¹²⁰. */
  wide(double: string): string
  /** Of two wide integers, rounded toward zero. */
  quotient(dividend: string, divisor: string): string
  /** Adds a column to the rows, and gives its name. */
  define(expression: string): string
  /** The window of all of a unit's rows. */
  readonly overUnit: string
  /** The window of all of a unit's rows in one cell. */
  readonly overCell: string
}

export function intervalOf({ interval, parts }: Method, noisy: readonly number[], options: AccuracyOptions): Interval {
  return interval ? interval(noisy, options) : parts[0].noise.interval(noisy[0], options)
}

/** Ends the error for bounds that were not given. */
export const FINDING_BOUNDS = 'Do not read bounds off the data: chooseBounds finds them privately.'
export const CLIP_OPTIONS: readonly string[] = ['column', 'lower', 'upper']

export function readClipped(path: string, given: Partial<ClippedColumn>): ClippedColumn {
  const column = columnName(`${path}.column`, given.column)
  const absent = (['lower', 'upper'] as const).find((bound) => given[bound] === undefined)
  if (absent) throw conflict(`${path}.${absent} must be a finite number, but it is missing. ${FINDING_BOUNDS}`)
  const lower = finiteNumber(`${path}.lower`, given.lower) + 0
  const upper = finiteNumber(`${path}.upper`, given.upper) + 0
  if (lower > upper) throw conflict(`${path}.lower is ${lower}, which is above ${path}.upper, ${upper}.`)
  if (lower === 0 && upper === 0) throw conflict(`${path}.lower and ${path}.upper are both 0, which leaves nothing.`)
  return { column, lower, upper }
}

export function clipped(value: number, { lower, upper }: Interval): number {
  return Math.min(Math.max(value, lower), upper)
}

export function clippedSql(value: string, { lower, upper }: Interval, sql: RowSql): string {
  return `least(greatest(${value}, ${sql.double(lower)}), ${sql.double(upper)})`
}
