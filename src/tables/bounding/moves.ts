// Ways to move rows between arrays. Each loop is a function, for one type of array, which keeps the engine's code for
// it fast.
import { allocateOrRefuse } from '../../base/arrays.js'
import { withRoom } from '../../base/growth.js'
import type { Rows } from '../rows.js'

/** Rows, each with the id of its unit within its shard. */
export interface NumberedRows extends Rows {
  readonly ids: Int32Array
}

export const NO_INTEGERS: Int32Array = /* @__PURE__ */ new Int32Array(0)
export const NO_REALS: Float64Array = /* @__PURE__ */ new Float64Array(0)

/** The first `length` numbers, in an array of their own. */
export function copyOf<Numbers extends Int32Array | Float64Array>(numbers: Numbers, length = numbers.length): Numbers {
  return allocateOrRefuse(length, () => numbers.slice(0, length) as Numbers)
}

/** Copies the cells and values of some rows to the start of `target`. */
export function copyRows({ cells, values }: Rows, target: Rows): void {
  target.cells.set(cells)
  for (const [column, given] of values.entries()) target.values[column].set(given)
}

/** The rows at some places, in new arrays. */
export function gatherRows({ cells, values }: Rows, places: Int32Array): Rows {
  return { cells: gatherIntegers(cells, places), values: values.map((given) => gatherValues(given, places)) }
}

export function scatterValues(values: Float64Array, places: Int32Array, target: Float64Array): void {
  for (let row = 0; row < values.length; row++) target[places[row]] = values[row]
}

export function gatherIntegers(integers: Int32Array, places: Int32Array): Int32Array {
  const gathered = withRoom(NO_INTEGERS, places.length)
  for (let at = 0; at < places.length; at++) gathered[at] = integers[places[at]]
  return gathered
}

export function gatherValues(values: Float64Array, places: Int32Array, room?: Float64Array): Float64Array {
  const gathered = room ?? withRoom(NO_REALS, places.length)
  for (let at = 0; at < places.length; at++) gathered[at] = values[places[at]]
  return gathered
}

/**
 * Copies all the rows of some blocks into `target`, by their ids and otherwise in order. It sets `ends`, from zeros, to
 * where each id's rows end, and uses the target's ids as room to work in. The target must not overlap a block.
 */
export function sortRows(blocks: readonly NumberedRows[], ends: Int32Array, target: NumberedRows): void {
  for (const { ids } of blocks) countRows(ids, ends)
  countsToStarts(ends)
  const places = target.ids
  for (const { ids, cells, values } of blocks) {
    placeCells(ids, cells, ends, places, target.cells)
    for (const [column, given] of values.entries()) scatterValues(given, places, target.values[column])
  }
}

function placeCells(
  ids: Int32Array,
  cells: Int32Array,
  starts: Int32Array,
  places: Int32Array,
  target: Int32Array,
): void {
  for (let row = 0; row < ids.length; row++) {
    const place = starts[ids[row]]++
    places[row] = place
    target[place] = cells[row]
  }
}

function countRows(ids: Int32Array, counts: Int32Array): void {
  for (let row = 0; row < ids.length; row++) counts[ids[row]]++
}

function countsToStarts(counts: Int32Array): void {
  for (let id = 0, start = 0; id < counts.length; id++) {
    const count = counts[id]
    counts[id] = start
    start += count
  }
}
