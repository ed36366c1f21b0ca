// Rows that come a block at a time, in arrays that are then reused, gathered into one.
import { withRoom } from '../base/growth.js'
import type { Rows } from '../tables/rows.js'

export interface Sample {
  readonly cells: Int32Array
  readonly values: readonly Float64Array[]
  /** Where each unit's rows end. It is absent where each row is a unit of its own. */
  readonly ends: Int32Array | undefined
}

export class Gatherer {
  #cells: Int32Array = new Int32Array(0)
  #ends: Int32Array = new Int32Array(0)
  #values: Float64Array[]
  #rows = 0
  #units = 0

  constructor(valueColumns: number) {
    this.#values = Array.from({ length: valueColumns }, () => new Float64Array(0))
  }

  add({ cells, values, units }: Rows): void {
    const [start, end] = [this.#rows, this.#rows + cells.length]
    this.#cells = withRoom(this.#cells, end)
    this.#cells.set(cells, start)
    this.#values = this.#values.map((column) => withRoom(column, end))
    for (const [at, column] of this.#values.entries()) column.set(values[at].subarray(0, cells.length), start)
    this.#rows = end
    if (units === undefined) return
    const ends = withRoom(this.#ends, this.#units + units.ends.length)
    for (let unit = 0; unit < units.ends.length; unit++) ends[this.#units + unit] = start + units.ends[unit]
    this.#ends = ends
    this.#units += units.ends.length
  }

  /** The rows so far, until more are added over them. */
  take(): Sample {
    const [rows, units] = [this.#rows, this.#units]
    this.#rows = this.#units = 0
    return {
      cells: this.#cells.subarray(0, rows),
      values: this.#values.map((column) => column.subarray(0, rows)),
      ends: units > 0 ? this.#ends.subarray(0, units) : undefined,
    }
  }
}
