// Keeps a uniform sample of the rows of each group, by Algorithm R (Vitter, 1985). A group is a unit, or under
// `maxCells` a unit's rows in one cell.
import { withRoom } from '../../base/growth.js'
import type { Choices } from './choices.js'

/** In place of an earlier group: this one is new. */
export const NEW_GROUP = -1

/** Rows in the order of their arrival, each with its group. */
export interface GroupedRows {
  readonly groups: Int32Array
  readonly cells: Int32Array
  readonly values: readonly Float64Array[]
}

/** The rows that each group keeps. They are never changed, so a batch that fails has nothing to undo. */
export interface Reservoirs {
  /** How many rows each group has been offered. */
  readonly seen: Int32Array
  /** Group g keeps the rows from `starts[g]` to `starts[g + 1]`. */
  readonly starts: Int32Array
  readonly cells: Int32Array
  readonly values: readonly Float64Array[]
}

const NO_INTEGERS = /* @__PURE__ */ new Int32Array(0)
const NO_REALS = /* @__PURE__ */ new Float64Array(0)

export const NO_RESERVOIRS: Reservoirs = { seen: NO_INTEGERS, starts: NO_INTEGERS, cells: NO_INTEGERS, values: [] }

/**
 * The reservoirs of `groupCount` groups once they have been offered `rows`, with at most `cap` rows in each. Group g
 * carries on from group `origins[g]` of `before`, or from group g if there are no origins.
 */
export function offer(
  before: Reservoirs,
  origins: Int32Array | undefined,
  groupCount: number,
  rows: GroupedRows,
  cap: number,
  choices: Choices,
): Reservoirs {
  const seen = withRoom(NO_INTEGERS, groupCount)
  const starts = withRoom(NO_INTEGERS, groupCount + 1)
  if (origins === undefined) seen.set(before.seen)
  else inheritCounts(seen, before.seen, origins)
  // A group's nth row takes slot n − 1. Past the cap it draws one from 0 to n − 1, and is dropped if there is none such.
  const slots = choices.room(rows.groups.length)
  countOff(rows.groups, seen, slots)
  choices.upToEach(slots, cap)
  layOut(starts, seen, cap)
  // One more place takes the rows that are dropped, which saves a branch that could not be predicted.
  const spare = starts[groupCount]
  const cells = withRoom(NO_INTEGERS, spare + 1)
  const values = rows.values.map(() => withRoom(NO_REALS, spare + 1))
  const after = { seen, starts, cells, values }
  carryOver(after, before, origins)
  storeCells(rows, slots, starts, cap, cells)
  for (const [column, kept] of values.entries()) storeValues(rows.values[column], slots, kept)
  return after
}

function inheritCounts(seen: Int32Array, earlier: Int32Array, origins: Int32Array): void {
  for (let group = 0; group < seen.length; group++) {
    if (origins[group] !== NEW_GROUP) seen[group] = earlier[origins[group]]
  }
}

/** Counts the rows in `seen`, and gives each the number of its group's rows that came before it. */
function countOff(groups: Int32Array, seen: Int32Array, slots: Int32Array): void {
  for (let row = 0; row < groups.length; row++) slots[row] = seen[groups[row]]++
}

/** Gives each group room for exactly the rows that it keeps. */
function layOut(starts: Int32Array, seen: Int32Array, cap: number): void {
  for (let group = 0, end = 0; group < seen.length; group++) {
    const short = (seen[group] - cap) | 0
    end = (end + cap + (short & (short >> 31))) | 0
    starts[group + 1] = end
  }
}

/** Copies the rows kept before. Where groups that follow each other have not grown, it copies them as one run. */
function carryOver(after: Reservoirs, before: Reservoirs, origins: Int32Array | undefined): void {
  const { starts } = after
  const earlier = before.starts
  const groupCount = origins === undefined ? before.seen.length : origins.length
  let from = 0
  let end = 0
  let shift = 0
  for (let group = 0; group < groupCount; group++) {
    const budgeting = origins === undefined ? group : origins[group]
    if (budgeting === NEW_GROUP) continue
    if (earlier[budgeting] !== end || starts[group] !== end + shift) {
      copyRows(before, from, end, after, shift)
      from = earlier[budgeting]
      shift = starts[group] - from
    }
    end = earlier[budgeting + 1]
  }
  copyRows(before, from, end, after, shift)
}

function copyRows(source: Reservoirs, start: number, end: number, { cells, values }: Reservoirs, shift: number): void {
  const sourceCells = source.cells
  for (let row = start; row < end; row++) cells[row + shift] = sourceCells[row]
  for (let column = 0; column < values.length; column++) {
    const from = source.values[column]
    const to = values[column]
    for (let row = start; row < end; row++) to[row + shift] = from[row]
  }
}

/** Stores each row's cell over whatever its slot held, and turns the slot into that place. */
function storeCells(
  { groups, cells }: GroupedRows,
  slots: Int32Array,
  starts: Int32Array,
  cap: number,
  kept: Int32Array,
): void {
  const spare = kept.length - 1
  for (let row = 0; row < groups.length; row++) {
    const slot = slots[row]
    const isKept = (slot - cap) >> 31
    const place = ((starts[groups[row]] + slot) & isKept) | (spare & ~isKept)
    kept[place] = cells[row]
    slots[row] = place
  }
}

function storeValues(values: Float64Array, places: Int32Array, kept: Float64Array): void {
  for (let row = 0; row < places.length; row++) kept[places[row]] = values[row]
}
