// Under `maxCells`, each unit keeps a uniform sample of its distinct cells. A cell is offered once, when its first row
// comes, so every cell that a unit has had is remembered, though only the chosen keep rows.
import { withRoom } from '../../base/growth.js'
import { hashOf } from '../../columns/numbering/packed-keys.js'
import type { Choices } from './choices.js'
import { copyOf, NO_INTEGERS } from './moves.js'
import type { Reservoirs } from './reservoirs.js'

/** Unit u has had the cells from `starts[u]` to `starts[u + 1]`. The first `maxCells` of them are the chosen. */
export interface UnitCells {
  readonly starts: Int32Array
  readonly cells: Int32Array
}

/** What a shard's units had before, and how many rows each of their chosen cells had been offered. */
interface Earlier {
  readonly unitCells: UnitCells
  readonly seen: Int32Array
}

/**
 * The words of a slot: the cell's place in the list before the choice, plus 1, the cell, and the last of its rows. The
 * compiler writes an enum's numbers into the loops, where a module's constants would be loaded at each use.
 */
enum Slot {
  Place = 0,
  Cell = 1,
  LastRow = 2,
  Size = 4,
}
/** A unit with more rows than this may have far fewer cells, which is worth finding out. */
const MANY_ROWS = 1024

export const NO_UNIT_CELLS: UnitCells = { starts: NO_INTEGERS, cells: NO_INTEGERS }

/** It has room to work in, which serves one shard after another. Call `wipe` after the last. */
export class CellChooser {
  readonly #maxCells: number
  readonly #choices: Choices
  readonly #reservoirs: Reservoirs
  readonly #seed: number
  #before: Earlier = { unitCells: NO_UNIT_CELLS, seen: NO_INTEGERS }
  /** Where the next unit's chosen cells are in `#before.seen`. */
  #earlierGroup = 0
  #rowCells: Int32Array = NO_INTEGERS
  /** The new `UnitCells`. */
  #starts: Int32Array = NO_INTEGERS
  #cells: Int32Array = NO_INTEGERS
  /** A hash table of one unit's cells. The places of earlier units are lower, and count as empty. */
  #slots: Int32Array = NO_INTEGERS
  /** For each of one unit's rows, the one before it in the same cell, or −1. */
  #previous: Int32Array = NO_INTEGERS
  /** The rows of one cell. */
  #rows: Int32Array = NO_INTEGERS

  constructor(maxCells: number, choices: Choices, reservoirs: Reservoirs, seed: number) {
    this.#maxCells = maxCells
    this.#choices = choices
    this.#reservoirs = reservoirs
    this.#seed = seed
  }

  /** Starts on a shard, whose rows have these cells. */
  begin(before: Earlier, rowCells: Int32Array, unitCount: number): void {
    this.#before = before
    this.#rowCells = rowCells
    this.#starts = withRoom(NO_INTEGERS, unitCount + 1)
    this.#cells = withRoom(this.#cells, before.unitCells.cells.length + rowCells.length)
    this.#previous = withRoom(this.#previous, rowCells.length)
    this.#rows = withRoom(this.#rows, rowCells.length)
    // Zeroing the table instead would make every later shard pay for one unit with very many cells.
    this.#slots = NO_INTEGERS
    this.#earlierGroup = 0
  }

  /** Chooses the cells of the next unit, which has the rows from `start` to `end`, and keeps rows of each. */
  keep(unit: number, start: number, end: number): void {
    const { unitCells, seen } = this.#before
    const first = this.#starts[unit]
    const from = unit + 1 < unitCells.starts.length ? unitCells.starts[unit] : 0
    const earlier = unit + 1 < unitCells.starts.length ? unitCells.starts[unit + 1] - from : 0
    const rowCells = this.#rowCells
    const mostNew = end - start > MANY_ROWS ? mostCells(rowCells.subarray(start, end)) : end - start
    const mask = this.#makeRoom(earlier + mostNew)
    const slots = this.#slots
    const previous = this.#previous
    const cells = this.#cells
    const seed = this.#seed
    let last = first
    for (; last < first + earlier; last++) {
      const cell = unitCells.cells[from + last - first]
      list(slots, slotOf(slots, cell, first, mask, seed), cells, last, cell)
    }
    for (let row = start; row < end; row++) {
      const cell = rowCells[row]
      const slot = slotOf(slots, cell, first, mask, seed)
      if (slots[slot | Slot.Place] <= first) list(slots, slot, cells, last++, cell)
      previous[row - start] = slots[slot | Slot.LastRow]
      slots[slot | Slot.LastRow] = row
    }
    this.#starts[unit + 1] = last
    this.#choices.sample(cells, first, first + earlier, last, earlier, this.#maxCells)

    const rows = this.#rows
    for (let at = first; at < last && at - first < this.#maxCells; at++) {
      const slot = slotOf(slots, cells[at], first, mask, seed)
      let firstRow = end - start
      for (let row = slots[slot | Slot.LastRow]; row >= 0; row = previous[row - start]) rows[--firstRow] = row
      // A cell that was not chosen before never is again, so an earlier one has its count at its earlier rank.
      const rank = slots[slot | Slot.Place] - 1 - first
      this.#reservoirs.keep(rows, firstRow, end - start, rank < earlier ? seen[this.#earlierGroup + rank] : 0)
    }
    this.#earlierGroup += Math.min(earlier, this.#maxCells)
  }

  unitCells(): UnitCells {
    return { starts: this.#starts, cells: copyOf(this.#cells, this.#starts[this.#starts.length - 1]) }
  }

  /** These arrays tell which cells and rows were chosen. */
  wipe(): void {
    this.#cells.fill(0)
    this.#rows.fill(0)
  }

  /** Sizes the hash table for one unit's cells, and returns its mask. A small one is very sparse, as probes cost most. */
  #makeRoom(cellCount: number): number {
    const slotCount = (cellCount < 64 ? 32 : 4) << (31 - Math.clz32(cellCount))
    if (Slot.Size * slotCount > this.#slots.length) this.#slots = withRoom(NO_INTEGERS, Slot.Size * slotCount)
    return Slot.Size * (slotCount - 1)
  }
}

/** The slot that holds a cell of the unit whose list begins at `first`, or else the empty slot where it belongs. */
function slotOf(slots: Int32Array, cell: number, first: number, mask: number, seed: number): number {
  let slot = hashOf(0, cell, seed) & mask
  while (slots[slot | Slot.Place] > first && slots[slot | Slot.Cell] !== cell) slot = (slot + Slot.Size) & mask
  return slot
}

/** Puts a new cell in its slot, with no rows yet, and at `place` in the list. */
function list(slots: Int32Array, slot: number, cells: Int32Array, place: number, cell: number): void {
  slots[slot | Slot.Place] = place + 1
  slots[slot | Slot.Cell] = cell
  slots[slot | Slot.LastRow] = -1
  cells[place] = cell
}

/** A bound on how many distinct cells some rows have. */
function mostCells(cells: Int32Array): number {
  let bits = 0
  for (let row = 0; row < cells.length; row++) bits |= cells[row]
  return Math.min(bits + 1, cells.length)
}
