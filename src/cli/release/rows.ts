// A released table as the rows of a CSV file, and as bars.

import type { Interval } from '../../noise/accuracy.js'
import { keyColumnsOf } from '../../tables/keys/projection.js'
import { type CellValues, intervalOf } from '../../tables/measures/measure.js'
import type { Table } from '../../tables/plan/table.js'
import { type NoisyTable, nextShown, rowsOf } from '../../tables/release/noisy-cells.js'
import { csvChunks, withEnds } from '../../write/csv.js'
import type { Bar } from '../output/chart.js'
import { printable } from '../output/terminal.js'

/** A column of released values, with an entry for each cell of its noisy table. */
export interface ValueColumn {
  readonly name: string
  readonly values: CellValues
  readonly intervalAt?: ((cell: number) => Interval) | undefined
}

/** A column for each measure. With `beta`, each has its intervals, unless it has only a rank error. */
export function valueColumnsOf(table: Table, noisy: NoisyTable, beta: number | undefined): ValueColumn[] {
  return table.measures.map((measure, at) => {
    const { values, parts } = noisy.measures[at]
    if (beta === undefined || measure.rankError) return { name: measure.name, values }
    const partsAt = (cell: number): number[] => parts.map((part) => part[cell])
    return { name: measure.name, values, intervalAt: (cell) => intervalOf(measure, partsAt(cell), { beta }) }
  })
}

export function tableCsv(
  table: Table,
  noisy: NoisyTable,
  columns: readonly ValueColumn[],
  isForTerminal: boolean,
  by: readonly string[] = keyColumnsOf(table.domain),
): Iterable<string> {
  function* rows(): Generator<unknown[]> {
    let cell = -1
    for (const keys of rowsOf(table, noisy, [])) {
      cell = nextShown(noisy.measures[table.hide?.measure ?? 0].values, cell + 1, table.hide?.least)
      const fields: unknown[] = by.map((name) => keys[name])
      for (const { values, intervalAt } of columns) {
        const interval = intervalAt?.(cell)
        fields.push(values[cell])
        if (interval) fields.push(interval.lower, interval.upper)
      }
      yield fields
    }
  }
  const header = [...by, ...columns.flatMap(({ name, intervalAt }) => (intervalAt ? withEnds(name) : [name]))]
  return csvChunks(header, rows(), isForTerminal ? printable : undefined)
}

export function countShown({ hide }: Table, { measures }: NoisyTable): number {
  const { values } = measures[hide?.measure ?? 0]
  let shown = values.length
  for (let cell = 0; hide && cell < values.length; cell++) if (values[cell] < hide.least) shown--
  return shown
}

export function* barsOf(table: Table, noisy: NoisyTable, column: ValueColumn, by: readonly string[]): Generator<Bar> {
  const binNames = by.map((name) => {
    const dimension = table.domain.dimensions.find((one) => one.name === name)
    if (dimension?.kind !== 'edges') return undefined
    const { edges } = dimension
    return new Map<unknown, string>(edges.map((edge, bin) => [edge, `[${edge}, ${edges[bin + 1]})`]))
  })
  for (const row of rowsOf(table, noisy, [[column.name, column.values]])) {
    const keys = by.map((name, place) => binNames[place]?.get(row[name]) ?? row[name])
    yield { keys, value: row[column.name] as number }
  }
}
