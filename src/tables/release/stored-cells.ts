// A table's cells in JSON, for both formats.
import { LaplaceError } from '../../base/errors.js'
import type { Dimension, Domain } from '../keys/domain.js'
import type { Plan } from '../plan/plan.js'
import type { Table } from '../plan/table.js'
import type { KeyColumn } from '../tally/true-cells.js'
import { compareKeys, keysOfCells, type NoisyTable, noisyTableOf, selectRows, shownRows } from './noisy-cells.js'
import { list } from './stored-shapes.js'

/** With more, the text could pass the longest string that JavaScript can hold. */
export const MOST_STORED_VALUES: number = 2 ** 24

/** How many of the values that JSON can hold go on one cell. One that is estimated has its parts, and more digits. */
export function storedValuesOf({ measures }: Table): number {
  return measures.reduce((values, { estimate }) => values + (estimate ? 4 : 1), 0)
}

/** The cells that `hideBelow` leaves, with their keys unless they are all the cells of a public domain. */
export function storedCells(table: Table, noisy: NoisyTable): NoisyTable {
  if (noisy.keys !== undefined || table.hide === undefined || !table.domain.isPublic) return noisy
  const shown = shownRows(table, noisy)
  return { ...selectRows(noisy, shown), keys: keysOfCells(table.domain, shown) }
}

/** What `json` gives, as plain data that shares nothing with the result, if a string could hold it. */
export function checkedJson<Json>(plan: Plan, tables: readonly NoisyTable[], json: () => object): Json {
  let room = MOST_STORED_VALUES
  for (const [index, table] of plan.tables.entries()) {
    room -= storedValuesOf(table) * shownRows(table, tables[index], room).length
    if (room >= 0) continue
    const most = Math.floor(MOST_STORED_VALUES / storedValuesOf(table))
    const message = `The JSON of this release can hold ${most} cells at most. Write out rows() or values instead.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  return plain(json()) as Json
}

function plain(data: unknown): unknown {
  if (typeof data !== 'object' || data === null) return data
  if (Array.isArray(data) || ArrayBuffer.isView(data)) return Array.from(data as unknown[], plain)
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, plain(value)]))
}

/** A list in a file, and where it is. */
export type Found = readonly [path: string, list: unknown]

/** Checks stored cells against their table. `find` gives a measure's values, or with `part` one of its parts. */
export function readCells(
  table: Table,
  [keysPath, keys]: Found,
  find: (measure: number, part?: number) => Found,
): NoisyTable {
  const { domain, measures, hide, selection } = table
  const isWhole = domain.isDense && hide === undefined
  const size = isWhole ? domain.size : list(...find(0)).length
  if (isWhole && keys !== undefined) throw new Error('it has keys, but no hideBelow and no unknown dimension.')
  const noisy = noisyTableOf(table, isWhole ? undefined : readKeys([keysPath, keys], domain, size), (part) => {
    const at = measures.findIndex(({ parts }) => parts.includes(part))
    const { parts, estimate } = measures[at]
    const numbers = readNumbers(find(at, estimate && parts.indexOf(part)), size, part.sampler.kind === 'discrete')
    if (part === selection?.count) checkAtLeast(numbers, 'the threshold', selection.threshold)
    return numbers
  })
  for (const [at, { values }] of noisy.measures.entries()) {
    const stored = measures[at].estimate ? readNumbers(find(at), size, false) : values
    if (at === hide?.measure) checkAtLeast(stored, 'hideBelow', hide.least)
    const misfit = values.findIndex((value, cell) => value !== stored[cell])
    if (misfit < 0) continue
    const parts = measures[at].parts.map(({ name }) => name).join(' and ')
    throw new Error(`${find(at)[0]}[${misfit}] is not the ${measures[at].terms.kind} that its ${parts} give.`)
  }
  return noisy
}

function checkAtLeast(numbers: Float64Array | Int32Array, name: string, least: number): void {
  if (numbers.some((number) => number < least)) throw new Error(`a cell is below ${name}.`)
}

function readKeys([path, given]: Found, { dimensions }: Domain, size: number): KeyColumn[] {
  const keys = list(path, given, dimensions.length).map((column, axis) => {
    const entries = list<string | number>(`${path}[${axis}]`, column, size)
    const misfit = entries.findIndex((entry) => !isEntryOf(dimensions[axis], entry))
    if (misfit >= 0) throw new Error(`${path}[${axis}][${misfit}] is not a key of its dimension.`)
    return [...entries]
  })
  for (let at = 1; at < size; at++) {
    if (compareKeys(keys, at - 1, at) >= 0) throw new Error(`the key of cell ${at} is repeated or out of order.`)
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
