import type { Batch } from '../../records/columns.js'
import { ABSENT } from '../../records/rows.js'
import { DAY, HOUR, monthOfDay } from './calendar.js'
import { clockOf } from './clock.js'
import type { TimeDimension } from './dimension.js'
import { offsetsOf } from './zone.js'

/** Makes the function that gives each row's index in a dimension of time, or `ABSENT`. */
export function timeIndexer({ column, time, zone, days, first }: TimeDimension): (batch: Batch) => Int32Array {
  const offsets = offsetsOf(zone, days)
  const { from, to } = days ?? { from: Number.NEGATIVE_INFINITY, to: Number.POSITIVE_INFINITY }
  const months = new Int32Array(time === 'month' ? to - from : 0).map((_, day) => monthOfDay(from + day) - first)
  return (batch) => {
    const clock = clockOf(batch, column, offsets)
    const indices = new Int32Array(batch.rows)
    for (let row = 0; row < indices.length; row++) {
      const second = clock(row)
      const day = Math.floor(second / DAY)
      if (!(day >= from && day < to)) indices[row] = ABSENT
      else if (time === 'day') indices[row] = day - from
      else if (time === 'hour') indices[row] = (second - day * DAY) / HOUR
      else if (time === 'month') indices[row] = months[day - from]
      // Day 0 was a Thursday.
      else indices[row] = (((day | 0) % 7) + 10) % 7
    }
    return indices
  }
}
