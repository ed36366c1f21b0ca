import { withRoom } from '../../base/growth.js'
import type { Choices } from './choices.js'
import { copyOf, NO_INTEGERS } from './moves.js'

/** Keeps a uniform sample of the rows of each group in turn: of a unit, or under `maxCells` of one of its cells. */
export class Reservoirs {
  keptCount = 0
  readonly #maxRows: number
  readonly #choices: Choices
  #kept: Int32Array = NO_INTEGERS
  #seen: Int32Array = NO_INTEGERS
  #groupCount = 0

  constructor(maxRows: number, choices: Choices) {
    this.#maxRows = maxRows
    this.#choices = choices
  }

  /** Starts on a shard. Its kept rows will be listed in `kept`, never ahead of those that have been offered. */
  begin(kept: Int32Array, mostGroups: number): void {
    this.#kept = kept
    this.#seen = withRoom(this.#seen, mostGroups)
    this.keptCount = this.#groupCount = 0
  }

  /** The next group has the `rows` from `start` to `end`: those that it kept of its `earlier` ones, and then the new. */
  keep(rows: Int32Array, start: number, end: number, earlier: number): void {
    const maxRows = this.#maxRows
    const kept = this.#kept
    const firstNew = start + Math.min(earlier, maxRows)
    this.#choices.sample(rows, start, firstNew, end, earlier, maxRows)
    const count = Math.min(end - start, maxRows)
    const to = this.keptCount
    if (rows !== kept || to !== start) for (let at = 0; at < count; at++) kept[to + at] = rows[start + at]
    this.keptCount = to + count
    this.#seen[this.#groupCount++] = earlier + (end - firstNew)
  }

  /** How many rows each group has now been offered. */
  seen(): Int32Array {
    return copyOf(this.#seen, this.#groupCount)
  }
}
