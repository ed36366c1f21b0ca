import { typedArrayName } from '../../base/arrays.js'
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, conflict, invalidOption, wholeNumber } from '../../base/options.js'
import type { HistogramKey } from '../options.js'
import { KeyTable } from './key-table.js'
import { isDate, isKey, isMissing, whyNoKey } from './key-text.js'

/** The most cells of a public domain. */
export const MOST_CELLS: number = 2 ** 28
/** The most keys or tuples, whether listed in one dimension or found in the data. */
export const MOST_KEYS: number = 2 ** 24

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

export type PublicDimension =
  | ListedDimension
  | (Named & { readonly kind: 'count'; readonly size: number })
  | (Named & { readonly kind: 'edges'; readonly size: number; readonly edges: readonly number[] })

export type Dimension = PublicDimension | (Named & { readonly kind: 'unknown' })

/** The cells of a histogram. Public ones are numbered with the last dimension varying fastest. */
export type Domain =
  | { readonly isPublic: true; readonly dimensions: readonly PublicDimension[]; readonly size: number }
  | { readonly isPublic: false; readonly dimensions: readonly Dimension[] }

const DIMENSION_FORMS = "a list of keys, { count }, { edges }, { columns, tuples } or 'unknown'"

/** Checks and copies the `by` option. `outputFields` are the other fields of a row of the result. */
export function readDomain(by: unknown, outputFields: readonly string[]): Domain {
  if (describeType(by) !== 'an object') {
    throw invalidOption('by', 'an object that gives each column its keys, or {} for one cell', by)
  }
  // `{ __proto__: keys }` has no such field, so it would pass for a domain of one cell.
  for (const name in by as object) {
    if (Object.hasOwn(by as object, name)) continue
    throw conflict('by inherits fields. Its dimensions must be its own, and none can be named "__proto__".')
  }
  const dimensions = Object.entries(by as object).map(([name, form]) => readDimension(name, form))
  checkNames(dimensions, outputFields)
  if (!dimensions.every((dimension) => dimension.kind !== 'unknown')) return { isPublic: false, dimensions }
  const size = dimensions.reduce((cells, dimension) => cells * dimension.size, 1)
  if (size > MOST_CELLS) throw tooManyCells('The domain', size)
  return { isPublic: true, dimensions, size }
}

/** The key that a row of the result shows in one of a dimension's columns. */
export function keyAt(dimension: PublicDimension, column: number, index: number): HistogramKey {
  if (dimension.kind === 'count') return index
  return dimension.kind === 'edges' ? dimension.edges[index] : copyOf(dimension.keys[column][index])
}

export function columnName(name: string, value: unknown): string {
  if (typeof value === 'string') return value
  // A column's data is easily passed in place of its name, so it is not quoted.
  throw conflict(`${name} must be the name of a column, but it is ${describeType(value)}.`)
}

