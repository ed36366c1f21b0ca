// Under `maxCells`, each unit keeps a uniform sample of its distinct cells, by Algorithm R again. A cell is offered
// once, when its first row comes, so every cell that a unit has had is remembered, though only the chosen keep rows.
import { withRoom } from '../../base/growth.js'
import { hashOf } from '../keys/packed-keys.js'
import type { Choices } from './choices.js'
import { type GroupedRows, NEW_GROUP } from './reservoirs.js'

/** Unit u has had the cells from `starts[u]` to `starts[u + 1]`. The first `maxCells` of them are the chosen. */
export interface UnitCells {
  readonly starts: Int32Array
  readonly cells: Int32Array
}

/** Each chosen cell of a unit is a group, and groups are numbered in the order of `UnitCells`. */
export interface CellChoice {
  readonly unitCells: UnitCells
  /** The number that each group had before, or `NEW_GROUP`. */
  readonly origins: Int32Array
  /** The new rows of the chosen cells. */
  readonly rows: GroupedRows
}

const NO_INTEGERS = /* @__PURE__ */ new Int32Array(0)
const NOT_CHOSEN = -1

export const NO_UNIT_CELLS: UnitCells = { starts: NO_INTEGERS, cells: NO_INTEGERS }

/** It has room to work in, which serves one shard after another. Call `wipe` after the last. */
export class CellChooser {
  readonly #maxCells: number
  readonly #choices: Choices
  readonly #seed: number
  /** The new rows, sorted by unit, and where each unit's end. */
  #order: Int32Array = NO_INTEGERS
  #ends: Int32Array = NO_INTEGERS
  /** The cells of all units, and for each its group or `NOT_CHOSEN`. */
  #cells: Int32Array = NO_INTEGERS
  #groupAt: Int32Array = NO_INTEGERS
  /** For each row of `#order`, its cell's place in `#cells`. */
  #places: Int32Array = NO_INTEGERS
  /** A hash table of one unit's places plus 1. Those of earlier units are lower, and count as empty. */
  #slots: Int32Array = NO_INTEGERS
  /** For each group, which of its unit's cells it is. */
  #holders: Int32Array = NO_INTEGERS

  constructor(maxCells: number, choices: Choices, seed: number) {
    this.#maxCells = maxCells
    this.#choices = choices
    this.#seed = seed
  }

