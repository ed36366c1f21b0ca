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
  /** `joins[n]` numbers pairs of a number for the first n + 1 dimensions of `#order`, and a code in the next. */
  readonly joins: readonly KeyTable[]
  readonly #domain: Domain
  readonly #order: readonly number[]

  constructor(domain: Domain) {
    const isLate = (axis: number): number => Number(isCoded(domain.dimensions[axis]))
    this.#domain = domain
    // Public dimensions go first, so that no key is stored for a row that they leave out.
    this.#order = domain.dimensions.map((_, axis) => axis).sort((a, b) => isLate(a) - isLate(b))
    this.joins = domain.isDense ? [] : this.#order.slice(1).map(() => new KeyTable(MOST_KEYS, TOO_MANY_KEYS))
    this.size = domain.isDense ? domain.size : 0
  }

  /** The cell of each row, or `ABSENT` where any of its codes is. */
  find(rows: number, codesIn: CodeReader): Int32Array {
    const domain = this.#domain
    let cells = this.#order.length === 0 ? new Int32Array(rows) : codesIn(this.#order[0], undefined)
    for (const [step, axis] of this.#order.slice(1).entries()) {
      const codes = codesIn(axis, cells)
      cells = domain.isDense
        ? nest(cells, codes, domain.dimensions[axis].size)
        : pairUp(this.joins[step], cells, codes, true)
    }
    if (!domain.isDense) for (let row = 0; row < rows; row++) this.size = Math.max(this.size, cells[row] + 1)
    return cells
  }

  /** The code of each cell in one dimension, in a new array. `ABSENT` stays so. */
  codesOf(axis: number, cells: Int32Array): Int32Array {
    const domain = this.#domain
    const codes = cells.slice()
    if (domain.isDense) {
      const stride = domain.dimensions.slice(axis + 1).reduce((inner, { size }) => inner * size, 1) | 0
      const size = domain.dimensions[axis].size | 0
      for (let row = 0; row < codes.length; row++)
        if (codes[row] !== ABSENT) codes[row] = ((codes[row] / stride) | 0) % size
      return codes
    }
    const step = this.#order.indexOf(axis)
    for (let last = this.joins.length; last >= Math.max(step, 1); last--) {
      const join = this.joins[last - 1]
      for (let row = 0; row < codes.length; row++) {
        if (codes[row] !== ABSENT) codes[row] = last === step ? join.secondOf(codes[row]) : join.firstOf(codes[row])
      }
    }
    return codes
  }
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
