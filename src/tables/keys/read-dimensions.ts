// Checks and copies the options that give dimensions their keys.
import { typedArrayName } from '../../base/arrays.js'
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, conflict, invalidOption, wholeNumber } from '../../base/options.js'
import { ABSENT } from '../../columns/column.js'
import { type HistogramKey, integerOfText, isKey, isMissing, keyText, whyNoKey } from '../../columns/key-text.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import type { TimeKeys } from '../options.js'
import { type BinnedDimension, copyOf, type Dimension, type IntegerDimension, type ListedDimension } from './domain.js'
import { readTimeDimension } from './time/dimension.js'

const FORMS = "a list of keys, { keys }, { count }, { edges }, { columns, tuples }, { time } or 'unknown'"

/** `outputFields` are the other fields of a row of the result. */
export function readDimensions(path: string, by: unknown, outputFields: readonly string[]): Dimension[] {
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
  return dimensions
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

export function columnName(name: string, value: unknown): string {
  if (typeof value === 'string') return value
  // A column's data is easily passed in place of its name, so it is not quoted.
  throw conflict(`${name} must be the name of a column, but it is ${describeType(value)}.`)
}

function readDimension(path: string, name: string, form: unknown): Dimension {
  const isShort = form === 'unknown' || isList(form)
  if (!isShort && describeType(form) !== 'an object') throw invalidOption(path, FORMS, form)
  const { column = name, other, ...parts } = (isShort ? { keys: form } : form) as Record<string, unknown>
  const named = { name, columns: [name], reads: [columnName(`${path}.column`, column)] }
  if (other !== undefined && (parts.time !== undefined || parts.keys === 'unknown')) {
    throw conflict(`${path}.other goes with a list of keys, count, edges or tuples, and not with times or 'unknown'.`)
  }
  if (['time', 'from', 'to', 'zone', 'epoch'].some((part) => parts[part] !== undefined)) {
    return readTimeDimension(path, name, named.reads[0], form as TimeKeys)
  }
  if (!isShort) checkOptions(path, form, ['keys', 'count', 'edges', 'columns', 'tuples', 'time', 'column', 'other'])
  const given = Object.keys(parts).filter((part) => parts[part] !== undefined)
  switch (given.sort().join()) {
    case 'keys':
      if (parts.keys === 'unknown') return { kind: 'unknown', ...named }
      return withOther(path, other, {
        kind: 'keys',
        ...named,
        ...readKeys(isShort ? path : `${path}.keys`, parts.keys),
      })
    case 'count': {
      const count = wholeNumber(`${path}.count`, parts.count, 1)
      return withOther(path, other, { kind: 'count', ...named, count, size: count })
    }
    case 'edges': {
      const edges = readEdges(`${path}.edges`, parts.edges)
      return withOther(path, other, { kind: 'edges', ...named, size: edges.length - 1, edges })
    }
    case 'columns,tuples':
      if (column !== name) throw conflict(`${path} has tuples, so columns names what it reads, and not column.`)
      return withOther(path, other, readTuples(path, name, parts.columns, parts.tuples))
    default:
      throw conflict(`${path} must be exactly one of ${FORMS}.`)
  }
}

function withOther(
  path: string,
  other: unknown,
  dimension: ListedDimension | IntegerDimension | BinnedDimension,
): Dimension {
  if (other === undefined) return dimension
  if (!(typeof other === 'string' ? other !== '' : Number.isSafeInteger(other))) {
    throw invalidOption(`${path}.other`, "a name for the rows that have none of the keys, such as 'Other'", other)
  }
  const key = copyOf(other as string | number) as string | number
  if (!hasKey(dimension, keyText(key))) return { ...dimension, size: dimension.size + 1, other: key }
  throw conflict(`${path}.other is ${JSON.stringify(other)}, which is one of its keys. Rename it, or drop that key.`)
}

function hasKey(dimension: ListedDimension | IntegerDimension | BinnedDimension, text: string): boolean {
  if (dimension.kind === 'count') return integerOfText(text) >= 0 && integerOfText(text) < dimension.count
  if (dimension.kind === 'edges') return dimension.edges.slice(0, -1).some((edge) => String(edge) === text)
  return dimension.tables.some((table) => table.idOf(text, false) !== ABSENT)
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

function readKeys(path: string, given: unknown): KeyIndex {
  if (!isList(given)) throw invalidOption(path, "a list of keys, or 'unknown'", given)
  checkListSize(path, given.length)
  return indexKeys(path, [Array.from(given)])
}

function readTuples(path: string, name: string, names: unknown, tuples: unknown): ListedDimension {
  if (!Array.isArray(names) || names.length === 0) throw invalidOption(`${path}.columns`, 'a list of names', names)
  if (!Array.isArray(tuples)) throw invalidOption(`${path}.tuples`, 'a list of lists of keys', tuples)
  checkListSize(`${path}.tuples`, tuples.length)
  const columns = Array.from(names, (column, index) => columnName(`${path}.columns[${index}]`, column))
  const misfit = tuples.findIndex((tuple) => !isList(tuple) || tuple.length !== columns.length)
  if (misfit >= 0) throw conflict(`${path}.tuples[${misfit}] must be a list of ${columns.length} keys, one a column.`)
  const keys = columns.map((_, column) => tuples.map((tuple) => tuple[column]))
  return { kind: 'tuples', name, columns, reads: columns, ...indexKeys(`${path}.tuples`, keys) }
}

type KeyIndex = Pick<ListedDimension, 'size' | 'keys' | 'tables' | 'joins'>

/**
 * Numbers some tuples, which are given by column. With `indices`, a repeat is no error: it is listed once, and each
 * entry's index is written there.
 */
export function indexKeys(path: string, given: readonly (readonly unknown[])[], indices?: Int32Array): KeyIndex {
  const newTable = (): KeyTable => new KeyTable(MOST_KEYS, `${path} lists too many keys.`)
  const tables = given.map(newTable)
  const joins = given.slice(1).map(newTable)
  const keys = given.map((): HistogramKey[] => [])
  for (let index = 0; index < given[0].length; index++) {
    let id = 0
    for (let column = 0; column < given.length; column++) {
      const key = given[column][index]
      if (isMissing(key)) throw conflict(`${path}[${index}] is missing. For the rows that have no key, give other.`)
      if (!isKey(key)) throw conflict(`${path}[${index}] ${whyNoKey(key)}`)
      const keyId = tables[column].idOf(key, true)
      id = column === 0 ? keyId : joins[column - 1].idOfPair(id, keyId, true)
    }
    if (indices) indices[index] = id
    else if (id !== index) {
      throw conflict(
        `${path}[${index}] repeats ${path}[${id}]. Keys are compared as text, and each may be listed once.`,
      )
    }
    if (id < keys[0].length) continue
    for (let column = 0; column < given.length; column++)
      keys[column].push(copyOf(given[column][index] as HistogramKey))
  }
  return { size: keys[0].length, keys, tables, joins }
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
