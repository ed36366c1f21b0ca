// Reads a column of times as what the clocks of a zone showed.
import { ABSENT, type Chunk, type Column, forEachChunk } from './column.js'
import { mapRows } from './dictionary.js'
import { DAY, END_SECOND, FIRST_SECOND, HOUR } from './time/calendar.js'
import { type Epoch, Form, newTime } from './time/time.js'
import { isUtc, type ZoneOffsets } from './time/zone.js'
import type { TimeReader } from './time-reader.js'

/** Every time that is read lies from this day up to `END_DAY`, under any offset. */
export const FIRST_DAY: number = FIRST_SECOND / DAY - 2
export const END_DAY: number = END_SECOND / DAY + 2

/** What settles the meaning of a time. */
export interface TimeRules {
  readonly zone: string
  readonly epoch?: Epoch | undefined
  /** Whether a time with no zone is in UTC. Otherwise it is an error under any other zone. */
  readonly assumeUtc: boolean
}

export interface Clock extends TimeRules {
  /** The zone's, over the days that matter. */
  readonly offsets: ZoneOffsets
  /** Whether only the hour of the day is wanted, in UTC, so that a time with no date will do. */
  readonly takesTimeOfDay: boolean
}

/** Whether times with no zone can be read under these rules. */
export function takesNoZone({ zone, assumeUtc }: TimeRules): boolean {
  return assumeUtc || isUtc(zone)
}

/** As `Batch.hours`. `refuse` makes the error for a row whose form the clock cannot take. */
export function hoursIn(
  column: Column,
  rows: number,
  clock: Clock,
  readerOf: (chunk: Chunk) => TimeReader,
  refuse: (row: number, form: Form) => Error,
): Int32Array {
  const { offsets, takesTimeOfDay } = clock
  const isNoZoneUtc = takesNoZone(clock)
  const time = newTime()
  return forEachChunk(column, new Int32Array(rows), (chunk, hours, first) => {
    const read = readerOf(chunk)
    mapRows(chunk, hours, ABSENT, (entry, row) => {
      const form = read(entry, time)
      const { second } = time
      if (form === Form.Instant || (form === Form.NoZone && isNoZoneUtc)) return hourOn(offsets, second)
      if (form === Form.Date || (form === Form.TimeOfDay && takesTimeOfDay)) return hourOn(undefined, second)
      if (form === Form.Missing) return ABSENT
      throw refuse(first + row, form)
    })
  })
}

/** A time beyond the years that are read is a time all the same, and lies outside every domain. */
function hourOn(offsets: ZoneOffsets | undefined, second: number): number {
  if (!(second >= FIRST_SECOND && second < END_SECOND)) return ABSENT
  // There are fewer than 2³¹ hours.
  return (((offsets ? second + offsets.at(second) : second) - FIRST_DAY * DAY) / HOUR) | 0
}
