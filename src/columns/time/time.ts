// One time as it was written, and the numbers that count from 1970.
import { DAY, END_SECOND, FIRST_SECOND } from './calendar.js'

/** What a value turned out to be. Only the first four come with a time. */
export enum Form {
  /** A moment, such as a time with an offset. */
  Instant = 0,
  /** A date and a time with no zone, counted as if it were in UTC. */
  NoZone = 1,
  /** The start of a day, which is the same day in every zone. */
  Date = 2,
  /** A time with no date, counted from midnight. */
  TimeOfDay = 3,
  Missing = 4,
  /** Text in no form that is read. */
  BadText = 5,
  /** A number outside the years that its unit allows. */
  BadNumber = 6,
  /** Neither text, nor a number, nor a time. */
  BadType = 7,
}

/** Readers fill one of these, so that no object is made for a row. */
export interface Time {
  /** Whole seconds since 1970, rounded down. */
  second: number
  nanosecond: number
}

/** Starts as a double, so that the engine never has to change the object's layout. */
export const newTime = (): Time => ({ second: 0.5, nanosecond: 0 })

/** The unit of a number that counts from 1970. */
export type Epoch = 'seconds' | 'milliseconds' | 'microseconds' | 'nanoseconds'

export const EPOCHS: readonly Epoch[] = ['seconds', 'milliseconds', 'microseconds', 'nanoseconds']

/** How numbers are read: their unit, and the seconds from `first` up to `end` among which they must fall. */
export interface Counting {
  readonly perSecond: number
  readonly first: number
  readonly end: number
}

/**
 * With no `epoch`, a number is milliseconds only from 1980 to 2200. Seconds, microseconds, spreadsheet dates and digits
 * such as 20261201093000 all fall outside those years.
 */
export function countingOf(epoch: Epoch | undefined): Counting {
  if (epoch === undefined) return { perSecond: 1000, first: 3652 * DAY, end: 84_371 * DAY }
  return { perSecond: 1000 ** EPOCHS.indexOf(epoch), first: FIRST_SECOND, end: END_SECOND }
}

/** Splits a 64-bit count of 1/`perSecond` seconds, given as its halves, with no rounding and no bigint. */
export function splitCount(upper: number, lower: number, perSecond: number, time: Time): void {
  const near = Math.floor((upper * 2 ** 32 + (lower >>> 0)) / perSecond)
  // `near` is off by 1 at most, so the rest is within 2·10⁹ of 0, and its low 32 bits give it exactly.
  const rest = (lower - Math.imul(near | 0, perSecond)) | 0
  const carry = rest < 0 ? -1 : rest >= perSecond ? 1 : 0
  time.second = near + carry
  time.nanosecond = (rest - carry * perSecond) * ((1e9 / perSecond) | 0)
}

/** The form of a time that was counted from 1970. */
export function formOfCount({ second }: Time, { first, end }: Counting): Form {
  return second >= first && second < end ? Form.Instant : Form.BadNumber
}

export function readNumber(count: number, counting: Counting, time: Time): Form {
  if (!Number.isFinite(count)) return Form.Missing
  const { perSecond } = counting
  time.second = Math.floor(count / perSecond)
  time.nanosecond = Math.max(0, Math.min((count - time.second * perSecond) * (1e9 / perSecond), 999_999_999)) | 0
  return formOfCount(time, counting)
}

export function readBigInt(count: bigint, counting: Counting, time: Time): Form {
  const perSecond = BigInt(counting.perSecond)
  const rest = ((count % perSecond) + perSecond) % perSecond
  time.second = Number((count - rest) / perSecond)
  time.nanosecond = Number((rest * 1_000_000_000n) / perSecond)
  return formOfCount(time, counting)
}
