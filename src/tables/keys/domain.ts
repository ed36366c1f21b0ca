import { typedArrayName } from '../../base/arrays.js'
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, conflict, invalidOption, wholeNumber } from '../../base/options.js'
import type { HistogramKey } from '../../columns/key-text.js'
import { isDate, isKey, isMissing, whyNoKey } from '../../columns/key-text.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import type { TimeKeys } from '../options.js'
import { readTimeDimension, type TimeDimension, timeKeyAt } from './time/dimension.js'

/** The most cells of a dense domain. */
export const MOST_CELLS: number = 2 ** 28

interface Named {
  readonly name: string
  /** The columns that it reads, which are also its fields in a row of the result. */
  readonly columns: readonly string[]
}

/** A list of keys, or of tuples. */
export interface ListedDimension extends Named {
  readonly kind: 'keys' | 'tuples'
  readonly size: number
  /** The keys as listed, by column and then by index. */
  readonly keys: readonly (readonly HistogramKey[])[]
  /** Numbers the keys of each column. */
  readonly tables: readonly KeyTable[]
  /** `joins[c]` numbers pairs of an id for columns 0 to c and an id in column c + 1. The last id is the index. */
  readonly joins: readonly KeyTable[]
}

/** Bins that are closed on the left. */
export interface BinnedDimension extends Named {
  readonly kind: 'edges'
  readonly size: number
  readonly edges: readonly number[]
}

export type PublicDimension =
  ListedDimension | (Named & { readonly kind: 'count'; readonly size: number }) | BinnedDimension | TimeDimension

export type Dimension = PublicDimension | (Named & { readonly kind: 'unknown' })

/** Cells whose keys are all public. They are numbered with the last dimension varying fastest. */
export interface PublicDomain {
  readonly isPublic: true
  readonly dimensions: readonly PublicDimension[]
  readonly size: number
}

/** The cells of some dimensions, crossed. A dense domain has few enough to keep a number for each. */
export type Domain =
  | (PublicDomain & { readonly isDense: true })
  | (PublicDomain & { readonly isDense: false })
  | { readonly isPublic: false; readonly isDense: false; readonly dimensions: readonly Dimension[] }

const DIMENSION_FORMS = "a list of keys, { count }, { edges }, { columns, tuples }, { column, time } or 'unknown'"

/** Checks and copies the dimensions at `path`. `outputFields` are the other fields of a row of the result. */
export function readDomain(path: string, by: unknown, outputFields: readonly string[]): Domain {
  if (describeType(by) !== 'an object') {
    throw invalidOption(path, 'an object that gives each column its keys, or {} for one cell', by)
  }
  checkOwnFields(path, by as object)
  const dimensions = Object.entries(by as object).map(([name, form]) => readDimension(`${path}.${name}`, name, form))
  const seen = new Set<string>()
  for (const { name, columns } of dimensions) {
    for (const field of [name, ...columns]) checkFieldName(path, field, outputFields)
    for (const column of columns) {
      if (seen.has(column)) throw conflict(`${path} names the column ${JSON.stringify(column)} twice.`)
      seen.add(column)
    }
  }
  return domainOf(dimensions)
}

export function domainOf(dimensions: readonly Dimension[]): Domain {
  if (!dimensions.every((dimension) => dimension.kind !== 'unknown'))
    return { isPublic: false, isDense: false, dimensions }
  const size = dimensions.reduce((cells, dimension) => cells * dimension.size, 1)
  const domain = { isPublic: true, dimensions, size } as const
  return size <= MOST_CELLS ? { ...domain, isDense: true } : { ...domain, isDense: false }
}

/** Whether a dimension's keys are numbered as they are found, since they are unknown or too many to have an index each. */
export function isCoded(dimension: Dimension): boolean {
  return dimension.kind === 'unknown' || dimension.size > MOST_CELLS
}

/** The distinct combinations of some columns of a list, in the order first listed, and the index of each tuple there. */
export function someColumnsOf(
  whole: ListedDimension,
  columns: string[],
): { dimension: ListedDimension; indices: Int32Array } {
  const indices = new Int32Array(whole.size)
  const keys = columns.map((column) => whole.keys[whole.columns.indexOf(column)])
  return { dimension: listed('tuples', whole.name, whole.name, columns, keys, indices), indices }
}

/** `{ __proto__: keys }` has no such field, so it would pass for an empty object. */
export function checkOwnFields(path: string, given: object): void {
  for (const name in given) {
    if (!Object.hasOwn(given, name))
      throw conflict(`${path} inherits fields. They must be its own, and none can be named "__proto__".`)
  }
}

/** Checks a name that will be a field of each row of the result, beside the `others`. */
export function checkFieldName(path: string, name: string, others: readonly string[]): void {
  const refuse = (reason: string): LaplaceError =>
    conflict(`Nothing in ${path} can be named ${JSON.stringify(name)}, because ${reason}. Rename it.`)
  if (others.includes(name)) throw refuse('each row of the result has a field of that name')
  if (/^(0|[1-9]\d*)$/.test(name)) throw refuse('JavaScript reorders names that look like integers')
  if (name === '__proto__') throw refuse('JavaScript objects treat that name specially')
}

/** The columns of the records that a dimension reads. */
export function columnsReadBy(dimension: Dimension): readonly string[] {
  return dimension.kind === 'time' ? [dimension.column] : dimension.columns
}

