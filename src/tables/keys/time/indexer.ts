import { ABSENT } from '../../../columns/chunks.js'
import type { Batch } from '../../../columns/columns.js'
import { DAY, END_SECOND, FIRST_SECOND, HOUR, monthOfDay } from '../../../columns/time/calendar.js'
import { clockOf } from '../../../columns/time/clock.js'
import { offsetsOf } from '../../../columns/time/zone.js'
import type { TimeDimension } from './dimension.js'

/** The rows that are read at a time. Their seconds stay in the processor's cache. */
const BLOCK = 4096
/** Holds every time that is read, under any offset. */
const ALL_DAYS = { from: FIRST_SECOND / DAY - 2, to: END_SECOND / DAY + 2 }

/** Makes the function that gives each row's index in a dimension of time, or `ABSENT`. */
export function timeIndexer(dimension: TimeDimension): (batch: Batch) => Int32Array {
  const { column, time, zone, days, first } = dimension
  const offsets = offsetsOf(zone, days)
  const { from, to } = days ?? ALL_DAYS
  const months = new Int32Array(time === 'month' ? to - from : 0).map((_, day) => monthOfDay(from + day) - first)
  return (batch) => {
    const clock = clockOf(batch, column, offsets)
    const indices = new Int32Array(batch.rows)
    const seconds = new Float64Array(Math.min(BLOCK, batch.rows))
    for (let start = 0; start < batch.rows; start += BLOCK) {
      const block = seconds.subarray(0, batch.rows - start)
      clock(start, block)
      writeIndices(dimension, months, block, indices.subarray(start))
    }
    return indices
  }
}

/** `months` has the index of the month of each day in the range. */
function writeIndices(
  { time, days }: TimeDimension,
  months: Int32Array,
  seconds: Float64Array,
  indices: Int32Array,
): void {
  const { from, to } = days ?? ALL_DAYS
  const [start, span] = [from * DAY, (to - from) * DAY]
  // Day 0 was a Thursday.
  const firstWeekday = ((from % 7) + 10) % 7
  for (let row = 0; row < seconds.length; row++) {
    const second = seconds[row] - start
    // There are fewer than 2³¹ hours, so the rest is in integers.
    const hour = (second / HOUR) | 0
    const day = (hour / 24) | 0
    if (!(second >= 0 && second < span)) indices[row] = ABSENT
    else if (time === 'day') indices[row] = day
    else if (time === 'hour') indices[row] = hour % 24
    else if (time === 'month') indices[row] = months[day]
    else indices[row] = (day + firstWeekday) % 7
  }
}
