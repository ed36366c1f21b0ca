import { withRoom } from '../../base/growth.js'
import { NO_INTEGERS, NO_REALS, type NumberedRows } from './moves.js'

/** Room for rows, handed out in turn from large arrays. */
export class Log {
  #room: NumberedRows
  #used = 0

  constructor(valueColumns: number) {
    this.#room = { ids: NO_INTEGERS, cells: NO_INTEGERS, values: Array.from({ length: valueColumns }, () => NO_REALS) }
  }

  /**
   * Room for `count` rows. If it runs out, it makes enough for all that are `expected`: at each large allocation V8 may
   * stop to walk the caller's whole heap, which takes long if that holds millions of strings.
   */
  take(count: number, expected: number = count): NumberedRows {
    if (this.#used + count > this.#room.ids.length) {
      const length = Math.max(count, expected)
      const values = this.#room.values.map(() => withRoom(NO_REALS, length))
      const both = withRoom(NO_INTEGERS, 2 * length)
      this.#room = { ids: both.subarray(0, length), cells: both.subarray(length), values }
      this.#used = 0
    }
    const { ids, cells, values } = this.#room
    const [start, end] = [this.#used, this.#used + count]
    this.#used = end
    return {
      ids: ids.subarray(start, end),
      cells: cells.subarray(start, end),
      values: values.map((column) => column.subarray(start, end)),
    }
  }

  /** Room for `count` rows, over all that it gave before. Shards are of about one size, so a little more serves all. */
  takeAgain(count: number): NumberedRows {
    this.#used = 0
    return this.take(count, count + (count >> 3))
  }
}
