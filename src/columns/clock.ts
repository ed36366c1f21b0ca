// Reads a column of times as what the clocks of a zone showed.

import { ABSENT, type ByteStrings, type Chunk, type Column, forEachChunk } from './column.js'
import { isRepetitive, mapRows } from './dictionary.js'
import { DAY, END_SECOND, FIRST_SECOND, HOUR } from './time/calendar.js'
import { readStored, type StoredTimes } from './time/stored.js'
import { type Epoch, Form, newTime } from './time/time.js'
import { UsualIsoReader } from './time/usual-iso.js'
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

/** How a batch reads its times. */
export interface TimeSource {
  readerOf(chunk: Chunk): TimeReader
  /** Whether stored times and ISO 8601 mean what they say. A file's markers or format may give them another meaning. */
  readonly isLiteral: boolean
  /** The error for a row whose form the clock cannot take. */
  refuse(row: number, form: Form): Error
}

/** In place of an hour: the quick loops left this row to its reader. */
const UNREAD = -2

/** As `Batch.hours`. */
export function hoursIn(
  column: Column,
  rows: number,
  clock: Clock,
  { readerOf, isLiteral, refuse }: TimeSource,
): Int32Array {
  const { offsets, takesTimeOfDay } = clock
  const isNoZoneUtc = takesNoZone(clock)
  const time = newTime()
  return forEachChunk(column, new Int32Array(rows), (chunk, hours, first) => {
    const read = readerOf(chunk)
    const hourAt = (entry: number, row: number): number => {
      const form = read(entry, time)
      const { second } = time
      if (form === Form.Instant || (form === Form.NoZone && isNoZoneUtc)) return hourOn(offsets, second)
      if (form === Form.Date || (form === Form.TimeOfDay && takesTimeOfDay)) return hourOn(undefined, second)
      if (form === Form.Missing) return ABSENT
      throw refuse(first + row, form)
    }
    const { indices } = chunk
    const isQuick = isLiteral && !isRepetitive(chunk) && (chunk.type === 'text' || chunk.type === 'time')
    if (!isQuick) return void mapRows(chunk, hours, ABSENT, hourAt)
    const shift = isUtc(clock.zone) ? undefined : offsets
    const unread =
      chunk.type === 'time'
        ? storedHours(chunk.entries, indices, hours, shift, isNoZoneUtc)
        : isoHours(chunk.entries, indices, hours, shift, isNoZoneUtc)
    for (let row = 0; unread > 0 && row < hours.length; row++) {
      if (hours[row] === UNREAD) hours[row] = hourAt(indices ? indices[row] : row, row)
    }
  })
}

/** Sets `hours` for timestamps, and gives how many rows it left `UNREAD`. */
function storedHours(
  times: StoredTimes,
  indices: Int32Array | undefined,
  hours: Int32Array,
  offsets: ZoneOffsets | undefined,
  isNoZoneUtc: boolean,
): number {
  const time = newTime()
  let unread = 0
  for (let row = 0; row < hours.length; row++) {
    const entry = indices === undefined ? row : indices[row]
    const form = entry >>> 0 < times.length ? readStored(times, entry, time) : Form.Missing
    if (form === Form.Instant || (form === Form.NoZone && isNoZoneUtc)) hours[row] = hourOn(offsets, time.second)
    else if (form === Form.Missing) hours[row] = ABSENT
    else {
      hours[row] = UNREAD
      unread++
    }
  }
  return unread
}

/** The same for text in the form that programs write. */
function isoHours(
  { length, bytes, starts, ends }: ByteStrings,
  indices: Int32Array | undefined,
  hours: Int32Array,
  offsets: ZoneOffsets | undefined,
  isNoZoneUtc: boolean,
): number {
  const reader = new UsualIsoReader(bytes, isNoZoneUtc)
  let unread = 0
  for (let row = 0; row < hours.length; row++) {
    const entry = indices === undefined ? row : indices[row]
    if (entry >>> 0 >= length) hours[row] = ABSENT
    else if (!reader.read(starts[entry], ends[entry])) {
      hours[row] = UNREAD
      unread++
    } else if (offsets === undefined) hours[row] = 24 * (reader.day - FIRST_DAY) + ((reader.second / HOUR) | 0)
    else hours[row] = hourOn(offsets, reader.day * DAY + reader.second)
  }
  return unread
}

/** A time beyond the years that are read is a time all the same, and lies outside every domain. */
function hourOn(offsets: ZoneOffsets | undefined, second: number): number {
  if (!(second >= FIRST_SECOND && second < END_SECOND)) return ABSENT
  // There are fewer than 2³¹ hours.
  return (((offsets ? second + offsets.at(second) : second) - FIRST_DAY * DAY) / HOUR) | 0
}
