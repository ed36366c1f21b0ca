// A table's cells in JSON, for both formats.
import { LaplaceError } from '../../base/errors.js'
import type { Dimension, Domain } from '../keys/domain.js'
import type { CellValues } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import { type PlannedMeasure, picksRows, type Table } from '../plan/table.js'
import { type DrawnTable, estimateTable, fitCounts, type NoisyTable, rowCountOf } from '../release/noisy-table.js'
import type { KeyColumn } from '../tally/true-cells.js'
import { list } from './shapes.js'

/** With more, the text could pass the longest string that JavaScript can hold. */
export const MOST_STORED_VALUES: number = 2 ** 24

/** Whether a measure's values are worked out from what was drawn, which is then stored beside them. */
export function storesParts({ estimate, isConsistent }: PlannedMeasure): boolean {
  return estimate !== undefined || isConsistent
}

/** How many of the values that JSON can hold go on one cell. One that is estimated has its parts, and more digits. */
export function storedValuesOf({ measures }: Table): number {
  return measures.reduce((values, measure) => values + (storesParts(measure) ? 4 : 1), 0)
}

/** What `json` gives, as plain data that shares nothing with the result, if a string could hold it. */
export function checkedJson<Json>(plan: Plan, tables: readonly NoisyTable[], json: () => object): Json {
  let room = MOST_STORED_VALUES
  for (const [index, table] of plan.tables.entries()) {
    room -= storedValuesOf(table) * rowCountOf(tables[index])
    if (room >= 0) continue
    const most = Math.floor(MOST_STORED_VALUES / storedValuesOf(table))
    const message = `The JSON of this release can hold ${most} cells at most. Write out rows() or values instead.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  return plain(json()) as Json
}

/** A copy with nothing that JSON lacks. */
export function plain(data: unknown): unknown {
  if (typeof data !== 'object' || data === null) return Number.isNaN(data) ? null : data
  if (Array.isArray(data) || ArrayBuffer.isView(data)) return Array.from(data as unknown[], plain)
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, plain(value)]))
}

/** A list in a file, and where it is. */
export type Found = readonly [path: string, list: unknown]

export interface StoredTable {
  readonly keys: Found
  valuesAt(measure: number): Found
  partAt(measure: number, part: number): Found
}

/** Checks stored cells against their plan, and each value against what it was worked out from. */
export function readTables(plan: Plan, stored: readonly StoredTable[]): NoisyTable[] {
  const drawn = plan.tables.map((table, at) => readDrawn(table, stored[at]))
  const fitted = fitCounts(plan, drawn)
  return plan.tables.map((table, index) => {
    const noisy = estimateTable(table, drawn[index], fitted)
    for (const [at, measure] of table.measures.entries()) {
      const { values } = noisy.measures[at]
      if (storesParts(measure))
        checkValues(stored[index].valuesAt(at), values, measure.terms.kind, measure.isConsistent)
      if (at === table.hide?.measure) checkAtLeast(values, 'hideBelow', table.hide.least)
    }
    return noisy
  })
}

function readDrawn(table: Table, { keys, valuesAt, partAt }: StoredTable): DrawnTable {
  const { domain, measures, selection } = table
  const size = picksRows(table) || !domain.isPublic ? list(...valuesAt(0)).length : domain.size
  if (!picksRows(table) && keys[1] !== undefined)
    throw new Error('it has keys, but no hideBelow and no unknown dimension.')
  return {
    keys: picksRows(table) ? readKeys(keys, domain, size) : undefined,
    drawn: measures.map((measure, at) =>
      measure.parts.map((part, place) => {
        const found = storesParts(measure) ? partAt(at, place) : valuesAt(at)
        const numbers = readNumbers(
          found,
          measure.drawnSize ?? size,
          part.sampler.kind === 'discrete' && !part.countsPoints,
        )
        if (part === selection?.count) checkAtLeast(numbers, 'the threshold', selection.threshold)
        return numbers
      }),
    ),
  }
}

/**
 * Checks that stored numbers are the `values` just worked out. A fit rests on `Math.exp`, whose last digit varies between
 * engines, so under `isFitted` they need only be close, and the stored ones are kept.
 */
export function checkValues([path, given]: Found, values: CellValues, noun: string, isFitted = false): void {
  const stored = list<number | null>(path, given, values.length)
  let largest = 0
  for (let at = 0; isFitted && at < values.length; at++) largest = Math.max(largest, Math.abs(values[at]))
  const tolerance = isFitted ? 1e-6 + 1e-9 * largest : 0
  for (let at = 0; at < values.length; at++) {
    const value = stored[at]
    const fits =
      typeof value === 'number' ? Math.abs(value - values[at]) <= tolerance : value === null && Number.isNaN(values[at])
    if (!fits) throw new Error(`${path}[${at}] is not the ${noun} that its noisy parts give.`)
    if (isFitted) values[at] = value as number
  }
}

function checkAtLeast(numbers: CellValues, name: string, least: number): void {
  if (numbers.some((number) => !(number >= least))) throw new Error(`a cell is below ${name}.`)
}

function readKeys([path, given]: Found, { dimensions }: Domain, size: number): KeyColumn[] {
  const keys = list(path, given, dimensions.length).map((column, axis) => {
    const entries = list<string | number>(`${path}[${axis}]`, column, size)
    const misfit = entries.findIndex((entry) => !isEntryOf(dimensions[axis], entry))
    if (misfit >= 0) throw new Error(`${path}[${axis}][${misfit}] is not a key of its dimension.`)
    return [...entries]
  })
  for (let at = 1; at < size; at++) {
    const first = keys.find((column) => column[at - 1] !== column[at])
    if (!first || first[at - 1] > first[at]) throw new Error(`the key of cell ${at} is repeated or out of order.`)
  }
  return keys
}

function isEntryOf(dimension: Dimension, entry: string | number): boolean {
  if (dimension.kind === 'unknown') return typeof entry === 'string'
  return typeof entry === 'number' && Number.isInteger(entry) && entry >= 0 && entry < dimension.size
}

function readNumbers([path, given]: Found, size: number, areWhole: boolean): Float64Array {
  const numbers = list<number>(path, given, size)
  const misfit = numbers.findIndex((number) => !(areWhole ? Number.isInteger(number) : Number.isFinite(number)))
  if (misfit >= 0) throw new Error(`${path}[${misfit}] is not a ${areWhole ? 'whole' : 'finite'} number.`)
  return Float64Array.from(numbers)
}
