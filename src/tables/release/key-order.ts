import { LaplaceError } from '../../base/errors.js'
import { isCoded } from '../keys/domain.js'
import type { TrueTable } from '../tally/true-cells.js'

const DIGIT_BITS = 11

/** The positions of some cells, sorted by their keys: by code units in an unknown dimension, and as listed in a public one. */
export function keyOrderOf({ table, numbers, keyOf }: TrueTable, cells: Int32Array): Int32Array {
  const ranks = table.domain.dimensions.map((dimension, axis) => {
    const codes = numbers.codesOf(axis, cells)
    return isCoded(dimension) ? ranksOf(codes, (code) => keyOf(axis, code)) : codes
  })
  const order = ranks.reduceRight(
    sortedBy,
    cells.map((_, at) => at),
  )
  for (let place = 1, axis = 0; place < order.length; place++, axis = 0) {
    while (axis < ranks.length && ranks[axis][order[place]] === ranks[axis][order[place - 1]]) axis++
    if (axis === ranks.length) throw repeatedKey()
  }
  return order
}

export const repeatedKey = (): Error => new LaplaceError('INVALID_INPUT', 'Two of the true cells have the same key.')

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
  return codes.map((code) => ranks[code])
}

/** A radix sort, which is stable. */
function sortedBy(order: Int32Array, ranks: Int32Array): Int32Array {
  const mask = (1 << DIGIT_BITS) - 1
  let sorted = order
  for (let shift = 0, most = mostOf(ranks); most >= 2 ** shift; shift += DIGIT_BITS) {
    const [starts, next] = [new Int32Array(mask + 2), new Int32Array(order.length)]
    for (let at = 0; at < ranks.length; at++) starts[((ranks[at] >> shift) & mask) + 1]++
    for (let digit = 0; digit < mask; digit++) starts[digit + 1] += starts[digit]
    for (let at = 0; at < sorted.length; at++) next[starts[(ranks[sorted[at]] >> shift) & mask]++] = sorted[at]
    sorted = next
  }
  return sorted
}

function mostOf(integers: Int32Array): number {
  let most = 0
  for (let at = 0; at < integers.length; at++) most = Math.max(most, integers[at])
  return most
}
