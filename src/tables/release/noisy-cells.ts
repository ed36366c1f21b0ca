// What is released of one table, and its rows.
import { newDoubles } from '../../base/growth.js'
import type { HistogramKey } from '../../columns/key-text.js'
import { type Domain, keyAt, type PublicDomain } from '../keys/domain.js'
import type { CellValues, Part } from '../measures/measure.js'
import type { Table } from '../plan/table.js'
import type { KeyColumn } from '../tally/true-cells.js'

export interface NoisyMeasure {
  readonly values: CellValues
  /** What the values were estimated from. */
  readonly parts: readonly CellValues[]
}

/** Parallel arrays, with an entry a cell. */
export interface NoisyTable {
  /** Which cells these are, one column a dimension. Absent if they are all the cells of a public domain, in order. */
  readonly keys: readonly KeyColumn[] | undefined
  readonly measures: readonly NoisyMeasure[]
}

export function noisyTableOf(table: Table, keys: NoisyTable['keys'], noisy: (part: Part) => CellValues): NoisyTable {
  const measures = table.measures.map((measure) => {
    const parts = measure.parts.map((part) => noisy(part))
    return { parts, values: measure.estimate?.(parts) ?? parts[0] }
  })
  return { keys, measures }
}

/** The first position from `start` on whose value is at least `least`, or the length if there is none. */
export function nextShown(values: CellValues, start: number, least: number = Number.NEGATIVE_INFINITY): number {
  let position = start
  while (position < values.length && values[position] < least) position++
  return position
}

/** Every position whose value is at least `least`. It stops once it has more than `most`. */
export function shownPositions(values: CellValues, least: number | undefined, most = values.length): number[] {
  const positions: number[] = []
  let at = nextShown(values, 0, least)
  for (; at < values.length && positions.length <= most; at = nextShown(values, at + 1, least)) positions.push(at)
  return positions
}

/** The positions that `hideBelow` leaves. */
export function shownRows({ hide }: Table, { measures }: NoisyTable, most?: number): number[] {
  return shownPositions(measures[hide?.measure ?? 0].values, hide?.least, most)
}

export function select<Item>(items: ArrayLike<Item>, positions: readonly number[]): Item[] {
  return positions.map((position) => items[position])
}

export function mapValues({ values, parts }: NoisyMeasure, change: (values: CellValues) => CellValues): NoisyMeasure {
  return { values: change(values), parts: parts.map(change) }
}

export function selectRows({ keys, measures }: NoisyTable, positions: readonly number[]): NoisyTable {
  const copy = (values: CellValues): Float64Array =>
    new Float64Array(positions.length).map((_, at) => values[positions[at]])
  return {
    keys: keys?.map((column) => select(column, positions)),
    measures: measures.map((measure) => mapValues(measure, copy)),
  }
}

/** The order of two cells: by code units in an unknown dimension, and as listed in a public one. */
export function compareKeys(keys: readonly KeyColumn[], a: number, b: number): number {
  for (const column of keys) if (column[a] !== column[b]) return column[a] < column[b] ? -1 : 1
  return 0
}

/** The rows that `hideBelow` leaves, each with its keys and then the `fields`. */
export function* rowsOf(
  { domain: { dimensions }, hide }: Table,
  { keys, measures }: NoisyTable,
  fields: readonly (readonly [name: string, values: CellValues])[],
): IterableIterator<Record<string, HistogramKey>> {
  const { values } = measures[hide?.measure ?? 0]
  for (let at = nextShown(values, 0, hide?.least); at < values.length; at = nextShown(values, at + 1, hide?.least)) {
    const row: Record<string, HistogramKey> = {}
    for (let axis = 0, stride = values.length; axis < dimensions.length; axis++) {
      const dimension = dimensions[axis]
      if (dimension.kind === 'unknown') {
        row[dimension.name] = keys?.[axis][at] as string
        continue
      }
      stride /= dimension.size
      const index = keys ? (keys[axis][at] as number) : Math.floor(at / stride) % dimension.size
      for (let column = 0; column < dimension.columns.length; column++) {
        row[dimension.columns[column]] = keyAt(dimension, column, index)
      }
    }
    for (let field = 0; field < fields.length; field++) row[fields[field][0]] = fields[field][1][at]
    yield row
  }
}

/** The number in its domain of each of `count` cells. */
export function cellsOfKeys({ dimensions }: PublicDomain, keys: readonly KeyColumn[], count: number): Float64Array {
  return newDoubles(count).map((_, at) =>
    dimensions.reduce((cell, { size }, axis) => cell * size + (keys[axis][at] as number), 0),
  )
}

export function keysOfCells({ dimensions, size }: PublicDomain, cells: ArrayLike<number>): number[][] {
  let stride = size
  return dimensions.map((dimension) => {
    stride /= dimension.size
    return Array.from(cells, (cell) => Math.floor(cell / stride) % dimension.size)
  })
}

/** Values for every cell of a domain that can be listed. Where a file held only some, the hidden ones are NaN. */
export function spreadOut(domain: Domain, { keys }: NoisyTable, values: CellValues): CellValues {
  if (!domain.isDense || keys === undefined) return values
  const all = newDoubles(domain.size).fill(Number.NaN)
  for (const [at, cell] of cellsOfKeys(domain, keys, values.length).entries()) all[cell] = values[at]
  return all
}
