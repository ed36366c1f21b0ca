// What is released of one table: what was drawn, the values that follow from it, and its rows.
import { allocateOrRefuse } from '../../base/arrays.js'
import { newDoubles, withRoom } from '../../base/growth.js'
import type { HistogramKey } from '../../columns/key-text.js'
import { keyAt, type PublicDomain, strideOf } from '../keys/domain.js'
import { gather } from '../measures/count.js'
import type { CellValues, Estimate } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { PlannedMeasure, Table } from '../plan/table.js'
import type { KeyColumn } from '../tally/true-cells.js'

export interface DrawnTable {
  /** Which cells these are, one column a dimension. Absent if they are all the cells of a public domain, in order. */
  readonly keys: readonly KeyColumn[] | undefined
  /** For each measure, its noisy parts. */
  readonly drawn: readonly (readonly CellValues[])[]
}

/** Keys and values are parallel arrays, with an entry a row. */
export interface NoisyTable extends DrawnTable {
  readonly measures: readonly Estimate[]
}

/** The estimates of the counts that are made to agree. Every table that has one must be among those drawn. */
export function fitCounts(plan: Plan, tables: readonly (DrawnTable | undefined)[]): Map<PlannedMeasure, Estimate> {
  const counts = plan.tables.flatMap(({ measures }, table) =>
    measures.flatMap((measure, at) => (measure.isConsistent ? { measure, drawn: tables[table]?.drawn[at][0] } : [])),
  )
  const estimates = plan.fitCounts?.(counts.map(({ drawn }) => drawn)) ?? []
  return new Map(estimates.map((estimate, at) => [counts[at].measure, estimate]))
}

export function estimateTable(
  table: Table,
  { keys, drawn }: DrawnTable,
  fitted?: ReadonlyMap<PlannedMeasure, Estimate>,
): NoisyTable {
  const measures = table.measures.map((measure, at) => fitted?.get(measure) ?? estimateOf(measure, drawn[at]))
  return { keys, drawn, measures }
}

function estimateOf({ estimate, rankError, parts }: PlannedMeasure, drawn: readonly CellValues[]): Estimate {
  if (estimate) return estimate(drawn)
  const [values] = drawn
  return {
    values,
    intervalAt: rankError ? undefined : (cell, options) => parts[0].noise.interval(values[cell], options),
  }
}

/** Every position whose value is at least `least`, which NaN is not. */
export function positionsAtLeast(values: CellValues, least: number): Int32Array {
  let [positions, count] = [new Int32Array(0), 0]
  for (let at = nextAtLeast(values, least, 0); at < values.length; at = nextAtLeast(values, least, at + 1)) {
    if (count === positions.length) positions = withRoom(positions, count + 1024, values.length)
    positions[count++] = at
  }
  return allocateOrRefuse(count, () => positions.slice(0, count))
}

function nextAtLeast(values: CellValues, least: number, start: number): number {
  let at = start
  while (at < values.length && !(values[at] >= least)) at++
  return at
}

/** The rows that `hideBelow` leaves. They are copied, so that no buffer of the result holds the others. */
export function withoutHidden(table: Table, noisy: NoisyTable): NoisyTable {
  const { hide, domain } = table
  if (hide === undefined) return noisy
  const shown = positionsAtLeast(noisy.measures[hide.measure].values, hide.least)
  return estimateTable(table, {
    keys:
      noisy.keys?.map((column) => Array.from(shown, (at) => column[at])) ?? keysOfCells(domain as PublicDomain, shown),
    drawn: noisy.drawn.map((parts) => parts.map((part) => gather(part, shown))),
  })
}

export function rowCountOf({ measures }: NoisyTable): number {
  return measures[0].values.length
}

/** The rows, each with its keys and then the `fields`. */
export function* rowsOf(
  { domain: { dimensions } }: Table,
  noisy: NoisyTable,
  fields: readonly (readonly [name: string, values: CellValues])[],
): IterableIterator<Record<string, HistogramKey>> {
  const { keys } = noisy
  for (let at = 0, rows = rowCountOf(noisy); at < rows; at++) {
    const row: Record<string, HistogramKey> = {}
    for (let axis = 0, stride = rows; axis < dimensions.length; axis++) {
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
  const cells = newDoubles(count)
  for (const [axis, { size }] of dimensions.entries()) {
    const column = keys[axis] as ArrayLike<number>
    for (let at = 0; at < count; at++) cells[at] = cells[at] * size + column[at]
  }
  return cells
}

export function keysOfCells(domain: PublicDomain, cells: ArrayLike<number>): Float64Array[] {
  return domain.dimensions.map(({ size }, axis) => {
    const [indices, stride] = [newDoubles(cells.length), strideOf(domain, axis)]
    for (let at = 0; at < indices.length; at++) indices[at] = Math.floor(cells[at] / stride) % size
    return indices
  })
}
