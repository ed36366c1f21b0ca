// Takes one chunk of a plain array through the ladder. Integers and reals share no loop here or in their callers, because
// V8 turns an array of integers into doubles in a loop that has seen both.
import type { BitSource } from '../base/entropy.js'
import type { Workspace } from './backend/workspace.js'
import { type Draws, noiseReals } from './ladder.js'
import { type ContinuousCell, plusNoise } from './rungs/cell.js'

/** Adds a chunk of draws to the whole numbers of `list` from `start`. */
export function addToList({ draws, far }: Draws, list: number[], start: number): void {
  for (const [cell, k] of far) list[start + cell] = plusNoise(list[start + cell], k)
  addDraws(draws, list, start)
}

/** Four at a time, because V8 checks the kind and length of `list` again on each turn of a loop. */
function addDraws(draws: Draws['draws'], list: number[], start: number): void {
  const { length } = draws
  let cell = 0
  for (let index = start | 0; cell + 3 < length; cell += 4, index += 4) {
    list[index] += draws[cell]
    list[index + 1] += draws[cell + 1]
    list[index + 2] += draws[cell + 2]
    list[index + 3] += draws[cell + 3]
  }
  for (; cell < length; cell++) list[start + cell] += draws[cell]
}

/** Noises `count` reals of `list` from `start`. */
export function noiseRealList(
  workspace: Workspace,
  law: ContinuousCell,
  bits: BitSource,
  list: number[],
  start: number,
  count: number,
): void {
  const cells = workspace.staging.cells('Float64Array', count) as Float64Array
  copyIn(list, start, cells)
  noiseReals(workspace, law, bits, cells, cells)
  copyOut(cells, list, start)
}

function copyIn(list: number[], start: number, cells: Float64Array): void {
  const { length } = cells
  for (let cell = 0, index = start | 0; cell < length; cell++, index++) cells[cell] = list[index]
}

function copyOut(cells: Float64Array, list: number[], start: number): void {
  const { length } = cells
  for (let cell = 0, index = start | 0; cell < length; cell++, index++) list[index] = cells[cell]
}
