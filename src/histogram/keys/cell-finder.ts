import { describeType } from '../../base/describe.js'
import type { Batch, Column } from '../records/columns.js'
import { RowError } from '../records/row-error.js'
import { ABSENT } from '../records/rows.js'
import type { KeyColumn } from '../release/noisy-cells.js'
import { type Dimension, type Domain, type ListedDimension, MOST_KEYS, type PublicDimension } from './domain.js'
import { KeyTable } from './key-table.js'
import { integerOfText, isKey, isMissing, keyText, whyNoKey } from './key-text.js'

const TOO_MANY_KEYS = `There are more than ${MOST_KEYS} distinct unknown keys. Use coarser keys, or laplace-dp/sql.`
const NUMERAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i

/** One dimension of a domain with unknown keys. */
interface Step {
  readonly axis: number
  readonly dimension: Dimension
  /** Numbers the keys of an unknown dimension. */
  readonly keys: KeyTable | undefined
  /** Numbers pairs of an id from the steps before and an index from this one. The first step needs none. */
  readonly join: KeyTable | undefined
}

/** Gives each row the number of its cell. With unknown keys, cells are numbered as they are first seen. */
export class CellFinder {
  /** The tables that grow with the data. */
  readonly tables: readonly KeyTable[]
  readonly #domain: Domain
  readonly #steps: readonly Step[]

  constructor(domain: Domain) {
    this.#domain = domain
    // Public dimensions go first, so that no key is stored for a row that they leave out.
    this.#steps = (domain.isPublic ? [] : domain.dimensions)
      .map((dimension, axis) => ({ dimension, axis }))
      .sort((a, b) => Number(a.dimension.kind === 'unknown') - Number(b.dimension.kind === 'unknown'))
      .map((step, order) => ({
        ...step,
        keys: step.dimension.kind === 'unknown' ? new KeyTable(MOST_KEYS, TOO_MANY_KEYS) : undefined,
        join: order > 0 ? new KeyTable(MOST_KEYS, TOO_MANY_KEYS) : undefined,
      }))
    this.tables = this.#steps.flatMap(({ keys, join }) => [keys, join]).filter((table) => table !== undefined)
  }

  /** How many cells there are so far. */
  get size(): number {
    return this.#domain.isPublic ? this.#domain.size : this.tables[this.tables.length - 1].size
  }

  /** The cell of each row, or `ABSENT` where its key is missing or outside the domain. */
  find(batch: Batch): Int32Array {
    let cells: Int32Array | undefined
    if (this.#domain.isPublic) {
      for (const dimension of this.#domain.dimensions) {
        const indices = publicIndices(dimension, batch)
        cells = cells ? nest(cells, indices, dimension.size) : indices
      }
    }
    for (const { dimension, keys, join } of this.#steps) {
      const indices = keys
        ? idsOf(keys, dimension.name, batch, true, cells)
        : publicIndices(dimension as PublicDimension, batch)
      cells = cells && join ? pairUp(join, cells, indices, true) : indices
    }
    return cells ?? new Int32Array(batch.rows)
  }

  /** The keys of the cells found so far, one column a dimension, or nothing for a public domain. */
  keys(): KeyColumn[] | undefined {
    if (this.#domain.isPublic) return undefined
    const columns: KeyColumn[] = []
    let ids = new Int32Array(this.size).map((_, cell) => cell)
    for (const { axis, keys, join } of [...this.#steps].reverse()) {
      const indices = join ? ids.map((id) => join.secondOf(id)) : ids
      if (join) ids = ids.map((id) => join.firstOf(id))
      const texts = keys && Array.from({ length: keys.size }, (_, id) => keys.textOf(id))
      columns[axis] = texts ? Array.from(indices, (id) => texts[id]) : indices
    }
    return columns
  }
}

/** The id of each row's key in `table`, or `ABSENT`. Rows that are `ABSENT` in `among` are not looked up. */
export function idsOf(table: KeyTable, name: string, batch: Batch, mayAdd: boolean, among?: Int32Array): Int32Array {
  const column = batch.column(name)
  const ids = new Int32Array(batch.rows)
  const badRow = table.findAll(column, ids, mayAdd, among)
  if (badRow >= 0) throw new RowError(name, badRow, whyNoKey(column[badRow]))
  return ids
}

/** Replaces each of `seconds` by the id of its pair, and returns them. */
export function pairUp(table: KeyTable, firsts: Int32Array, seconds: Int32Array, mayAdd: boolean): Int32Array {
  for (let row = 0; row < seconds.length; row++) {
    const isAbsent = firsts[row] === ABSENT || seconds[row] === ABSENT
    seconds[row] = isAbsent ? ABSENT : table.idOfPair(firsts[row], seconds[row], mayAdd)
  }
  return seconds
}

function nest(outer: Int32Array, inner: Int32Array, size: number): Int32Array {
  for (let row = 0; row < outer.length; row++) {
    outer[row] = outer[row] === ABSENT || inner[row] === ABSENT ? ABSENT : outer[row] * size + inner[row]
  }
  return outer
}

function publicIndices(dimension: PublicDimension, batch: Batch): Int32Array {
  const column = batch.column(dimension.name)
  if (dimension.kind === 'count') return integerIndices(dimension.name, column, dimension.size)
  if (dimension.kind === 'edges') return binIndices(dimension.name, column, dimension.edges)
  return listedIndices(dimension, batch)
}

function listedIndices({ columns, tables, joins }: ListedDimension, batch: Batch): Int32Array {
  return columns
    .map((name, column) => idsOf(tables[column], name, batch, false))
    .reduce((before, ids, column) => pairUp(joins[column - 1], before, ids, false))
}

function integerIndices(name: string, column: Column, size: number): Int32Array {
  const indices = new Int32Array(column.length)
  for (let row = 0; row < indices.length; row++) {
    const key = column[row]
    const integer = typeof key === 'number' && (key | 0) === key ? key : integerOf(name, row, key)
    indices[row] = integer >= 0 && integer < size ? integer : ABSENT
  }
  return indices
}

function integerOf(name: string, row: number, key: unknown): number {
  if (typeof key === 'string') return integerOfText(key)
  if (typeof key === 'bigint') return Number(key)
  if (isMissing(key)) return Number.NaN
  if (!isKey(key)) throw new RowError(name, row, whyNoKey(key))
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

/** Text that is not a decimal numeral lies in no bin. `Number` alone would put the empty string at 0. */
function numberOf(name: string, row: number, key: unknown): number {
  if (typeof key === 'string') return NUMERAL.test(key) ? Number(key) : Number.NaN
  if (typeof key === 'bigint') return Number(key)
  if (isMissing(key)) return Number.NaN
  throw new RowError(name, row, `is ${describeType(key)}, but a dimension with edges needs numbers.`)
}
