import { type Batch, idsOf } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import { borrowed } from '../../columns/numbers.js'
import type { Need } from '../../columns/target.js'
import { CellNumbers, TOO_MANY_KEYS } from './cell-numbers.js'
import { type Domain, isCoded } from './domain.js'
import { indexerOf, integerReader } from './indexers.js'
import { timeIndexer } from './time/indexer.js'

/** How one dimension reads its columns. */
interface Coder {
  readonly needs: readonly Need[]
  /** Each row's code, or `ABSENT`, in a new array. Rows that are `ABSENT` in `among` need none. */
  codesIn(batch: Batch, among: Int32Array | undefined): Int32Array
}

/** Gives each row the number of its cell, or `ABSENT` where it lacks a key that every table needs. */
export class CellFinder {
  readonly numbers: CellNumbers
  readonly needs: readonly Need[]
  /** The tables that grow with the data. */
  readonly tables: readonly KeyTable[]
  readonly #dimensions: Domain['dimensions']
  /** Numbers the keys of each dimension that `isCoded`. */
  readonly #keys: readonly KeyTable[]
  readonly #coders: readonly Coder[]

  constructor(domain: Domain) {
    this.numbers = new CellNumbers(domain)
    this.#dimensions = domain.dimensions
    this.#keys = domain.dimensions.map(() => new KeyTable(MOST_KEYS, TOO_MANY_KEYS))
    this.#coders = domain.dimensions.map((dimension, axis) => coderOf(dimension, this.#keys[axis]))
    this.needs = this.#coders.flatMap(({ needs }) => needs)
    this.tables = [...this.#keys, ...this.numbers.joins]
  }

  /** If the cells will only be read, and only until `add` returns, they may be the caller's own column. */
  find(batch: Batch, areOnlyRead = false): Int32Array {
    const [first, second] = this.#dimensions
    if (areOnlyRead && first?.kind === 'count' && !second && !isCoded(first) && !first.isOptional) {
      const column = borrowed<Int32Array>(batch.keys(first.reads[0]), 'Int32Array')
      if (column && areAllBelow(first.count, column)) return column
    }
    return this.numbers.find(batch.rows, (axis, among) => this.#coders[axis].codesIn(batch, among))
  }

  /** The text of an unknown key, or the index of a public one, from its code in a table. */
  keyOf(axis: number, code: number): string | number {
    const dimension = this.#dimensions[axis]
    if (!isCoded(dimension)) return code
    const text = this.#keys[axis].textOf(code)
    return dimension.kind === 'unknown' ? text : Number(text)
  }
}

/** `table` numbers the keys of a dimension that `isCoded`. */
function coderOf(dimension: Domain['dimensions'][number], table: KeyTable): Coder {
  const { needs, codesIn } = plainCoderOf(dimension, table)
  if (dimension.isOptional) return { needs, codesIn: (batch, among) => raisedByOne(codesIn(batch, among)) }
  if (dimension.other === undefined || isCoded(dimension)) return { needs, codesIn }
  return { needs, codesIn: (batch, among) => withRest(codesIn(batch, among), dimension.size - 1) }
}

function plainCoderOf(dimension: Domain['dimensions'][number], table: KeyTable): Coder {
  const [column] = dimension.reads
  if (dimension.kind === 'unknown') {
    return { needs: [{ column, as: 'key' }], codesIn: (batch, among) => idsOf(table, batch, column, true, among) }
  }
  if (dimension.kind !== 'count' || !isCoded(dimension)) {
    // A time outside its range must still be `ABSENT` once it is raised, since that row counts in no table.
    const isRaised = dimension.kind === 'time' && dimension.isOptional
    const { needs, indicesIn } = isRaised ? timeIndexer(dimension, ABSENT - 1) : indexerOf(dimension)
    return { needs, codesIn: indicesIn }
  }
  const { needs, fill } = integerReader(column, dimension.count)
  return {
    needs,
    codesIn(batch, among) {
      const [integers, ids] = [fill(batch, new Float64Array(batch.rows)), new Int32Array(batch.rows)]
      if (dimension.other !== undefined) withRest(integers, dimension.count)
      for (let row = 0; row < ids.length; row++) {
        const isAbsent = integers[row] === ABSENT || among?.[row] === ABSENT
        ids[row] = isAbsent ? ABSENT : table.idOfInteger(integers[row], true)
      }
      return ids
    },
  }
}

/** `ABSENT` is −1, so it becomes 0, the code for no key. */
function raisedByOne(codes: Int32Array): Int32Array {
  for (let row = 0; row < codes.length; row++) codes[row]++
  return codes
}

function withRest<Codes extends Int32Array | Float64Array>(codes: Codes, rest: number): Codes {
  for (let row = 0; row < codes.length; row++) if (codes[row] === ABSENT) codes[row] = rest
  return codes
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
