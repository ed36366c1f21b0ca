import { newDoubles, withRoom } from '../../base/growth.js'
import { ABSENT } from '../../columns/column.js'
import { KeyTable } from '../../columns/numbering/key-table.js'
import { pairUp } from '../keys/cell-numbers.js'
import type { Totals } from './measure.js'

const MOST_PAIRS = 2 ** 26

/** The points of a grid at which a cell has rows, in any order, and how many it has at each. */
export interface OccupiedPoints {
  readonly points: Float64Array
  readonly counts: Float64Array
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

  /** Gives a function that finds a cell's points. The pairs are put in order of their cells by counting. */
  byCell(): (cell: number) => OccupiedPoints {
    const pairs = this.#pairs
    let cells = 0
    for (let pair = 0; pair < pairs.size; pair++) cells = Math.max(cells, pairs.firstOf(pair) + 1)
    const [starts, points, counts] = [newDoubles(cells + 2), newDoubles(pairs.size), newDoubles(pairs.size)]
    for (let pair = 0; pair < pairs.size; pair++) starts[pairs.firstOf(pair) + 2]++
    for (let cell = 2; cell < starts.length; cell++) starts[cell] += starts[cell - 1]
    for (let pair = 0; pair < pairs.size; pair++) {
      const place = starts[pairs.firstOf(pair) + 1]++
      points[place] = pairs.secondOf(pair)
      counts[place] = this.#counts[pair] ?? 0
    }
    return (cell) => {
      const [start, end] = cell < cells ? [starts[cell], starts[cell + 1]] : [0, 0]
      return { points: points.subarray(start, end), counts: counts.subarray(start, end) }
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
