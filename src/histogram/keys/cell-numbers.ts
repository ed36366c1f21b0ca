import { ABSENT } from '../records/rows.js'
import { type Domain, MOST_KEYS } from './domain.js'
import { KeyTable } from './key-table.js'

export const TOO_MANY_KEYS: string = `There are more than ${MOST_KEYS} distinct unknown keys. Use coarser keys, or laplace-dp/sql.`

/** Gives each row's code in a dimension, in an array that it gives up. Rows that are `ABSENT` in `among` need none. */
export type CodeReader = (axis: number, among: Int32Array | undefined) => Int32Array

/**
 * Numbers the cells of a domain, from a code for each dimension: the index of a public key, or the id of an unknown
 * one. Public cells are numbered with the last dimension varying fastest, and others as they are first seen.
 */
export class CellNumbers {
  /** Every cell so far is below this. */
  size: number
  /** `joins[n]` numbers pairs of a number for the first n + 1 dimensions of `#order`, and a code in the next. */
  readonly joins: readonly KeyTable[]
  readonly #domain: Domain
  readonly #order: readonly number[]

  constructor(domain: Domain) {
    const isUnknown = (axis: number): number => Number(domain.dimensions[axis].kind === 'unknown')
    this.#domain = domain
    // Public dimensions go first, so that no key is stored for a row that they leave out.
    this.#order = domain.dimensions.map((_, axis) => axis).sort((a, b) => isUnknown(a) - isUnknown(b))
    this.joins = domain.isPublic ? [] : this.#order.slice(1).map(() => new KeyTable(MOST_KEYS, TOO_MANY_KEYS))
    this.size = domain.isPublic ? domain.size : 0
  }

  /** The cell of each row, or `ABSENT` where any of its codes is. */
  find(rows: number, codesIn: CodeReader): Int32Array {
    const domain = this.#domain
    let cells = this.#order.length === 0 ? new Int32Array(rows) : codesIn(this.#order[0], undefined)
    for (const [step, axis] of this.#order.slice(1).entries()) {
      const codes = codesIn(axis, cells)
      cells = domain.isPublic
        ? nest(cells, codes, domain.dimensions[axis].size)
        : pairUp(this.joins[step], cells, codes, true)
    }
    if (!domain.isPublic) for (let row = 0; row < rows; row++) this.size = Math.max(this.size, cells[row] + 1)
    return cells
  }

  /** The code of each cell in one dimension. */
  codesOf(axis: number, cells: Int32Array): Int32Array {
    const step = this.#order.indexOf(axis)
    let ids = cells
    for (const join of this.joins.slice(step).reverse()) ids = ids.map((id) => join.firstOf(id))
    return step === 0 ? ids : ids.map((id) => this.joins[step - 1].secondOf(id))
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
