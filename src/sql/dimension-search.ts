import type { Outputs } from './syntax.js'

/** How to find a row's place in one dimension. */
export interface DimensionSearch {
  /** What one step works out from the columns. */
  readonly keys: Outputs
  /** Any further steps. Each adds its outputs to those before it. */
  readonly steps?: readonly { readonly outputs: Outputs; readonly joins?: readonly string[] }[]
  /** With these joins, the last step gives `found`: the index in a public dimension, or the bytes of an unknown key. */
  readonly joins?: readonly string[]
  /** It is NULL if the key is missing or outside the dimension. */
  readonly found: string
  /** For a time, which tells the two apart: the condition that it is missing. */
  readonly isMissing?: string
}
