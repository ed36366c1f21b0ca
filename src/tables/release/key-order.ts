import { LaplaceError } from '../../base/errors.js'
import { gatherIntegers, sortRows } from '../bounding/moves.js'
import { isCoded } from '../keys/domain.js'
import type { TrueTable } from '../tally/true-cells.js'

const DIGIT_BITS = 11

/** Some cells in the order of their keys: by code units in an unknown dimension, and as listed in a public one. */
export function inKeyOrder({ table, numbers, keyOf }: TrueTable, cells: readonly number[]): number[] {
  const listed = new Int32Array(cells)
  const ranks = table.domain.dimensions.map((dimension, axis) => {
    const codes = numbers.codesOf(axis, listed)
    const keyAt = (code: number): string | number => keyOf(axis, code)
    return isCoded(dimension) ? ranksOf(codes, keyAt) : codes.map((code) => keyAt(code) as number)
  })
  const order = ranks.reduceRight(
    sortedBy,
    listed.map((_, at) => at),
  )
  for (let place = 1, axis = 0; place < order.length; place++, axis = 0) {
    while (axis < ranks.length && ranks[axis][order[place]] === ranks[axis][order[place - 1]]) axis++
    if (axis === ranks.length) throw new LaplaceError('INVALID_INPUT', 'Two of the true cells have the same key.')
  }
  return cells.map((_, place) => cells[order[place]])
}

/** The rank of each code's key. Each key is made and compared once, however many cells have it. */
function ranksOf(codes: Int32Array, keyOf: (code: number) => string | number): Int32Array {
  const ranks = new Int32Array(mostOf(codes) + 1)
  for (let at = 0; at < codes.length; at++) ranks[codes[at]] = 1
  const used: { code: number; key: string | number }[] = []
  for (let code = 0; code < ranks.length; code++) if (ranks[code] === 1) used.push({ code, key: keyOf(code) })
  used.sort((a, b) => (a.key < b.key ? -1 : a.key === b.key ? 0 : 1))
  for (const [rank, { code, key }] of used.entries()) {
    ranks[code] = rank > 0 && key === used[rank - 1].key ? ranks[used[rank - 1].code] : rank
  }
  return gatherIntegers(ranks, codes)
}

/** A radix sort, which is stable. */
function sortedBy(order: Int32Array, ranks: Int32Array): Int32Array {
  let sorted = order
  for (let shift = 0, most = mostOf(ranks); most >= 2 ** shift; shift += DIGIT_BITS) {
    const digits = new Int32Array(order.length)
    for (let at = 0; at < digits.length; at++) digits[at] = (ranks[sorted[at]] >> shift) & ((1 << DIGIT_BITS) - 1)
    const target = { ids: new Int32Array(order.length), cells: new Int32Array(order.length), values: [] }
    sortRows([{ ids: digits, cells: sorted, values: [] }], new Int32Array(1 << DIGIT_BITS), target)
    sorted = target.cells
  }
  return sorted
}

function mostOf(integers: Int32Array): number {
  return integers.reduce((most, integer) => Math.max(most, integer), 0)
}
