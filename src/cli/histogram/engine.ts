import type { HistogramOptions } from '../../histogram/options.js'
import type { HistogramResult } from '../../histogram/release/result.js'
import type { Source } from '../input/records.js'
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
export type Engine = (source: Source, options: HistogramOptions, session: Session) => Promise<Outcome>
