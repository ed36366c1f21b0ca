import type { Batch } from '../../../columns/batch.js'
import { type Clock, END_DAY, FIRST_DAY } from '../../../columns/clock.js'
import { ABSENT } from '../../../columns/column.js'
import type { Need } from '../../../columns/target.js'
import { isUtc, offsetsOf } from '../../../columns/time/zone.js'
import { PERIODS, type TimeDimension } from './dimension.js'

/** Gives each row's index in a dimension of time: `ABSENT` if its time is missing, and `outside` if that is out of range. */
export function timeIndexer(
  dimension: TimeDimension,
  outside: number = ABSENT,
): { needs: Need[]; indicesIn(batch: Batch): Int32Array } {
  const { column, time, zone, epoch, assumeUtc, days, first } = dimension
  const rules = { zone, epoch, assumeUtc }
  // A zone's offsets take a while to work out, so that waits for the first rows.
  let clock: Clock | undefined
  let periods: Int32Array | undefined
  return {
    needs: [{ column, as: 'time', rules }],
    indicesIn(batch) {
      clock ??= { ...rules, offsets: offsetsOf(zone, days), takesTimeOfDay: time === 'hour' && !days && isUtc(zone) }
      if (days && time !== 'hour' && time !== 'weekday') {
        periods ??= new Int32Array(days.to - days.from).map((_, day) => PERIODS[time].of(days.from + day) - first)
      }
      return indicesOfHours(dimension, periods, batch.hours(column, clock), outside)
    },
  }
}

/** Replaces each hour by its index. For a part of the calendar, `periods` has the index of each day in the range. */
function indicesOfHours(
  { time, days }: TimeDimension,
  periods: Int32Array | undefined,
  hours: Int32Array,
  outside: number,
): Int32Array {
  const { from, to } = days ?? { from: FIRST_DAY, to: END_DAY }
  const [start, span] = [(24 * (from - FIRST_DAY)) | 0, (24 * (to - from)) | 0]
  // Day 0 was a Thursday.
  const firstWeekday = ((from % 7) + 10) % 7
  const isHour = time === 'hour'
  for (let row = 0; row < hours.length; row++) {
    // `ABSENT` is negative, and so lies before every range.
    const hour = hours[row] - start
    const day = (hour / 24) | 0
    if (hour < 0 || hour >= span) hours[row] = hours[row] === ABSENT ? ABSENT : outside
    else if (periods !== undefined) hours[row] = periods[day]
    else hours[row] = isHour ? hour % 24 : (day + firstWeekday) % 7
  }
  return hours
}
