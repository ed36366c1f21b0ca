// The Gregorian calendar. Days and seconds are counted from the start of 1970, with no leap seconds.

export const HOUR = 3600
export const DAY = 86_400
/** The calendar repeats after 400 years, weekdays and all. */
export const DAYS_IN_CYCLE = 146_097
/** Times are read from the start of the year 0 to the end of 9999. */
export const FIRST_SECOND: number = -719_528 * DAY
export const END_SECOND: number = 2_932_897 * DAY

/** The length of a date such as 2026-12-01. */
export const DATE_LENGTH = 10

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]

/** The day that a date names, or NaN if there is no such day. */
export function dayOf(year: number, month: number, day: number): number {
  if (!(year >= 0 && month >= 1 && month <= 12)) return Number.NaN
  const leap = (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0
  const start = DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leap : 0)
  const end = DAYS_BEFORE_MONTH[month] + (month >= 2 ? leap : 0)
  if (!(day >= 1 && start + day <= end)) return Number.NaN
  const leapDaysBefore = ((year + 3) >> 2) - (((year + 99) / 100) | 0) + (((year + 399) / 400) | 0)
  return 365 * year + leapDaysBefore + start + day - 719_529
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

/** The ISO week of a day, counted from the week of day 0. Weeks start on Monday, and day 0 was a Thursday. */
export function weekOfDay(day: number): number {
  return Math.floor((day + 3) / 7)
}

/** Such a week as 2026-W49. It belongs to the year of its Thursday. */
export function textOfWeek(week: number): string {
  const year = Math.floor(monthOfDay(7 * week) / 12)
  const number = week - weekOfDay(dayOf(year, 1, 4)) + 1
  return `${String(year).padStart(4, '0')}-W${String(number).padStart(2, '0')}`
}

/** The first day of a day, a week, a month or a year that is written as above, or NaN. */
export function firstDayOf(text: string): number {
  const [, year, month = 1, day = 1, week] = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?|-W(\d\d))?$/.exec(text) ?? []
  if (week === undefined) return dayOf(Number(year), Number(month), Number(day))
  const number = weekOfDay(dayOf(Number(year), 1, 4)) + Number(week) - 1
  return textOfWeek(number) === text ? 7 * number - 3 : Number.NaN
}
