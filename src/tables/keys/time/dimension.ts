// The options and the keys of a dimension over a time column.
import { LaplaceError } from '../../../base/errors.js'
import { checkOptions, conflict, invalidOption, oneOf } from '../../../base/options.js'
import type { TimeRules } from '../../../columns/clock.js'
import { ABSENT } from '../../../columns/column.js'
import {
  firstDayOf,
  monthOfDay,
  textOfDay,
  textOfMonth,
  textOfWeek,
  weekOfDay,
} from '../../../columns/time/calendar.js'
import { EPOCHS } from '../../../columns/time/time.js'
import { isIanaName, isZone } from '../../../columns/time/zone.js'
import type { TimeKeys } from '../../options.js'

export const TIME_PARTS: readonly TimeKeys['time'][] = ['day', 'week', 'month', 'year', 'hour', 'weekday']

/** A part of the calendar, whose keys need a range. */
interface Period {
  /** The number of the period that holds a day. Consecutive periods have consecutive numbers. */
  of(day: number): number
  text(period: number): string
}

export const PERIODS: Readonly<Record<Exclude<TimeKeys['time'], 'hour' | 'weekday'>, Period>> = {
  day: { of: (day) => day, text: textOfDay },
  week: { of: weekOfDay, text: textOfWeek },
  month: { of: monthOfDay, text: textOfMonth },
  year: { of: (day) => Math.floor(monthOfDay(day) / 12), text: (year) => String(year).padStart(4, '0') },
}

const ZONE_NAME = "the name of a time zone in the IANA database, such as 'Europe/London' or 'UTC'"

export interface TimeDimension extends TimeRules {
  readonly kind: 'time'
  readonly name: string
  /** Where the options have it, for errors. */
  readonly path: string
  /** Its one field in a row of the result, which is its name. */
  readonly columns: readonly string[]
  /** The column that it reads, alone and as a list. */
  readonly column: string
  readonly reads: readonly string[]
  readonly other?: undefined
  readonly time: TimeKeys['time']
  /** The days that count, on the zone's calendar. `to` is left out. */
  readonly days: { readonly from: number; readonly to: number } | undefined
  /** The number of the period, the hour or the weekday at index 0. */
  readonly first: number
  readonly size: number
}

export function readTimeDimension(path: string, name: string, column: string, form: TimeKeys): TimeDimension {
  // By its spelling alone, `timezone` is nearest to `time`.
  const alias = Object.keys(form).find((option) => /^(time[_-]?zone|tz)$/i.test(option))
  if (alias) throw new LaplaceError('UNKNOWN_OPTION', `${path} has no option "${alias}". Did you mean "zone"?`)
  checkOptions(path, form, ['column', 'time', 'from', 'to', 'zone', 'epoch', 'assumeUtc'])
  const time = oneOf(`${path}.time`, form.time, TIME_PARTS)
  const { zone = 'UTC', assumeUtc = false } = form
  if (typeof zone !== 'string' || !isZone(zone)) throw invalidOption(`${path}.zone`, ZONE_NAME, zone)
  if (typeof assumeUtc !== 'boolean') throw invalidOption(`${path}.assumeUtc`, 'true or false', assumeUtc)
  const epoch = form.epoch === undefined ? undefined : oneOf(`${path}.epoch`, form.epoch, EPOCHS)
  const days = readDays(path, form)
  const names = { name, path, columns: [name], column, reads: [column] }
  const common = { kind: 'time', ...names, time, zone, epoch, assumeUtc, days } as const
  if (time === 'hour') return { ...common, first: 0, size: 24 }
  if (time === 'weekday') return { ...common, first: 1, size: 7 }
  if (!days) throw conflict(`${path} needs from and to, such as '2026-12-01', because its ${time}s must be public.`)
  const [first, last] = [days.from, days.to - 1].map(PERIODS[time].of)
  return { ...common, first, size: last - first + 1 }
}

/** A stored release may name a zone such as BST, and must still open, so this check is made apart from the others. */
export function checkZoneName({ path, zone }: TimeDimension): void {
  if (!isIanaName(zone)) throw invalidOption(`${path}.zone`, ZONE_NAME, zone)
}

function readDays(path: string, form: TimeKeys): TimeDimension['days'] {
  if (form.from === undefined && form.to === undefined) return undefined
  const [from, to] = (['from', 'to'] as const).map((end) => {
    const day = dayOfBound(form[end])
    if (!Number.isNaN(day)) return day
    throw invalidOption(`${path}.${end}`, "a date as text, such as '2026-12-01' or '2026-12'", form[end])
  })
  if (from >= to) throw conflict(`${path}.to must be after from. It is the first day that is left out.`)
  return { from, to }
}

/** The day that an end of a range names, or NaN. A week, a month or a year stands for its first day. */
export function dayOfBound(text: unknown): number {
  return typeof text === 'string' ? firstDayOf(text) : Number.NaN
}

/** Whether the keys of both dimensions follow from one date. */
export function isOnOneCalendar(...pair: [{ kind: string }, { kind: string }]): boolean {
  const [a, b] = pair as Partial<TimeDimension>[]
  const isOfDate = ({ kind, time }: Partial<TimeDimension>): boolean => kind === 'time' && time !== 'hour'
  return isOfDate(a) && isOfDate(b) && a.column === b.column && a.zone === b.zone
}

/** The index of a day in a dimension that is not of hours, or `ABSENT` if the day is outside its range. */
export function indexOfDay({ time, days, first }: TimeDimension, day: number): number {
  if (time === 'hour' || (days && (day < days.from || day >= days.to))) return ABSENT
  // Day 0 was a Thursday.
  return time === 'weekday' ? ((day % 7) + 10) % 7 : PERIODS[time].of(day) - first
}

export function timeKeyAt({ time, first }: TimeDimension, index: number): string | number {
  return time === 'hour' || time === 'weekday' ? first + index : PERIODS[time].text(first + index)
}

/** The options that give the same keys, with nothing left to a default. How the input was written is no part of them. */
export function timeOptionsOf({ column, time, days, zone }: TimeDimension): TimeKeys {
  return { column, time, ...(days && { from: textOfDay(days.from), to: textOfDay(days.to) }), zone }
}
