import { ABSENT } from '../../columns/column.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import { type Domain, isCoded } from './domain.js'

export const TOO_MANY_KEYS: string = `There are more than ${MOST_KEYS} distinct unknown keys, or cells that hold a row. Use coarser keys.`

/** Gives each row's code in a dimension, in an array that it gives up. Rows that are `ABSENT` in `among` need none. */
export type CodeReader = (axis: number, among: Int32Array | undefined) => Int32Array

/**
 * Numbers the cells of a domain, from a code for each dimension: the index of a key, or its id under `isCoded`. A
 * dense domain is numbered with the last dimension varying fastest, and any other as its cells are first seen.
 */
export class CellNumbers {
  /** Every cell so far is below this. */
  size: number
  /** Each numbers pairs of a number for the dimensions before one of `#joined`, and a code in that one. */
  readonly joins: readonly KeyTable[]
  readonly #dimensions: Domain['dimensions']
  /** The first dimensions, which are numbered by arithmetic, and the rest, which each need a table. */
  readonly #nested: readonly number[]
  readonly #joined: readonly number[]
  readonly #isDense: boolean

  constructor(domain: Domain) {
    const { dimensions, isDense } = domain
    const isLate = (axis: number): number => Number(isCoded(dimensions[axis]))
    this.#dimensions = dimensions
    this.#isDense = isDense
    // Public dimensions go first, so that no key is stored for a row that they leave out.
    const order = dimensions.map((_, axis) => axis).sort((a, b) => isLate(a) - isLate(b))
    const count = isDense ? order.length : nestableCount(order.map((axis) => dimensions[axis]))
    this.#nested = order.slice(0, count)
    this.#joined = order.slice(count)
    this.joins = this.#joined.map(() => new KeyTable(MOST_KEYS, TOO_MANY_KEYS))
    this.size = domain.isDense ? domain.size : 0
  }

  /** The cell of each row, or `ABSENT` where any of its codes is. */
  find(rows: number, codesIn: CodeReader): Int32Array {
    const [first, ...inner] = this.#nested
    let cells = first === undefined ? new Int32Array(rows) : codesIn(first, undefined)
    for (const axis of inner) cells = nest(cells, codesIn(axis, cells), this.#sizeOf(axis))
    for (const [step, axis] of this.#joined.entries())
      cells = pairUp(this.joins[step], cells, codesIn(axis, cells), true)
    if (!this.#isDense) this.size = this.joins.at(-1)?.size ?? Math.max(this.size, largestOf(cells) + 1)
    return cells
  }

  /** The code of each cell in one dimension, in a new array. `ABSENT` stays so. */
  codesOf(axis: number, cells: Int32Array): Int32Array {
    const codes = cells.slice()
    const step = this.#joined.indexOf(axis)
    for (let last = this.joins.length - 1; last >= Math.max(step, 0); last--)
      unpair(this.joins[last], codes, last === step)
    if (step >= 0 || this.#nested.length === 1) return codes
    const inner = this.#nested.slice(this.#nested.indexOf(axis) + 1)
    const stride = inner.reduce((product, other) => product * this.#sizeOf(other), 1)
    return unnest(codes, stride, this.#sizeOf(axis))
  }

  #sizeOf(axis: number): number {
    return (this.#dimensions[axis] as { size: number }).size
  }
}

/**
 * How many of the first dimensions of a sparse domain have codes that fit one 32-bit integer together. The last of several
 * is never among them, since its table is what numbers the cells with no gaps.
 */
function nestableCount(dimensions: Domain['dimensions']): number {
  let [count, product] = [0, 1]
  for (const dimension of dimensions.slice(0, -1)) {
    product *= dimension.kind === 'unknown' || isCoded(dimension) ? Number.POSITIVE_INFINITY : dimension.size
    if (product < 2 ** 31) count++
  }
  return Math.max(count, 1)
}

function largestOf(cells: Int32Array): number {
  let largest = ABSENT
  for (let row = 0; row < cells.length; row++) largest = Math.max(largest, cells[row])
  return largest
}

/** Replaces the id of each pair by its first or its second half. */
function unpair(table: KeyTable, ids: Int32Array, isSecond: boolean): void {
  for (let row = 0; row < ids.length; row++) {
    if (ids[row] !== ABSENT) ids[row] = isSecond ? table.secondOf(ids[row]) : table.firstOf(ids[row])
  }
}

function unnest(cells: Int32Array, stride: number, size: number): Int32Array {
  const [divisor, modulus] = [stride | 0, size | 0]
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] !== ABSENT) cells[row] = ((cells[row] / divisor) | 0) % modulus
  }
  return cells
}

/** Replaces each of `seconds` by the id of its pair, and returns them. */
export function pairUp(table: KeyTable, firsts: Int32Array, seconds: Int32Array, mayAdd: boolean): Int32Array {
  table.findPairs(firsts, seconds, mayAdd)
  return seconds
}

function nest(outer: Int32Array, inner: Int32Array, size: number): Int32Array {
  for (let row = 0; row < outer.length; row++) {
    outer[row] = outer[row] === ABSENT || inner[row] === ABSENT ? ABSENT : outer[row] * size + inner[row]
  }
  return outer
}
