// ISO 8601 and whole numbers, read from bytes so that no string is made for a row.
import { DATE_LENGTH, DAY, dayOf, HOUR } from './calendar.js'
import { type Counting, Form, formOfCount, type Time } from './time.js'

/** The offset that may end a time. JavaScript, RE2 and Java read these patterns alike. */
export const OFFSET_TEXT = '(?:[Zz]|UTC|[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?)'
/** What `readIso` reads, if there is such a day: a date, with or without a time and an offset. */
export const TIME_TEXT: string =
  '[0-9]{4}-[0-9]{2}-[0-9]{2}' +
  `(?:[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::(?:[0-5][0-9]|60)(?:[.,][0-9]+)?)?(?: ?${OFFSET_TEXT})?)?`

enum Ascii {
  Space = 0x20,
  Plus = 0x2b,
  Comma = 0x2c,
  Minus = 0x2d,
  Point = 0x2e,
  Zero = 0x30,
  Colon = 0x3a,
  C = 0x43,
  T = 0x54,
  U = 0x55,
  Z = 0x5a,
}

/** The bit that is set in a small letter, and clear in its capital. */
const SMALL = 0x20

/** Two digits as a number. Anything else gives one so far below 0 that no sum of such parts reaches 0. */
function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - Ascii.Zero
  const ones = bytes[at + 1] - Ascii.Zero
  return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1_000_000 : 10 * tens + ones
}

export function readIso(bytes: Uint8Array, start: number, end: number, time: Time): Form {
  if (end - start < DATE_LENGTH || bytes[start + 4] !== Ascii.Minus || bytes[start + 7] !== Ascii.Minus) {
    return Form.BadText
  }
  const year = 100 * twoDigits(bytes, start) + twoDigits(bytes, start + 2)
  const day = dayOf(year, twoDigits(bytes, start + 5), twoDigits(bytes, start + 8))
  if (Number.isNaN(day)) return Form.BadText
  time.second = day * DAY
  time.nanosecond = 0
  if (end - start === DATE_LENGTH) return Form.Date
  const mark = bytes[start + DATE_LENGTH]
  const hasClock = end - start >= 16 && (mark === Ascii.Space || (mark & ~SMALL) === Ascii.T)
  return hasClock ? addClock(bytes, start + 11, end, time) : Form.BadText
}

/** Adds the time of day that starts at `start`, and takes off the offset after it. */
function addClock(bytes: Uint8Array, start: number, end: number, time: Time): Form {
  const hour = twoDigits(bytes, start)
  const minute = twoDigits(bytes, start + 3)
  const hasSeconds = end - start >= 8 && bytes[start + 5] === Ascii.Colon
  const second = hasSeconds ? twoDigits(bytes, start + 6) : 0
  if (bytes[start + 2] !== Ascii.Colon || hour >>> 0 > 23 || minute >>> 0 > 59 || second >>> 0 > 60) return Form.BadText
  // A leap second belongs to the minute that it ends.
  time.second += HOUR * hour + 60 * minute + (second === 60 ? 59 : second)
  let at = start + (hasSeconds ? 8 : 5)
  if (hasSeconds && at < end && (bytes[at] === Ascii.Point || bytes[at] === Ascii.Comma)) {
    const first = ++at
    for (let worth = 100_000_000; at < end && (bytes[at] - Ascii.Zero) >>> 0 <= 9; worth = (worth / 10) | 0) {
      time.nanosecond += worth * (bytes[at++] - Ascii.Zero)
    }
    if (at === first) return Form.BadText
  }
  if (at === end) return Form.NoZone
  if (bytes[at] === Ascii.Space) at++
  if (end - at === 1) return (bytes[at] & ~SMALL) === Ascii.Z ? Form.Instant : Form.BadText
  return takeOffset(bytes, at, end, time)
}

function takeOffset(bytes: Uint8Array, start: number, end: number, time: Time): Form {
  const length = end - start
  const sign = bytes[start]
  if (length === 3 && sign === Ascii.U && bytes[start + 1] === Ascii.T && bytes[start + 2] === Ascii.C) {
    return Form.Instant
  }
  const isShaped = length === 3 || length === 5 || (length === 6 && bytes[start + 3] === Ascii.Colon)
  if (!isShaped || (sign !== Ascii.Plus && sign !== Ascii.Minus)) return Form.BadText
  const hours = twoDigits(bytes, start + 1)
  const minutes = length === 3 ? 0 : twoDigits(bytes, end - 2)
  if (hours >>> 0 > 23 || minutes >>> 0 > 59) return Form.BadText
  time.second += (sign === Ascii.Plus ? -1 : 1) * (HOUR * hours + 60 * minutes)
  return Form.Instant
}

/** Reads digits that count from 1970. The seconds and their fraction are kept apart, so nanoseconds lose no digit. */
export function readDigits(bytes: Uint8Array, start: number, end: number, counting: Counting, time: Time): Form {
  let second = 0
  let nanosecond = 0
  let at = end
  for (let worth = (1e9 / counting.perSecond) | 0; at > start && worth < 1e9; worth *= 10) {
    const digit = bytes[--at] - Ascii.Zero
    if (digit >>> 0 > 9) return Form.BadText
    nanosecond += worth * digit
  }
  for (let next = start; next < at; next++) {
    const digit = bytes[next] - Ascii.Zero
    if (digit >>> 0 > 9) return Form.BadText
    second = 10 * second + digit
  }
  time.second = second
  time.nanosecond = nanosecond
  return start === end ? Form.Missing : formOfCount(time, counting)
}
