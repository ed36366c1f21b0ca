// The options and the keys of a dimension over a time column.
import { LaplaceError } from '../../../base/errors.js'
import { checkOptions, conflict, invalidOption, oneOf } from '../../../base/options.js'
import { dayOfText, monthOfDay, textOfDay, textOfMonth } from '../../../columns/time/calendar.js'
import { isZone } from '../../../columns/time/zone.js'
import type { TimeKeys } from '../../options.js'

export const TIME_PARTS: readonly TimeKeys['time'][] = ['day', 'month', 'hour', 'weekday']

export interface TimeDimension {
  readonly kind: 'time'
  readonly name: string
  /** Its one field in a row of the result, which is its name. */
  readonly columns: readonly string[]
  /** The column that it reads. */
  readonly column: string
  readonly time: TimeKeys['time']
  readonly zone: string
  /** The days that count, on the zone's calendar. `to` is left out. */
  readonly days: { readonly from: number; readonly to: number } | undefined
  /** The day, month, hour or weekday at index 0. */
  readonly first: number
  readonly size: number
}

export function readTimeDimension(path: string, name: string, column: string, form: TimeKeys): TimeDimension {
  // By its spelling alone, `timezone` is nearest to `time`.
  const alias = Object.keys(form).find((option) => /^(time[_-]?zone|tz)$/i.test(option))
  if (alias) throw new LaplaceError('UNKNOWN_OPTION', `${path} has no option "${alias}". Did you mean "zone"?`)
  checkOptions(path, form, ['column', 'time', 'from', 'to', 'zone'])
  if (form.column === null) throw invalidOption(`${path}.column`, 'the name of a column', null)
  const time = oneOf(`${path}.time`, form.time, TIME_PARTS)
  const { zone = 'UTC' } = form
  if (typeof zone !== 'string' || !isZone(zone)) {
    throw invalidOption(`${path}.zone`, "the name of a time zone, such as 'Europe/Berlin' or 'UTC'", zone)
  }
  const days = readDays(path, form)
  const common = { kind: 'time', name, columns: [name], column, time, zone, days } as const
  if (time === 'hour') return { ...common, first: 0, size: 24 }
  if (time === 'weekday') return { ...common, first: 1, size: 7 }
  if (!days) throw conflict(`${path} needs from and to, such as '2026-12-01', because its ${time}s must be public.`)
  const [first, last] = [days.from, days.to - 1].map((day) => (time === 'day' ? day : monthOfDay(day)))
  return { ...common, first, size: last - first + 1 }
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

/** The day that an end of a range names, or NaN. A month stands for its first day. */
export function dayOfBound(text: unknown): number {
  return typeof text === 'string' && /^\d{4}-\d\d(-\d\d)?$/.test(text) ? dayOfText(`${text}-01`) : Number.NaN
}

export function timeKeyAt({ time, first }: TimeDimension, index: number): string | number {
  if (time === 'day') return textOfDay(first + index)
  return time === 'month' ? textOfMonth(first + index) : first + index
}

/** The options that give the same dimension, with nothing left to a default. */
export function timeOptionsOf({ column, time, days, zone }: TimeDimension): TimeKeys {
  return { column, time, ...(days && { from: textOfDay(days.from), to: textOfDay(days.to) }), zone }
}
