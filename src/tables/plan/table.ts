import type { Projection } from '../keys/projection.js'
import type { Measure, MeasureTerms, Method, Part } from '../measures/measure.js'

/** A table as it was asked for. */
export interface TableRequest<Terms = MeasureTerms> extends Projection {
  readonly name: string
  /** Where the options have it, for errors. A histogram's one table has none. */
  readonly path: string
  readonly measures: readonly MeasureRequest<Terms>[]
  /** Rows are left out where the measure at this index is below `least`. */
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
}

export interface Table<Terms = MeasureTerms> extends Omit<TableRequest<Terms>, 'measures'> {
  readonly measures: readonly PlannedMeasure<Terms>[]
  /** Those of the measures, after any count that picks keys. */
  readonly parts: readonly Part[]
  /** For unknown keys: a key is released if this count, with its noise, reaches the threshold. */
  readonly selection: { readonly count: Part; readonly threshold: number } | undefined
}
