import type { EntropyPool } from '../../base/entropy.js'
import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import { ABSENT } from '../records/rows.js'
import { Choices } from './choices.js'

/** The most rows of one group, and the most places for all groups together. */
const MOST = 2 ** 31 - 1
const FIRST_BLOCK = 4
/** In place of a slot. An offer that fills slot s is s, and one that takes it from another is −2 − s. */
const DROPPED = -1

/** The random choices for one batch. Until one of its methods is called, the reservoirs are in between two states. */
export interface Offer {
  /** Stores what was chosen. It cannot fail. */
  keep(items: Int32Array, values?: readonly Float64Array[]): void
  withdraw(): void
}

/**
 * Keeps, for each group, a uniform sample of at most `cap` of the items offered to it (Vitter's Algorithm R).
 *
 * A group's sample lies in one block, which moves to one four times as long when it is full. So memory follows the
 * items kept, however large the cap.
 */
export class Reservoirs {
  items: Int32Array = new Int32Array(0)
  /** Each is parallel to `items`. */
  values: Float64Array[]
  readonly #cap: number
  readonly #pool: EntropyPool
  #seen: Int32Array = new Int32Array(0)
  #starts: Int32Array = new Int32Array(0)
  #used = 0

  constructor(cap: number, valueColumns: number, pool: EntropyPool) {
    this.#cap = Math.min(cap, MOST) | 0
    this.values = Array.from({ length: valueColumns }, () => new Float64Array(0))
    this.#pool = pool
  }

  startOf(group: number): number {
    return this.#starts[group]
  }

  keptBy(group: number): number {
    return Math.min(this.#seen[group], this.#cap)
  }

  isOverCap(group: number): boolean {
    return this.#seen[group] > this.#cap
  }

  /** Offers one item to each of `groups`, which are below `groupCount` or `ABSENT`. If it throws, nothing changed. */
  offer(groups: Int32Array, groupCount: number): Offer {
    this.#seen = withRoom(this.#seen, groupCount)
    this.#starts = withRoom(this.#starts, groupCount)
    const slots = this.#chooseSlots(groups)
    return {
      keep: (items, values = []) => this.#store(groups, slots, items, values),
      withdraw: () => this.#unsee(groups, groups.length),
    }
  }

  #chooseSlots(groups: Int32Array): Int32Array {
    const slots = new Int32Array(groups.length)
    const seen = this.#seen
    const cap = this.#cap
    const choices = new Choices(this.#pool, groups.length)
    let needed = this.#used
    let row = 0
    try {
      for (; row < groups.length; row++) {
        const group = groups[row]
        if (group === ABSENT) {
          slots[row] = DROPPED
          continue
        }
        const before = seen[group]
        if (before === MOST) throw tooManyRows()
        if (before < cap) {
          slots[row] = before
          needed += newBlockAt(before, cap)
        } else {
          const slot = choices.below(before + 1)
          // A slot past the cap becomes DROPPED, with no branch to mispredict.
          slots[row] = (-2 - slot) | ((cap - 1 - slot) >> 31)
        }
        seen[group] = before + 1
      }
      if (needed > MOST) throw tooManyRows()
      this.items = withRoom(this.items, needed)
      this.values = this.values.map((column) => withRoom(column, needed))
    } catch (error) {
      this.#unsee(groups, row)
      throw error
    } finally {
      choices.wipe()
    }
    return slots
  }

  #unsee(groups: Int32Array, rows: number): void {
    for (let row = 0; row < rows; row++) if (groups[row] !== ABSENT) this.#seen[groups[row]]--
  }

  #store(groups: Int32Array, slots: Int32Array, newItems: Int32Array, newValues: readonly Float64Array[]): void {
    const { items, values } = this
    const starts = this.#starts
    for (let row = 0; row < groups.length; row++) {
      const slot = slots[row]
      if (slot === DROPPED) continue
      const group = groups[row]
      const block = slot < 0 ? 0 : newBlockAt(slot, this.#cap)
      if (block > 0) {
        const from = starts[group]
        const to = this.#used
        for (let at = 0; at < slot; at++) items[to + at] = items[from + at]
        if (slot > 0) for (const column of values) column.copyWithin(to, from, from + slot)
        starts[group] = to
        this.#used += block
      }
      const place = starts[group] + (slot < 0 ? -2 - slot : slot)
      items[place] = newItems[row]
      for (let column = 0; column < values.length; column++) values[column][place] = newValues[column][row]
    }
  }
}

/** The length of the block that a group with `kept` items needs for one more, or 0 if its own has room. */
function newBlockAt(kept: number, cap: number): number {
  if (kept === 0) return Math.min(FIRST_BLOCK, cap)
  const isFull = (kept & (kept - 1)) === 0 && (kept & 0x55555554) !== 0
  return isFull ? Math.min(4 * kept, cap) : 0
}

function tooManyRows(): LaplaceError {
  const message = 'There are too many rows to hold in memory. Lower the cap, or use laplace-dp/sql.'
  return new LaplaceError('LIMIT_EXCEEDED', message)
}
