import type { CellValues } from '../measures/counts.js'
import type { Measure } from '../plan/terms.js'

/** One dimension's entry for each of several cells: text if it is unknown, and an index if it is public. */
export type KeyColumn = ArrayLike<string | number>

/** What is released, in parallel arrays. */
export interface NoisyCells {
  /** Which cells these are, one column a dimension. Absent if they are all the cells of a public domain, in order. */
  readonly keys?: readonly KeyColumn[] | undefined
  readonly values: CellValues
  /** For a mean. */
  readonly counts?: Float64Array | undefined
  /** For a mean. */
  readonly sums?: Float64Array | undefined
}

/** What a measure shows of its noisy counts and sums. */
export function valuesOf(measure: Measure, counts?: CellValues, sums?: Float64Array): NoisyCells {
  if (measure.kind !== 'mean') return { values: (sums ?? counts) as CellValues }
  const { lower, upper } = measure
  const values = (counts as Float64Array).map((count, cell) => {
    const mean = count < 1 ? lower / 2 + upper / 2 : (sums as Float64Array)[cell] / count
    return Math.min(Math.max(mean, lower), upper) + 0
  })
  return { values, counts: counts as Float64Array, sums }
}

/** The first position from `start` on whose value is at least `least`, or the length if there is none. */
export function nextShown(values: CellValues, start: number, least: number = Number.NEGATIVE_INFINITY): number {
  let position = start
  while (position < values.length && values[position] < least) position++
  return position
}

/** Every position whose value is at least `least`. */
export function shownPositions(values: CellValues, least: number | undefined): number[] {
  const positions: number[] = []
  for (let at = nextShown(values, 0, least); at < values.length; at = nextShown(values, at + 1, least)) {
    positions.push(at)
  }
  return positions
}

export function selectValues(values: CellValues, positions: readonly number[]): Float64Array {
  return new Float64Array(positions.length).map((_, at) => values[positions[at]])
}

export function selectKeys(keys: readonly KeyColumn[], positions: readonly number[]): KeyColumn[] {
  return keys.map((column) => positions.map((position) => column[position]))
}

/** The order of two cells: by code units in an unknown dimension, and as listed in a public one. */
export function compareKeys(keys: readonly KeyColumn[], a: number, b: number): number {
  for (const column of keys) if (column[a] !== column[b]) return column[a] < column[b] ? -1 : 1
  return 0
}
