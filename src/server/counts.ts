import { allocateOrRefuse } from '../base/arrays.js'
import { LaplaceError } from '../base/errors.js'
import { exactDotProduct } from '../exact/dot-product.js'
import type { Dyadic } from '../exact/dyadic.js'
import { checkCellCount, type Spans } from '../sensitivity/queries.js'
import { checkList } from '../sensitivity/vectors.js'

/** Running totals carry here, so that adding any safe count to the remainder stays exact. */
const CARRY = 2 ** 52
const BIG_CARRY = 1n << 52n

/** A server's own copy of the counts, kept as running totals so that a span of any length is one subtraction. */
export class Counts {
  readonly length: number
  /** The total of the cells before cell i is `carries[i] · CARRY + totals[i]`. Few data sets need carries. */
  readonly #totals: Float64Array
  readonly #carries: Uint32Array | undefined

  constructor(counts: unknown) {
    checkList('counts', counts, 'whole numbers')
    const length = checkCellCount(counts.length)
    if (length === 0) throw new LaplaceError('INVALID_INPUT', 'counts is empty. A server needs at least one cell.')
    const totals = allocateOrRefuse(length, () => new Float64Array(length + 1))
    let carries: Uint32Array | undefined
    for (let cell = 0; cell < length; cell++) {
      const count = readCount(counts[cell], cell)
      if (carries === undefined && totals[cell] + count < CARRY) {
        totals[cell + 1] = totals[cell] + count
        continue
      }
      carries ??= allocateOrRefuse(length, () => new Uint32Array(length + 1))
      const remainders = totals[cell] + (count % CARRY)
      totals[cell + 1] = remainders % CARRY
      carries[cell + 1] = carries[cell] + Math.floor(count / CARRY) + Math.floor(remainders / CARRY)
    }
    this.length = length
    this.#totals = totals
    this.#carries = carries
  }

  /** The exact total of the spans. It is a bigint only if the counts are too large for a number to be sure. */
  total(spans: Spans): number | bigint {
    if (this.#carries === undefined) return sumOver(this.#totals, spans)
    let total = 0n
    for (let at = 0; at < spans.length; at += 2) {
      const span = [spans[at], spans[at + 1]]
      total += BigInt(sumOver(this.#carries, span)) * BIG_CARRY + BigInt(sumOver(this.#totals, span))
    }
    return total
  }

  /** The exact total of each group. */
  groupTotals(groupOf: Int32Array, groups: number): Float64Array | bigint[] {
    if (this.#carries !== undefined) {
      const totals = new Array<bigint>(groups).fill(0n)
      for (let cell = 0; cell < this.length; cell++) {
        if (groupOf[cell] >= 0) totals[groupOf[cell]] += BigInt(this.#at(cell))
      }
      return totals
    }
    const totals = new Float64Array(groups)
    for (let cell = 0; cell < this.length; cell++) if (groupOf[cell] >= 0) totals[groupOf[cell]] += this.#at(cell)
    return totals
  }

  weightedTotal(weights: Float64Array): Dyadic {
    return exactDotProduct(weights, (cell) => this.#at(cell))
  }

  copy(): Float64Array {
    const copy = allocateOrRefuse(this.length, () => new Float64Array(this.length))
    for (let cell = 0; cell < this.length; cell++) copy[cell] = this.#at(cell)
    return copy
  }

  #at(cell: number): number {
    const remainder = this.#totals[cell + 1] - this.#totals[cell]
    return this.#carries === undefined ? remainder : (this.#carries[cell + 1] - this.#carries[cell]) * CARRY + remainder
  }
}

function sumOver(runningTotals: Float64Array | Uint32Array, spans: Spans): number {
  let sum = 0
  for (let at = 0; at < spans.length; at += 2) sum += runningTotals[spans[at + 1]] - runningTotals[spans[at]]
  return sum
}

function readCount(value: unknown, cell: number): number {
  const count = typeof value === 'bigint' ? Number(value) : value
  if (typeof count === 'number' && Number.isSafeInteger(count) && count >= 0) return count
  throw new LaplaceError('INVALID_VALUE', `counts[${cell}] is not a whole number from 0 to 2^53 − 1.`)
}
