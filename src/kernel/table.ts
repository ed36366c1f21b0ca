import type { DoubleMargins } from './margins.js'
import { decideSize } from './scalar-rung.js'

/** One for each value of the first 15 digits of U. */
export const TABLE_ENTRIES = 32768

/** Sets each entry to the |K| that all of its strings share, or to −1. Sizes fit 16 bits up to scale 3,000. */
export function buildTable(table: Int16Array, { scale, offset, room }: DoubleMargins): void {
  const sizeAt = (edge: number): number => decideSize(edge / TABLE_ENTRIES, scale, offset, room, 0)
  // |K| is monotone in U, so a range whose two edges agree has one size throughout.
  const fill = (start: number, startSize: number, end: number, endSize: number): void => {
    if (startSize === endSize && startSize >= 0) {
      table.fill(startSize, start, end)
    } else if (end - start === 1) {
      table[start] = -1
    } else {
      const middle = (start + end) >> 1
      const middleSize = sizeAt(middle)
      fill(start, startSize, middle, middleSize)
      fill(middle, middleSize, end, endSize)
    }
  }
  fill(0, -1, TABLE_ENTRIES, sizeAt(TABLE_ENTRIES))
}
