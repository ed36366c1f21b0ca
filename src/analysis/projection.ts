import { checkOptions, invalidOption } from '../base/options.js'
import { type Cells, LARGEST_SIZE, readCells } from './released.js'
import { compensatedSum } from './summation.js'

/** The options of `nearestHistogram`. */
export interface NearestHistogramOptions {
  /** What the cells must add up to. It must be public, or itself released: a private total would show in the result. */
  readonly total: number
}

/**
 * The level at which the parts of the cells above it add up to `total`, by Michelot's method: find the level as if every
 * cell were above it, drop those that are not, and repeat. The level only rises, so no cell is dropped wrongly.
 */
function waterLevel(cells: Float64Array, total: number): number {
  let above = cells.slice()
  for (;;) {
    const level = (compensatedSum(above) - total) / above.length
    let kept = 0
    for (let index = 0; index < above.length; index++) if (above[index] > level) above[kept++] = above[index]
    if (kept === above.length || kept === 0) return level
    above = above.subarray(0, kept)
  }
}

/** Moves the cells to the nearest ones that are not negative and add up to `total`. */
export function project(cells: Float64Array, total: number): void {
  // Moving all cells alike leaves the result as it is, and keeps cells far larger than the total from rounding it away.
  const largest = cells.reduce((a, b) => Math.max(a, b))
  if (Math.abs(largest) > 2 * total) for (let index = 0; index < cells.length; index++) cells[index] -= largest
  const level = waterLevel(cells, total)
  for (let index = 0; index < cells.length; index++) cells[index] = Math.max(cells[index] - level, 0)
}

/**
 * The histogram with no negative cell and the given total that is nearest to the released one, in Euclidean distance.
 * Its cells need not be whole. If the total is the true one, it is never further from the truth than the release was.
 *
 * **It is biased**: empty and small cells come out too high on average, and large ones too low. Use it for display, and
 * give the released values to sums, intervals and other estimates.
 */
export function nearestHistogram(released: Cells, options: NearestHistogramOptions): Float64Array<ArrayBuffer> {
  checkOptions('nearestHistogram', options, ['total'])
  const { total } = options
  if (typeof total !== 'number' || !(total >= 0 && total <= LARGEST_SIZE)) {
    throw invalidOption('total', `a number from 0 to ${LARGEST_SIZE}`, total)
  }
  const cells = readCells('released', released)
  project(cells, total)
  return cells
}
