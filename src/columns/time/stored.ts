// Dates, timestamps and times of day as Arrow and Parquet store them.
import { DAY, HOUR } from './calendar.js'
import { Form, newTime, splitCount, type Time } from './time.js'

/** Integers that count from 1970, or from midnight. */
export interface StoredTimes {
  readonly length: number
  /** `width` words an entry, the lower half first. */
  readonly words: Int32Array
  readonly width: 1 | 2
  /** A power of a thousand, or 1/`DAY` for a count of days. */
  readonly perSecond: number
  readonly form: Form
}

export function storedTimesOf(
  { buffer, byteOffset }: ArrayBufferView,
  length: number,
  width: 1 | 2,
  perSecond: number,
  form: Form,
): StoredTimes {
  return { length, words: new Int32Array(buffer, byteOffset, width * length), width, perSecond, form }
}

/** A `Date` reaches this many seconds from 1970. */
const MOST_SECONDS = 8.64e12

export function readStored({ words, width, perSecond, form }: StoredTimes, entry: number, time: Time): Form {
  const lower = words[width * entry]
  const upper = width === 1 ? lower >> 31 : words[2 * entry + 1]
  // Databases store an infinite timestamp as ±(2⁶³ − 1), and pandas a missing one as −2⁶³.
  if (upper === 0x7fffffff ? lower === -1 : upper === -0x80000000 && lower >>> 1 === 0) return Form.Missing
  if (perSecond >= 1) splitCount(upper, lower, perSecond, time)
  else {
    time.second = lower * DAY
    time.nanosecond = 0
  }
  return Math.abs(time.second) < MOST_SECONDS ? form : Form.Missing
}

const scratch = /* @__PURE__ */ newTime()

/** A `Date`, rounded down to the millisecond, or for a time of day text such as 12:30:00 or 12:30:00.25. */
export function storedTimeAt(times: StoredTimes, entry: number): Date | string | null {
  const form = readStored(times, entry, scratch)
  const { second, nanosecond } = scratch
  if (form === Form.Missing) return null
  if (form !== Form.TimeOfDay) return new Date(1000 * second + Math.floor(nanosecond / 1e6))
  const parts = [second / HOUR, (second / 60) % 60, second % 60]
  const fraction = `.${String(nanosecond).padStart(9, '0')}`.replace(/\.?0*$/, '')
  return parts.map((part) => String(Math.floor(part)).padStart(2, '0')).join(':') + fraction
}
