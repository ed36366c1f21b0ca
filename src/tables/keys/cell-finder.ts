import { typedArrayName } from '../../base/arrays.js'
import { describeType } from '../../base/describe.js'
import { ABSENT } from '../../columns/chunks.js'
import { type Batch, borrowed, type Column } from '../../columns/columns.js'
import { integerOfText, isDataKey, isMissing, keyText, whyNoKey } from '../../columns/key-text.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import { NUMERAL } from '../../columns/numeral.js'
import { RowError } from '../../columns/row-error.js'
import { CellNumbers, pairUp, TOO_MANY_KEYS } from './cell-numbers.js'
import { type Dimension, type Domain, isCoded, type ListedDimension, type PublicDimension } from './domain.js'
import { float32Edges, keysByFloat32 } from './float32.js'
import { timeIndexer } from './time/indexer.js'

/** Gives each row the number of its cell, or `ABSENT` where its key is missing or outside the domain. */
export class CellFinder {
  readonly numbers: CellNumbers
  /** The tables that grow with the data. */
  readonly tables: readonly KeyTable[]
  readonly #dimensions: readonly Dimension[]
  /** Numbers the keys of each dimension that `isCoded`. */
  readonly #keys: readonly KeyTable[]
  /** By axis, made when first needed. */
  readonly #indexers: Indexer[] = []

