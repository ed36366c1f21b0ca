// The two forms of the 16-bit rung's knowledge: a table of |K|, and the eight edges at which it first steps up.
import type { DoubleMargins } from './margins.js'
import { decideSize, negativeLog } from './scalar-rung.js'

/** One for each value of the first 15 digits of U. */
export const TABLE_ENTRIES = 32768

/** |K| at U = u, or −1 if that is not certain. */
function sizeAt(u: number, { scale, offset, room }: DoubleMargins): number {
  return decideSize(negativeLog(u) * scale, u, offset, room, 0)
}

/** Sets each entry to the |K| that all of its strings share, or to −1. Sizes fit 16 bits up to scale 3,000. */
export function buildTable(table: Int16Array, margins: DoubleMargins): void {
  // |K| is monotone in U, so a range whose two edges agree has one size throughout.
  const fill = (start: number, startSize: number, end: number, endSize: number): void => {
    if (startSize === endSize && startSize >= 0) {
      table.fill(startSize, start, end)
    } else if (end - start === 1) {
      table[start] = -1
    } else {
      const middle = (start + end) >> 1
      const middleSize = sizeAt(middle / table.length, margins)
      fill(start, startSize, middle, middleSize)
      fill(middle, middleSize, end, endSize)
    }
  }
  fill(0, -1, table.length, sizeAt(1, margins))
}

/**
 * Sets each edge k to the entry below which |K| is above k, and above which it is not. It gives false if a step lies
 * too near the end of an entry to be sure of that.
 */
export function findEdges(edges: Int16Array, margins: DoubleMargins): boolean {
  for (let k = 0; k < edges.length; k++) {
    // Math.exp only guesses; the bounded logarithm confirms.
    const edge = Math.floor(TABLE_ENTRIES * Math.exp((margins.offset - k - 0.5) / margins.scale))
    const above = sizeAt((edge + 1) / TABLE_ENTRIES, margins)
    if (edge >= TABLE_ENTRIES || above < 0 || above > k || (edge > 0 && sizeAt(edge / TABLE_ENTRIES, margins) <= k))
      return false
    edges[k] = edge
  }
  return true
}
