// The specification's `sample`, for many groups at once and for items that come in batches. A group is a unit, or one
// of a unit's chosen cells.
import { allocateOrRefuse } from '../../base/arrays.js'
import type { EntropyPool } from '../../base/entropy.js'
import type { Rows } from '../rows.js'
import { chooseSlots } from './choices.js'
import { NO_INTEGERS, Scratch, scatterReals } from './moves.js'

/** The rows in the slots of every group, end to end. */
export interface Sample extends Rows {
  /** How many rows each group has been offered. */
  readonly offered: Int32Array
  /** Group g has the rows from `starts[g]` to `starts[g + 1]`. */
  readonly starts: Int32Array
}

export const NO_SAMPLE: Sample = { offered: NO_INTEGERS, starts: NO_INTEGERS, cells: NO_INTEGERS, values: [] }

/** Reservoirs of one size, for one shard after another. */
export class Reservoirs {
  readonly size: number
  readonly #pool: EntropyPool
  /** A sample that is no longer needed, whose memory the next one takes. */
  #spare: Sample = NO_SAMPLE
  readonly #scratch = new Scratch()

  constructor(size: number, pool: EntropyPool) {
    // No count reaches this, so it stands for any larger size.
    this.size = Math.min(size, 2 ** 31 - 1) | 0
    this.#pool = pool
  }

  /**
   * A new sample: `before`, once each row has been offered to its group in `groups`. If the groups have been numbered anew,
   * `renumbered` has the new number of each old one, or −1 to drop it.
   */
  offer(before: Sample, groups: Int32Array, rows: Rows, groupCount: number, renumbered?: Int32Array): Sample {
    const spare = this.#spare
    this.#spare = NO_SAMPLE
    const offered = reuse(Int32Array, spare.offered, groupCount).fill(0)
    if (renumbered) carryCounts(before.offered, renumbered, offered)
    else offered.set(before.offered)
    const places = this.#scratch.integers('places', groups.length)
    const moves = this.#scratch.integers('moves', before.cells.length)
    try {
      countEarlier(groups, offered, places)
      const starts = reuse(Int32Array, spare.starts, groupCount + 1)
      if (layOut(offered, this.size, starts)) chooseSlots(places, this.size, this.#pool)
      // Rows that are dropped all go to one extra place at the end, which saves a branch.
      const length = starts[groupCount]
      const cells = reuse(Int32Array, spare.cells, length + 1)
      moveCells(before, renumbered, starts, moves, cells)
      placeCells(rows.cells, groups, starts, this.size, places, cells)
      const values = rows.values.map((added, column) => {
        const merged = reuse(Float64Array, spare.values[column], length + 1)
        if (moves.length > 0) scatterReals(before.values[column], moves, merged)
        return scatterReals(added, places, merged).subarray(0, length)
      })
      return { offered, starts, cells: cells.subarray(0, length), values }
    } finally {
      // The places tell which rows were kept.
      places.fill(0)
    }
  }

  /** Takes back a sample that will never be read again. */
  recycle(sample: Sample): void {
    this.#spare = sample
  }
}

/** An array of `length` with any contents, in the memory of `spare` if that is of the same power of two. */
function reuse<Numbers extends Int32Array | Float64Array>(
  type: { new (buffer: ArrayBuffer, offset: number, length: number): Numbers; BYTES_PER_ELEMENT: number },
  spare: Numbers | undefined,
  length: number,
): Numbers {
  const bytes = type.BYTES_PER_ELEMENT * 2 ** (32 - Math.clz32(length | 1))
  const isFit = spare?.buffer.byteLength === bytes
  return new type(
    isFit ? (spare.buffer as ArrayBuffer) : allocateOrRefuse(length, () => new ArrayBuffer(bytes)),
    0,
    length,
  )
}

function carryCounts(before: Int32Array, renumbered: Int32Array, offered: Int32Array): void {
  for (let group = 0; group < before.length; group++) {
    if (renumbered[group] >= 0) offered[renumbered[group]] = before[group]
  }
}

/** Counts each row in `offered`, and sets `earlier` to how many its group had before it. */
function countEarlier(groups: Int32Array, offered: Int32Array, earlier: Int32Array): void {
  for (let row = 0; row < groups.length; row++) earlier[row] = offered[groups[row]]++
}

/** Gives each group as many places as it fills, and tells whether any has been offered more rows than that. */
function layOut(offered: Int32Array, size: number, starts: Int32Array): boolean {
  let anyOver = 0
  let start = 0
  starts[0] = 0
  for (let group = 0; group < offered.length; group++) {
    const isOver = (size - offered[group]) >> 31
    anyOver |= isOver
    start = (start + ((size & isOver) | (offered[group] & ~isOver))) | 0
    starts[group + 1] = start
  }
  return anyOver !== 0
}

/** Copies the cells of the old sample to the same slots in the new one, and sets `moves` to their new places. */
function moveCells(
  { starts: oldStarts, cells }: Sample,
  renumbered: Int32Array | undefined,
  starts: Int32Array,
  moves: Int32Array,
  target: Int32Array,
): void {
  const dropped = starts[starts.length - 1]
  for (let old = 0, row = 0; row < cells.length; old++) {
    const group = renumbered === undefined ? old : renumbered[old]
    const end = oldStarts[old + 1]
    if (group < 0) while (row < end) moves[row++] = dropped
    else {
      for (let place = starts[group]; row < end; row++, place++) {
        target[place] = cells[row]
        moves[row] = place
      }
    }
  }
}

/** Writes each new row's cell to its slot, over any that was there, and replaces the slot by its place in the sample. */
function placeCells(
  cells: Int32Array,
  groups: Int32Array,
  starts: Int32Array,
  size: number,
  slots: Int32Array,
  target: Int32Array,
): void {
  const dropped = starts[starts.length - 1]
  for (let row = 0; row < groups.length; row++) {
    const slot = slots[row]
    const isKept = (slot - size) >> 31
    const place = ((starts[groups[row]] + slot) & isKept) | (dropped & ~isKept)
    target[place] = cells[row]
    slots[row] = place
  }
}
