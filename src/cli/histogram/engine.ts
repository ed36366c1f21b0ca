import type { HistogramOptions } from '../../histogram/options.js'
import type { HistogramResult } from '../../histogram/release/result.js'
import { FieldList } from '../input/fields.js'
import type { Inputs, Source } from '../input/source.js'
import type { Settle } from '../ledger.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'

export interface Outcome {
  readonly result: HistogramResult
  /** Secret. It is printed only under --diagnostics. */
  readonly diagnostics: readonly Diagnostic[]
  /** Whether more than half of the rows that passed --where had a key that was missing or outside the domain. */
  readonly mostMatchedNoKey: boolean
}

/** Reads the source and releases the histogram, charging `options.budget`. The options have been checked. */
export type Engine = (source: Source, options: HistogramOptions, session: Session, settle: Settle) => Promise<Outcome>

/** The fields that a histogram reads, and its options with the names that they go by. */
export function inputsOf(given: HistogramOptions): { options: HistogramOptions; inputs: Inputs } {
  const fields = new FieldList()
  fields.addDimensions(given.by)
  if (given.unit !== undefined) fields.addUnit(given.unit)
  let options = given
  for (const kind of ['sum', 'mean', 'counted'] as const) {
    const measure = options[kind]
    if (measure) options = { ...options, [kind]: { ...measure, column: fields.addNumber(measure.column) } }
  }
  return { options, inputs: fields.inputs }
}
