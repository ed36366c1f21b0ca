// What the rungs look up: |K| by the first digits of U, and logarithms.
import type { NumberArray } from '../../base/arrays.js'
import { powerOfTwo } from '../../exact/dyadic.js'
import type { DoubleMargins } from './margins.js'
import { decideSize, LOG_UNIT, negativeLog } from './scalar-rung.js'

/** |K| at U = u, or −1 if that is not certain. */
function sizeAt(u: number, { scale, offset, room }: DoubleMargins): number {
  return decideSize(negativeLog(u) * scale, u, offset, room, 0)
}

/** Sets each entry to the |K| that all of its strings share, or to −1. The sizes must fit: λ·ln(length) + 1 bounds them. */
export function buildTable(table: NumberArray, margins: DoubleMargins): void {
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

/** The 8-bit rung's table: a size for each value of the first 7 digits of U, then a base and an edge for each eight. */
export const EDGE_BYTES = 160

/** Builds the 8-bit rung's table, which assembly/short-rung.ts describes. */
export function buildEdges(table: NumberArray, margins: DoubleMargins): void {
  buildTable(table.subarray(0, 128), margins)
  table.fill(0, 128, 144).fill(-1, 144)
  for (let group = 2; group < 16; group++) {
    const sizes = table.subarray(8 * group, 8 * group + 8)
    const edge = sizes.indexOf(-1)
    const base = edge === 7 ? sizes[6] - 1 : sizes[7]
    const hasOneEdge = sizes.every((size, at) => at === edge || (size >= 0 && size === base + Number(at < edge)))
    // A group that does not fit the pattern is handed over whole.
    table[128 + group] = hasOneEdge ? base : -2
    if (edge >= 0) table[144 + group] = 8 * group + edge
  }
}

/** 512 for each of 16 binades. */
export const LOG_ENTRIES = 8192

/** The middle of the range of U that an entry stands for. Its top four bits are the last of U's biased exponent. */
export function centreOf(entry: number): number {
  return (1 + ((entry & 511) + 0.5) / 512) * powerOfTwo((((entry >> 9) + 1) & 15) - 16)
}

/** The entry that gives E/`LOG_UNIT` when v/(u + v) is added to it. */
export function logEntry(v: number): number {
  return negativeLog(v) / LOG_UNIT - 0.5
}

/** The entries from ½ to 1 start here. Each binade below them has the 512 before, and the lowest wraps round to the end. */
const TOP_BINADE = 14 * 512

export function buildLogs(logs: NumberArray): void {
  for (let entry = TOP_BINADE; entry < TOP_BINADE + 512; entry++) {
    const top = logEntry(centreOf(entry))
    for (let k = 0; k < 16; k++) logs[(entry - 512 * k) & 8191] = top + k * (Math.LN2 / LOG_UNIT)
  }
}
