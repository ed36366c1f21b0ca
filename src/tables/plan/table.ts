import type { Projection } from '../keys/projection.js'
import type { Measure, MeasureTerms, Method, Part } from '../measures/measure.js'

/** A table as it was asked for. */
export interface TableRequest<Terms = MeasureTerms> extends Projection {
  readonly name: string
  /** Where the options have it, for errors. A histogram's one table has none. */
  readonly path: string
  readonly measures: readonly MeasureRequest<Terms>[]
  /** Rows are left out unless the measure at this index is at least `least`. */
  readonly hide: { readonly measure: number; readonly least: number } | undefined
}

export interface MeasureRequest<Terms = MeasureTerms> {
  readonly name: string
  readonly measure: Measure<Terms>
  readonly weight: number
}

export interface PlannedMeasure<Terms = MeasureTerms> extends Method {
  readonly name: string
  readonly terms: Terms
  readonly weight: number
  readonly epsilon: number
  readonly isCount: boolean
  /** Whether its values are fitted to those of other tables. It then has no parts if its share of ε is 0. */
  readonly isConsistent: boolean
}

export interface Table<Terms = MeasureTerms> extends Omit<TableRequest<Terms>, 'measures'> {
  readonly measures: readonly PlannedMeasure<Terms>[]
  /** Those of the measures, each once, after any count that picks keys. */
  readonly parts: readonly Part[]
  /** For unknown keys: a key is released if this count, with its noise, reaches the threshold. */
  readonly selection: { readonly count: Part; readonly threshold: number } | undefined
  /** The optional dimensions in which a row needs a key to be in this table. */
  readonly requires: readonly number[]
  /** Whether its cells are the plan's crossed cells, in the same order. */
  readonly isCrossed: boolean
}

/** Whether a table leaves rows out for their noise. Any other releases every cell of a dense domain. */
export function picksRows({ domain, hide }: Pick<Table, 'domain' | 'hide'>): boolean {
  return !domain.isPublic || hide !== undefined
}

/** The columns of numbers of which a row needs one to be of any use to a table, or undefined if it needs none. */
export function columnsNeededBy({ measures }: Table): string[] | undefined {
  const columns = measures.map(({ parts }) => parts[0]?.column)
  return columns.every((column) => column !== undefined) ? [...new Set(columns)] : undefined
}
