// From the library's dimensions, unit and measured columns to the fields that a file must give.

import { listedKeys } from '../../read/listed-keys.js'
import type { Field } from '../../read/records.js'
import type { HistogramDimension } from '../../tables/options.js'
import type { Inputs } from './source.js'

/**
 * The fields for some dimensions, a unit, and the `numbers` that are summed, averaged or counted. `names` has the
 * library's name for each of the last, which differs if it is a key too. What is missing is left for the library to judge.
 */
export function fieldsOf(
  by: Readonly<Record<string, HistogramDimension>>,
  unit: string | undefined,
  numbers: readonly string[],
): { inputs: Inputs; names: string[] } {
  const inputs = new Map<string, Field>()
  const add = (column: string, kind: Omit<Field, 'column'>): string => {
    const name = inputs.has(column) ? `${column} (as a ${kind.type})` : column
    inputs.set(name, { column, ...kind })
    return name
  }
  const times: string[] = []
  for (const [name, dimension] of Object.entries(by)) {
    if (dimension === 'unknown') add(name, { type: 'key' })
    else if ('time' in dimension) times.push(dimension.column ?? name)
    else if ('edges' in dimension) add(name, { type: 'number', isBinned: true })
    else if ('tuples' in dimension) {
      for (const [place, column] of dimension.columns.entries()) {
        add(column, { type: 'key', listed: listedKeys(dimension.tuples.map((tuple) => String(tuple[place]))) })
      }
    } else {
      const keys = 'count' in dimension ? [] : Array.from(dimension as ArrayLike<unknown>, String)
      add(name, { type: 'key', listed: listedKeys(keys) })
    }
  }
  // A column may be read by several dimensions, of which one at most is not of time.
  for (const column of times) inputs.set(column, { column, type: 'key', ...inputs.get(column), isTime: true })
  // The unit's name is part of the release, so a column that is also a dimension is read once, as that.
  if (unit !== undefined && (!inputs.has(unit) || inputs.get(unit)?.isBinned)) {
    inputs.set(unit, { column: unit, type: 'unit' })
  }
  const names = numbers.map((column) =>
    inputs.get(column)?.type === 'number' ? column : add(column, { type: 'number' }),
  )
  return { inputs, names }
}