/** The key that a row of the result shows in one of a dimension's columns. */
export function keyAt(dimension: PublicDimension, column: number, index: number): HistogramKey {
  if (dimension.kind === 'count') return index
  if (dimension.kind === 'time') return timeKeyAt(dimension, index)
  return dimension.kind === 'edges' ? dimension.edges[index] : copyOf(dimension.keys[column][index])
}

export function columnName(name: string, value: unknown): string {
  if (typeof value === 'string') return value
  // A column's data is easily passed in place of its name, so it is not quoted.
  throw conflict(`${name} must be the name of a column, but it is ${describeType(value)}.`)
}

function readDimension(path: string, name: string, form: unknown): Dimension {
  const columns = [name]
  if (form === 'unknown') return { kind: 'unknown', name, columns }
  if (isList(form)) {
    checkListSize(path, form.length)
    return listed('keys', path, name, columns, [Array.from(form)])
  }
  if (describeType(form) !== 'an object') throw invalidOption(path, DIMENSION_FORMS, form)
  const parts = form as Record<string, unknown>
  if (parts.time !== undefined || (parts.column !== undefined && parts.tuples === undefined)) {
    return readTimeDimension(path, name, columnName(`${path}.column`, parts.column ?? name), form as TimeKeys)
  }
  checkOptions(path, form, ['count', 'edges', 'columns', 'tuples', 'time'])
  const given = Object.keys(parts).filter((part) => parts[part] !== undefined)
  switch (given.sort().join()) {
    case 'count':
      return { kind: 'count', name, columns, size: wholeNumber(`${path}.count`, parts.count, 1) }
    case 'edges': {
      const edges = readEdges(`${path}.edges`, parts.edges)
      return { kind: 'edges', name, columns, size: edges.length - 1, edges }
    }
    case 'columns,tuples':
      return readTuples(path, name, parts.columns, parts.tuples)
    default:
      throw conflict(`${path} must be exactly one of ${DIMENSION_FORMS}.`)
  }
}

function readEdges(path: string, given: unknown): number[] {
  if (!isList(given) || given.length < 2) throw invalidOption(path, 'a list of at least two numbers', given)
  checkListSize(path, given.length)
  let before = Number.NaN
  return Array.from(given, (edge, index) => {
    if (typeof edge !== 'number' || Number.isNaN(edge)) throw invalidOption(`${path}[${index}]`, 'a number', edge)
    if (edge <= before) throw conflict(`${path} must be sorted in increasing order, but ${edge} follows ${before}.`)
    before = edge
    return edge + 0
  })
}

function readTuples(path: string, name: string, names: unknown, tuples: unknown): ListedDimension {
  if (!Array.isArray(names) || names.length === 0) throw invalidOption(`${path}.columns`, 'a list of names', names)
  if (!Array.isArray(tuples)) throw invalidOption(`${path}.tuples`, 'a list of lists of keys', tuples)
  checkListSize(`${path}.tuples`, tuples.length)
  const columns = Array.from(names, (column, index) => columnName(`${path}.columns[${index}]`, column))
  const misfit = tuples.findIndex((tuple) => !isList(tuple) || tuple.length !== columns.length)
  if (misfit >= 0) throw conflict(`${path}.tuples[${misfit}] must be a list of ${columns.length} keys, one a column.`)
  const keys = columns.map((_, column) => tuples.map((tuple) => tuple[column]))
  return listed('tuples', path, name, columns, keys)
}

/** With `indices`, a repeat is no error: it is listed once, and each entry's index is written there. */
function listed(
  kind: 'keys' | 'tuples',
  path: string,
  name: string,
  columns: string[],
  given: readonly (readonly unknown[])[],
  indices?: Int32Array,
): ListedDimension {
  const newTable = (): KeyTable => new KeyTable(MOST_KEYS, `${path} lists too many keys.`)
  const tables = columns.map(newTable)
  const joins = columns.slice(1).map(newTable)
  const keys = columns.map((): HistogramKey[] => [])
  const pathOf = (index: number): string => `${path}${kind === 'tuples' ? '.tuples' : ''}[${index}]`
  for (let index = 0; index < given[0].length; index++) {
    let id = 0
    for (let column = 0; column < columns.length; column++) {
      const key = given[column][index]
      if (isMissing(key)) throw conflict(`${pathOf(index)} is missing. Rows with a missing key are always left out.`)
      if (!isKey(key)) throw conflict(`${pathOf(index)} ${whyNoKey(key)}`)
      const keyId = tables[column].idOf(key, true)
      id = column === 0 ? keyId : joins[column - 1].idOfPair(id, keyId, true)
    }
    if (indices) indices[index] = id
    else if (id !== index) {
      throw conflict(`${pathOf(index)} repeats ${pathOf(id)}. Keys are compared as text, and each may be listed once.`)
    }
    if (id < keys[0].length) continue
    for (let column = 0; column < columns.length; column++)
      keys[column].push(copyOf(given[column][index] as HistogramKey))
  }
  return { kind, name, columns, size: keys[0].length, keys, tables, joins }
}

function checkListSize(path: string, size: number): void {
  if (size === 0) throw conflict(`${path} is empty. List at least one key.`)
  if (size <= MOST_KEYS) return
  const message = `${path} lists ${size} entries, but the limit is ${MOST_KEYS}. Number the keys and use { count }.`
  throw new LaplaceError('LIMIT_EXCEEDED', message)
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayName(value) !== undefined
}

/** A Date can be changed, so none is shared with the caller. */
function copyOf(key: HistogramKey): HistogramKey {
  return isDate(key) ? new Date(key.getTime()) : key === 0 ? 0 : key
}
