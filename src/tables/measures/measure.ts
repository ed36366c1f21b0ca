// What a measure is. Each is one file, which says what a row adds, the sensitivity, the estimate and the SQL.
import { conflict, finiteNumber } from '../../base/options.js'
import type { LawKind, Sampler } from '../../kernel/sampler.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import type { CapNeeded, Protection } from '../bounding/protection.js'
import type { Domain } from '../keys/domain.js'
import { columnName } from '../keys/read-dimensions.js'
import type { ClippedColumn } from '../options.js'
import type { Units } from '../rows.js'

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
  /** Whether it counts rows or units, and so can pick unknown keys and be what `hideBelow` goes by. */
  readonly isCount?: boolean
  /** The measures of one table that have the same key are planned together, by the first of them. */
  readonly joint?: { readonly key: string; plan(members: readonly Member[]): Method[] }
  plan(share: Share): Method
}

export interface Member {
  readonly terms: MeasureTerms
  readonly share: Share
}

/** What a plan gives a measure. */
export interface Share {
  readonly epsilon: number
  readonly protection: Protection
  /** The cells of its table. */
  readonly domain: Domain
  /** Whether its table leaves rows out for their noise. */
  readonly picksRows: boolean
  /** For a release that is read back: what was chosen when it was made, which a later planner might not choose. */
  readonly stored: StoredChoices | undefined
  /** The noise that makes a total of this sensitivity private at this ε. */
  calibrate(kind: LawKind, sensitivity: number, epsilon: number): Calibration
}

export interface StoredChoices {
  /** For formats in which an empty cell has a mean, and each quantile stands alone. */
  readonly hasOldRules: boolean
  readonly epsilon?: number | undefined
  readonly height?: number | undefined
}

export interface Calibration {
  readonly epsilon: number
  readonly sensitivity: number
  readonly sampler: Sampler
  readonly noise: DiscreteLaplaceLaw | LaplaceLaw
}

/** How a measure is released: its parts are noised, and its values follow from what was drawn and nothing else. */
export interface Method {
  readonly parts: readonly Part[]
  /** The noise that a release states, if it is not that of the first part. */
  readonly calibration?: Calibration
  /** The levels of its tree, if it has one. */
  readonly height?: number
  /** The bounds that each value is clipped to, if it is. */
  readonly clip?: ClippedColumn
  /** What a summary calls one value, if not by the measure's kind. */
  readonly noun?: string
  /** A sentence on how values are bounded, if `clip` does not say it. `number` writes a number. */
  readonly boundsInWords?: (number: (value: number) => string) => string
  /** Its own numbers among those drawn for a part that several measures share. */
  readonly sliceOf?: (drawn: CellValues) => CellValues
  /** How many numbers are drawn for each part, if not one a cell. */
  readonly drawnSize?: number
  /** Without it, the values are the one part as it was drawn. */
  readonly estimate?: (drawn: readonly CellValues[]) => Estimate
  /** The most that the noise moves a value, if that is not the noise's own bound. */
  readonly errorBound?: (options: AccuracyOptions) => number
  /** The same, for a measure whose error depends on how many rows the cell keeps. */
  readonly errorBoundAt?: (rows: number, options: AccuracyOptions) => number
  /** For a value that is fitted to many noisy counts. */
  readonly standardError?: (cell: number) => number
  /** For a value that is chosen rather than noised, in place of any interval. */
  readonly rankError?: (options: AccuracyOptions) => number
}

/** The released values of a measure. */
export interface Estimate {
  readonly values: CellValues
  /** Holds a cell's true value. A quantile has none. */
  readonly intervalAt: ((cell: number, options: AccuracyOptions) => Interval) | undefined
}

/** A total that rows add to, and that is noised. */
export interface Part extends Calibration {
  readonly name: string
  /** The column of numbers that it reads. A row with no value there adds nothing. */
  readonly column: string | undefined
  /** Whether a row's amount is the point of a grid at which it is counted, rather than something to add up. */
  readonly countsPoints?: boolean
  /** What each row adds. Without it, a row adds 1. */
  readonly amountsOf?: (values: Float64Array, rows: PartRows) => Float64Array
  /** The same in SQL, as a wide integer that is NULL where the value is. */
  readonly amountSql?: (value: string, sql: RowSql) => string
  /**
   * Whether it reads all of a unit's rows in each cell that the cap keeps, whatever `maxPerCell` says. In SQL each of
   * those rows then has the whole amount, and one of them is counted.
   */
  readonly readsWholeCells?: boolean
  newTotals(size: number): Totals
}

/** The rows of one table that a part can use. */
export interface PartRows {
  /** Each row's cell in the table. It may be `ABSENT` only where there are no `units`. */
  readonly cells: Int32Array
  /** Its cell among all the dimensions crossed, which is what `maxCells` counts. */
  readonly crossed: Int32Array
  readonly units: Units | undefined
}

/** A part's true total in each cell. They are secret. */
export interface Totals {
  /** Makes room for rows in cells below `size`, which may fail, and gives the step that adds them, which cannot. */
  prepare(cells: Int32Array, amounts: Float64Array | undefined, size: number): () => void
  /** Adds what a database has added up, or under `countsPoints` the rows that it counted at a point. */
  addTotal(cell: number, total: bigint, point: number): void
  /** The noisy totals of these cells, or of all. Under `mayOverwrite`, the true ones need not be kept. */
  noise(cells: Int32Array | undefined, mayOverwrite?: boolean): CellValues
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
  /** The same for a cell of the part's own table, which may be coarser. */
  overTableCell(): string
  /** A value that is NULL in the rows for which the part's table has no keys. */
  inTable(value: string): string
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

/** NULL stays NULL, which `least` and `greatest` would not ensure in DuckDB. */
export function clippedSql(value: string, { lower, upper }: Interval, sql: RowSql): string {
  return withinSql(value, sql.double(lower), sql.double(upper))
}

export function withinSql(value: string, lower: string, upper: string): string {
  return `CASE WHEN ${value} < ${lower} THEN ${lower} WHEN ${value} > ${upper} THEN ${upper} ELSE ${value} END`
}