function readDimension(name: string, form: unknown): Dimension {
  const path = `by.${name}`
  const columns = [name]
  if (form === 'unknown') return { kind: 'unknown', name, columns }
  if (isList(form)) {
    checkListSize(path, form.length)
    return listed('keys', name, columns, [Array.from(form)])
  }
  if (describeType(form) !== 'an object') throw invalidOption(path, DIMENSION_FORMS, form)
  checkOptions(path, form, ['count', 'edges', 'columns', 'tuples'])
  const parts = form as Record<string, unknown>
  const given = Object.keys(parts).filter((part) => parts[part] !== undefined)
  switch (given.sort().join()) {
    case 'count': {
      const size = wholeNumber(`${path}.count`, parts.count, 1)
      if (size > MOST_CELLS) throw tooManyCells(path, size)
      return { kind: 'count', name, columns, size }
    }
    case 'edges': {
      const edges = readEdges(`${path}.edges`, parts.edges)
      return { kind: 'edges', name, columns, size: edges.length - 1, edges }
    }
    case 'columns,tuples':
      return readTuples(name, parts.columns, parts.tuples)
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

function readTuples(name: string, names: unknown, tuples: unknown): ListedDimension {
  const path = `by.${name}`
  if (!Array.isArray(names) || names.length === 0) throw invalidOption(`${path}.columns`, 'a list of names', names)
  if (!Array.isArray(tuples)) throw invalidOption(`${path}.tuples`, 'a list of lists of keys', tuples)
  checkListSize(`${path}.tuples`, tuples.length)
  const columns = Array.from(names, (column, index) => columnName(`${path}.columns[${index}]`, column))
  const misfit = tuples.findIndex((tuple) => !isList(tuple) || tuple.length !== columns.length)
  if (misfit >= 0) throw conflict(`${path}.tuples[${misfit}] must be a list of ${columns.length} keys, one a column.`)
  const keys = columns.map((_, column) => tuples.map((tuple) => tuple[column]))
  return listed('tuples', name, columns, keys)
}

function listed(kind: 'keys' | 'tuples', name: string, columns: string[], keys: unknown[][]): ListedDimension {
  const size = keys[0].length
  const newTable = (): KeyTable => new KeyTable(MOST_KEYS, `by.${name} lists too many keys.`)
  const tables = columns.map(newTable)
  const joins = columns.slice(1).map(newTable)
  const pathOf = (index: number): string => `by.${name}${kind === 'tuples' ? '.tuples' : ''}[${index}]`
  for (let index = 0; index < size; index++) {
    let id = 0
    for (let column = 0; column < columns.length; column++) {
      const key = keys[column][index]
      if (isMissing(key)) throw conflict(`${pathOf(index)} is missing. Rows with a missing key are always left out.`)
      if (!isKey(key)) throw conflict(`${pathOf(index)} ${whyNoKey(key)}`)
      keys[column][index] = copyOf(key)
      const keyId = tables[column].idOf(key, true)
      id = column === 0 ? keyId : joins[column - 1].idOfPair(id, keyId, true)
    }
    if (id !== index) {
      throw conflict(`${pathOf(index)} repeats ${pathOf(id)}. Keys are compared as text, and each may be listed once.`)
    }
  }
  return { kind, name, columns, size, keys: keys as HistogramKey[][], tables, joins }
}

function checkNames(dimensions: readonly Dimension[], outputFields: readonly string[]): void {
  const columns = dimensions.flatMap((dimension) => dimension.columns)
  for (const name of [...dimensions.map((dimension) => dimension.name), ...columns]) {
    const refuse = (reason: string): LaplaceError =>
      conflict(`A dimension cannot be named ${JSON.stringify(name)}, because ${reason}. Rename the column.`)
    if (outputFields.includes(name)) throw refuse('each row of the result has a field of that name')
    if (/^(0|[1-9]\d*)$/.test(name)) throw refuse('JavaScript reorders names that look like integers')
    if (name === '__proto__') throw refuse('JavaScript objects treat that name specially')
  }
  const seen = new Set<string>()
  for (const column of columns) {
    if (seen.has(column)) throw conflict(`by names the column ${JSON.stringify(column)} twice.`)
    seen.add(column)
  }
}

function checkListSize(path: string, size: number): void {
  if (size === 0) throw conflict(`${path} is empty. List at least one key.`)
  if (size <= MOST_KEYS) return
  const message = `${path} lists ${size} entries, but the limit is ${MOST_KEYS}. Number the keys and use { count }.`
  throw new LaplaceError('LIMIT_EXCEEDED', message)
}

function tooManyCells(subject: string, size: number): LaplaceError {
  return new LaplaceError(
    'LIMIT_EXCEEDED',
    `${subject} has ${size} cells, but the limit is ${MOST_CELLS}. Use coarser keys, list the combinations that ` +
      "matter as { columns, tuples }, or make a dimension 'unknown'.",
  )
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayName(value) !== undefined
}

/** A Date can be changed, so none is shared with the caller. */
function copyOf(key: HistogramKey): HistogramKey {
  return isDate(key) ? new Date(key.getTime()) : key === 0 ? 0 : key
}