  constructor(domain: Domain) {
    this.numbers = new CellNumbers(domain)
    this.#dimensions = domain.dimensions
    this.#keys = domain.dimensions.map(() => new KeyTable(MOST_KEYS, TOO_MANY_KEYS))
    this.tables = [...this.#keys, ...this.numbers.joins]
  }

  /** If the cells will only be read, and only until `add` returns, they may be the caller's own column. */
  find(batch: Batch, areOnlyRead = false): Int32Array {
    const [first, second] = this.#dimensions
    if (areOnlyRead && first?.kind === 'count' && !second && !isCoded(first)) {
      const column = borrowed(batch.column(first.name), 'Int32Array') as Int32Array | undefined
      if (column && areAllBelow(first.size, column)) return column
    }
    return this.numbers.find(batch.rows, (axis, among) => {
      const dimension = this.#dimensions[axis]
      if (dimension.kind === 'unknown') return idsOf(this.#keys[axis], dimension.name, batch, true, among)
      if (isCoded(dimension)) return idsOfIntegers(this.#keys[axis], dimension, batch, among)
      this.#indexers[axis] ??= indexerOf(dimension)
      return this.#indexers[axis](batch)
    })
  }

  /** The text of an unknown key, or the index of a public one. */
  keyOf(axis: number, code: number): string | number {
    const dimension = this.#dimensions[axis]
    if (!isCoded(dimension)) return code
    const text = this.#keys[axis].textOf(code)
    return dimension.kind === 'unknown' ? text : Number(text)
  }
}

/** The id of each row's key in `table`, or `ABSENT`. Rows that are `ABSENT` in `among` are not looked up. */
export function idsOf(table: KeyTable, name: string, batch: Batch, mayAdd: boolean, among?: Int32Array): Int32Array {
  const ids = new Int32Array(batch.rows)
  const badRow = table.findAll(batch.chunks(name), ids, mayAdd, among)
  if (badRow >= 0) throw new RowError(name, badRow, whyNoKey(batch.column(name)[badRow]))
  return ids
}

/** Gives each row's index in a public dimension, or `ABSENT`. */
type Indexer = (batch: Batch) => Int32Array

function indexerOf(dimension: PublicDimension): Indexer {
  const { name } = dimension
  switch (dimension.kind) {
    case 'count':
      return (batch) => integerIndices(name, batch.column(name), dimension.size)
    case 'time':
      return timeIndexer(dimension)
    case 'edges': {
      const rounded = lazily(() => float32Edges(dimension.edges))
      return (batch) => binIndices(name, batch.column(name), batch.isFloat32(name) ? rounded() : dimension.edges)
    }
    default: {
      const columns = dimension.columns.map((_, column) => listedIds(dimension, column))
      return (batch) =>
        columns
          .map((idsIn) => idsIn(batch))
          .reduce((before, ids, column) => pairUp(dimension.joins[column - 1], before, ids, false))
    }
  }
}

/** Gives the id of each row's key in one column of a list. */
function listedIds({ columns, keys, tables }: ListedDimension, column: number): Indexer {
  const [name, table] = [columns[column], tables[column]]
  const idsByFloat = lazily(() => {
    const texts = keysByFloat32(keys[column])
    return texts && new Map(Array.from(texts, ([float, text]) => [float, table.idOf(text, false)]))
  })
  return (batch) => {
    const ids = idsOf(table, name, batch, false)
    const rounded = batch.isFloat32(name) && idsByFloat()
    if (!rounded) return ids
    const floats = batch.column(name) as Float32Array
    return ids.map((_, row) => rounded.get(floats[row]) ?? ABSENT)
  }
}

function lazily<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined
  return () => {
    made ??= { value: make() }
    return made.value
  }
}

function integerIndices(name: string, column: Column, size: number): Int32Array {
  if (typedArrayName(column) === 'Int32Array') return keptBelow(size, new Int32Array(column as Int32Array))
  const indices = new Int32Array(column.length)
  for (let row = 0; row < indices.length; row++) {
    const key = column[row]
    const integer = typeof key === 'number' && (key | 0) === key ? key : integerOf(name, row, key)
    indices[row] = integer >= 0 && integer < size ? integer : ABSENT
  }
  return indices
}

/** V8 checks the array at each turn of a loop, so a turn takes four. An index out of range sets the sign bit. */
function areAllBelow(size: number, indices: Int32Array): boolean {
  const last = (size - 1) | 0
  let signs = 0
  let row = 0
  for (; row + 3 < indices.length; row += 4) {
    const a = indices[row]
    const b = indices[row + 1]
    const c = indices[row + 2]
    const d = indices[row + 3]
    signs |= a | b | c | d | (last - a) | (last - b) | (last - c) | (last - d)
  }
  for (; row < indices.length; row++) signs |= indices[row] | (last - indices[row])
  return signs >= 0
}

function keptBelow(size: number, indices: Int32Array): Int32Array {
  for (let row = 0; row < indices.length; row++) if (indices[row] < 0 || indices[row] >= size) indices[row] = ABSENT
  return indices
}

function idsOfIntegers(table: KeyTable, { name, size }: PublicDimension, batch: Batch, among?: Int32Array): Int32Array {
  const column = batch.column(name)
  return new Int32Array(batch.rows).map((_, row) => {
    const key = column[row]
    const integer = Number.isSafeInteger(key) ? (key as number) : integerOf(name, row, key)
    return integer >= 0 && integer < size && among?.[row] !== ABSENT ? table.idOfInteger(integer, true) : ABSENT
  })
}

function integerOf(name: string, row: number, key: unknown): number {
  if (typeof key === 'string') return integerOfText(key)
  if (typeof key === 'bigint') return Number(key)
  if (isMissing(key)) return Number.NaN
  if (!isDataKey(key)) throw new RowError(name, row, whyNoKey(key))
  return integerOfText(keyText(key))
}

function binIndices(name: string, column: Column, edges: readonly number[]): Int32Array {
  const indices = new Int32Array(column.length)
  const last = edges.length - 1
  for (let row = 0; row < indices.length; row++) {
    const key = column[row]
    const x = typeof key === 'number' ? key : numberOf(name, row, key)
    let bin = ABSENT
    if (Number.isFinite(x) && x >= edges[0] && x < edges[last]) {
      bin = 0
      for (let end = last; end - bin > 1; ) {
        const middle = (bin + end) >> 1
        if (x < edges[middle]) end = middle
        else bin = middle
      }
    }
    indices[row] = bin
  }
  return indices
}

/** Text that is not a decimal numeral lies in no bin. */
function numberOf(name: string, row: number, key: unknown): number {
  if (typeof key === 'string') return NUMERAL.test(key) ? Number(key) : Number.NaN
  if (typeof key === 'bigint') return Number(key)
  if (isMissing(key)) return Number.NaN
  throw new RowError(name, row, `is ${describeType(key)}, but a dimension with edges needs numbers.`)
}