  /** Offers the cells of `rows`, which are grouped by unit. Of the result, only `unitCells` outlasts the next call. */
  choose(before: UnitCells, unitCount: number, rows: GroupedRows): CellChoice {
    const most = before.cells.length + rows.groups.length
    this.#order = withRoom(this.#order, rows.groups.length)
    this.#places = withRoom(this.#places, rows.groups.length)
    this.#ends = withRoom(this.#ends, unitCount + 1).fill(0)
    this.#cells = withRoom(this.#cells, most)
    this.#groupAt = withRoom(this.#groupAt, most)
    this.#holders = withRoom(this.#holders, Math.min(most, unitCount * this.#maxCells) + 1)
    const cellBound = this.#sortByUnit(rows, unitCount)
    const starts = this.#listCells(before, unitCount, rows.cells, cellBound)
    this.#groupAt.fill(NOT_CHOSEN, 0, starts[unitCount])
    const groupCount = this.#sampleCells(before.starts, starts)
    const cells = withRoom(NO_INTEGERS, starts[unitCount])
    cells.set(this.#cells.subarray(0, cells.length))
    return {
      unitCells: { starts, cells },
      origins: this.#holders.subarray(0, groupCount),
      rows: this.#chosenRows(rows),
    }
  }

  /** These arrays tell which cells were chosen. */
  wipe(): void {
    for (const array of [this.#order, this.#cells, this.#groupAt, this.#places, this.#holders]) array.fill(0)
  }

  /** A counting sort. Returns a number that no cell exceeds. */
  #sortByUnit({ groups, cells }: GroupedRows, unitCount: number): number {
    const order = this.#order
    const ends = this.#ends
    let bound = 0
    for (let row = 0; row < groups.length; row++) ends[groups[row] + 1]++
    for (let unit = 0; unit < unitCount; unit++) ends[unit + 1] += ends[unit]
    for (let row = 0; row < groups.length; row++) {
      order[ends[groups[row]]++] = row
      bound |= cells[row]
    }
    return bound
  }

  /** Lists each unit's earlier cells and then its new ones, and returns where each unit's list starts. */
  #listCells(before: UnitCells, unitCount: number, rowCells: Int32Array, cellBound: number): Int32Array {
    const order = this.#order
    const ends = this.#ends
    const cells = this.#cells
    const places = this.#places
    const starts = withRoom(NO_INTEGERS, unitCount + 1)
    this.#slots.fill(0)
    for (let unit = 0, next = 0, used = 0; unit < unitCount; unit++) {
      const start = used
      const end = ends[unit]
      if (unit + 1 < before.starts.length) {
        for (let from = before.starts[unit]; from < before.starts[unit + 1]; from++) cells[used++] = before.cells[from]
      }
      if (next < end) {
        const mask = this.#maskFor(used - start + Math.min(end - next - 1, cellBound) + 1)
        const slots = this.#slots
        for (let place = start; place < used; place++) slots[this.#slotOf(cells[place], start, mask)] = place + 1
        for (; next < end; next++) {
          const cell = rowCells[order[next]]
          const slot = this.#slotOf(cell, start, mask)
          if (slots[slot] <= start) {
            cells[used++] = cell
            slots[slot] = used
          }
          places[next] = slots[slot] - 1
        }
      }
      starts[unit + 1] = used
    }
    return starts
  }

  /** Makes the hash table roomy enough for one unit's cells. A small one is left very sparse, as probes cost most. */
  #maskFor(cellCount: number): number {
    const mask = -1 >>> Math.clz32(cellCount + Math.min(15 * cellCount, 512))
    if (2 * mask + 2 > this.#slots.length) this.#slots = withRoom(NO_INTEGERS, 2 * mask + 2)
    return 2 * mask + 1
  }

  /** The slot that holds a cell of the unit whose list begins at `start`, or else the empty one that would. */
  #slotOf(cell: number, start: number, mask: number): number {
    const slots = this.#slots
    let slot = hashOf(0, cell, this.#seed) & mask
    while (slots[slot] > start && this.#cells[slots[slot] - 1] !== cell) slot = (slot + 1) & mask
    return slot
  }

  /** Chooses each unit's cells and moves them to the front. Leaves the origins in `#holders`, and returns how many. */
  #sampleCells(earlierStarts: Int32Array, starts: Int32Array): number {
    const maxCells = this.#maxCells
    const choices = this.#choices
    const cells = this.#cells
    const groupAt = this.#groupAt
    const holders = this.#holders
    let group = 0
    for (let unit = 0, earlierGroup = 0; unit + 1 < starts.length; unit++) {
      const start = starts[unit]
      const count = starts[unit + 1] - start
      const earlier = unit + 1 < earlierStarts.length ? earlierStarts[unit + 1] - earlierStarts[unit] : 0
      const kept = Math.min(count, maxCells)
      for (let slot = 0; slot < kept; slot++) holders[group + slot] = slot
      // A cell that is dropped goes to the place after the unit's last, which is not yet in use.
      for (let index = Math.max(earlier, kept); index < count; index++) {
        const past = choices.below(index + 1) - kept
        holders[group + kept + (past & (past >> 31))] = index
      }
      for (let slot = 0; slot < kept; slot++, group++) {
        const index = holders[group]
        const cell = cells[start + index]
        cells[start + index] = cells[start + slot]
        cells[start + slot] = cell
        groupAt[start + index] = group
        holders[group] = index < earlier ? earlierGroup + index : NEW_GROUP
      }
      earlierGroup += Math.min(earlier, maxCells)
    }
    return group
  }

  /** It reuses the arrays that it reads, never writing ahead of its reading. */
  #chosenRows({ cells, values }: GroupedRows): GroupedRows {
    const order = this.#order
    const groups = this.#places
    const groupAt = this.#groupAt
    let count = 0
    for (let next = 0; next < cells.length; next++) {
      const group = groupAt[groups[next]]
      groups[count] = group
      order[count] = order[next]
      count += 1 + (group >> 31)
    }
    const chosenValues = values.map((column) => {
      const chosen = withRoom(new Float64Array(0), count)
      for (let at = 0; at < count; at++) chosen[at] = column[order[at]]
      return chosen
    })
    for (let at = 0; at < count; at++) order[at] = cells[order[at]]
    return { groups: groups.subarray(0, count), cells: order.subarray(0, count), values: chosenValues }
  }
}
