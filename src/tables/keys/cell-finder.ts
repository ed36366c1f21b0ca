import { type Batch, idsOf } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import { borrowed } from '../../columns/numbers.js'
import type { Need } from '../../columns/target.js'
import { CellNumbers, TOO_MANY_KEYS } from './cell-numbers.js'
import { type Dimension, type Domain, isCoded } from './domain.js'
import { indexerOf, integerReader } from './indexers.js'

/** How one dimension reads its columns. */
interface Coder {
  readonly needs: readonly Need[]
  /** Each row's code, or `ABSENT`, in a new array. Rows that are `ABSENT` in `among` need none. */
  codesIn(batch: Batch, among: Int32Array | undefined): Int32Array
}

/** Gives each row the number of its cell, or `ABSENT` where its key is missing or outside the domain. */
export class CellFinder {
  readonly numbers: CellNumbers
  readonly needs: readonly Need[]
  /** The tables that grow with the data. */
  readonly tables: readonly KeyTable[]
  readonly #dimensions: readonly Dimension[]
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
    if (areOnlyRead && first?.kind === 'count' && !second && !isCoded(first)) {
      const column = borrowed<Int32Array>(batch.keys(first.name), 'Int32Array')
      if (column && areAllBelow(first.size, column)) return column
    }
    return this.numbers.find(batch.rows, (axis, among) => this.#coders[axis].codesIn(batch, among))
  }

  /** The text of an unknown key, or the index of a public one. */
  keyOf(axis: number, code: number): string | number {
    const dimension = this.#dimensions[axis]
    if (!isCoded(dimension)) return code
    const text = this.#keys[axis].textOf(code)
    return dimension.kind === 'unknown' ? text : Number(text)
  }
}

/** `table` numbers the keys of a dimension that `isCoded`. */
function coderOf(dimension: Dimension, table: KeyTable): Coder {
  const { name } = dimension
  if (dimension.kind === 'unknown') {
    return { needs: [{ column: name, as: 'key' }], codesIn: (batch, among) => idsOf(table, batch, name, true, among) }
  }
  if (!isCoded(dimension)) {
    const { needs, indicesIn } = indexerOf(dimension)
    return { needs, codesIn: indicesIn }
  }
  const { needs, fill } = integerReader(name, dimension.size)
  return {
    needs,
    codesIn(batch, among) {
      const [integers, ids] = [fill(batch, new Float64Array(batch.rows)), new Int32Array(batch.rows)]
      for (let row = 0; row < ids.length; row++) {
        const isAbsent = integers[row] === ABSENT || among?.[row] === ABSENT
        ids[row] = isAbsent ? ABSENT : table.idOfInteger(integers[row], true)
      }
      return ids
    },
  }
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
