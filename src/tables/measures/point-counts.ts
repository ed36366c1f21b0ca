import { newDoubles, withRoom } from '../../base/growth.js'
import { ABSENT } from '../../columns/column.js'
import { KeyTable } from '../../columns/numbering/key-table.js'
import { MOST_PLACES } from '../../exact/run-selection.js'
import { pairUp } from '../keys/cell-numbers.js'
import type { Totals } from './measure.js'

const MOST_PAIRS = 2 ** 26

/** The points of a grid at which a cell has rows, in order, and how many it has at each. */
export interface OccupiedPoints {
  readonly points: readonly number[]
  readonly counts: readonly number[]
}

/** Makes one cell's private choices. */
export type Picker = (occupied: OccupiedPoints) => readonly number[]

/** The rows of each cell at each point of a grid. Only the pairs that occur take memory. */
export class PointCounts implements Totals {
  readonly #pairs = new KeyTable(
    MOST_PAIRS,
    `A quantile has more than ${MOST_PAIRS} distinct pairs of a cell and a value. Use a larger step, or fewer cells.`,
  )
  #counts: Float64Array = new Float64Array(0)
  readonly #size: number
  readonly #choices: number
  readonly #newPicker: () => Picker

  constructor(size: number, choices: number, newPicker: () => Picker) {
    this.#size = size
    this.#choices = choices
    this.#newPicker = newPicker
  }

  /** A pair that is numbered and then given no rows is as good as absent. */
  prepare(cells: Int32Array, points: Float64Array): () => void {
    const pairs = pairUp(this.#pairs, cells, new Int32Array(points), true)
    this.#counts = withRoom(this.#counts, this.#pairs.size)
    return () => {
      for (const pair of pairs) if (pair !== ABSENT) this.#counts[pair]++
    }
  }

  addTotal(cell: number, rows: bigint, point: number): void {
    const pair = this.#pairs.idOfPair(cell, point, true)
    this.#counts = withRoom(this.#counts, pair + 1)
    this.#counts[pair] += Number(rows)
  }

  /** Gives a function that finds a cell's points. */
  byCell(): (cell: number) => OccupiedPoints {
    const pairs = this.#pairs
    // A cell is below 2²⁸ and a point below 2²⁴, so one double holds both.
    const sorted = newDoubles(pairs.size)
    for (let pair = 0; pair < pairs.size; pair++)
      sorted[pair] = pairs.firstOf(pair) * MOST_PLACES + pairs.secondOf(pair)
    sorted.sort()
    return (cell) => {
      const first = cell * MOST_PLACES
      const own = sorted.subarray(firstAtLeast(sorted, first), firstAtLeast(sorted, first + MOST_PLACES))
      const points = Array.from(own, (both) => both - first)
      return { points, counts: points.map((point) => this.#counts[pairs.idOfPair(cell, point, false)] ?? 0) }
    }
  }

  /** The first choice of every cell, then the second, and so on. */
  noise(cells: Int32Array | undefined): Float64Array {
    const [pointsOf, pick, size] = [this.byCell(), this.#newPicker(), cells?.length ?? this.#size]
    const picked = newDoubles(this.#choices * size)
    for (let at = 0; at < size; at++) {
      for (const [choice, value] of pick(pointsOf(cells?.[at] ?? at)).entries()) picked[choice * size + at] = value
    }
    return picked
  }
}

/** The place of the first number that is at least `least`, or the length if there is none. */
export function firstAtLeast(sorted: Float64Array, least: number): number {
  let [start, end] = [0, sorted.length]
  while (start < end) {
    const middle = (start + end) >>> 1
    if (sorted[middle] < least) start = middle + 1
    else end = middle
  }
  return start
}
