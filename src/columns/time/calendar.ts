// The Gregorian calendar and ISO 8601. Days and seconds are counted from the start of 1970, with no leap seconds.

export const HOUR = 3600
export const DAY = 86_400
/** The calendar repeats after 400 years, weekdays and all. */
export const DAYS_IN_CYCLE = 146_097
/** Times are read from the start of the year 0 to the end of 9999. */
export const FIRST_SECOND: number = -719_528 * DAY
export const END_SECOND: number = 2_932_897 * DAY

/** A date, with or without a time and an offset. JavaScript, RE2 and Java read the pattern alike. */
export const TIME_TEXT: string =
  '[0-9]{4}-[0-9]{2}-[0-9]{2}' +
  '(?:[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::(?:[0-5][0-9]|60)(?:[.,][0-9]+)?)?' +
  '(?: ?(?:[Zz]|UTC|[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?))?)?'
/** The length of such a text that is only a date. */
export const DATE_LENGTH = 10

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]

function twoDigits(text: string, at: number): number {
  return 10 * (text.charCodeAt(at) - 0x30) + text.charCodeAt(at + 1) - 0x30
}

/** The day that a `TIME_TEXT` starts with, or NaN if there is no such day. */
export function dayOfText(text: string): number {
  const year = 100 * twoDigits(text, 0) + twoDigits(text, 2)
  const month = twoDigits(text, 5)
  const day = twoDigits(text, 8)
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0
  const start = DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leap : 0)
  const end = DAYS_BEFORE_MONTH[month] + (month >= 2 ? leap : 0)
  if (!(day >= 1 && start + day <= end)) return Number.NaN
  const leapDaysBefore = Math.ceil(year / 4) - Math.ceil(year / 100) + Math.ceil(year / 400)
  return FIRST_SECOND / DAY + 365 * year + leapDaysBefore + start + day - 1
}

/** The whole seconds from midnight UTC on its date to the time in a `TIME_TEXT` that has one. */
export function secondsOfText(text: string): number {
  // A leap second belongs to the minute that it ends.
  const second = text[16] === ':' ? Math.min(twoDigits(text, 17), 59) : 0
  const clock = HOUR * twoDigits(text, 11) + 60 * twoDigits(text, 14) + second
  // An offset has at most six characters, and nothing else after the minutes has a sign.
  for (let at = Math.max(16, text.length - 6); at < text.length - 2; at++) {
    if (text[at] !== '+' && text[at] !== '-') continue
    const offset = HOUR * twoDigits(text, at + 1) + (at + 3 < text.length ? 60 * twoDigits(text, text.length - 2) : 0)
    return text[at] === '+' ? clock - offset : clock + offset
  }
  return clock
}

/** A day as 2026-12-01. */
export function textOfDay(day: number): string {
  return new Date(day * DAY * 1000).toISOString().slice(0, DATE_LENGTH)
}

/** The month of a day, counted from January of the year 0. */
export function monthOfDay(day: number): number {
  const date = new Date(day * DAY * 1000)
  return 12 * date.getUTCFullYear() + date.getUTCMonth()
}

/** Such a month as 2026-12. */
export function textOfMonth(month: number): string {
  return `${String(Math.floor(month / 12)).padStart(4, '0')}-${String((month % 12) + 1).padStart(2, '0')}`
}
