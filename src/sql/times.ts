// Finds a row's place in a dimension of time. It is arithmetic on seconds since 1970, with the zone's offsets written
// into the query, so neither the session's zone nor the engine's own table of zones has a say.

import { spellOption } from '../base/options.js'
import { takesNoZone } from '../columns/clock.js'
import { DATE_LENGTH, DAY, END_SECOND, FIRST_SECOND, HOUR } from '../columns/time/calendar.js'
import { OFFSET_TEXT, TIME_TEXT } from '../columns/time/iso.js'
import { countingOf, Form } from '../columns/time/time.js'
import { CYCLE, CYCLE_START, offsetsOf } from '../columns/time/zone.js'
import { whyNoTime } from '../columns/time-reader.js'
import type { TimeDimension } from '../tables/keys/time/dimension.js'
import { type ColumnReader, NUMERAL } from './columns.js'
import type { Dialect, DimensionSearch } from './dialect.js'
import { keyDialectOf } from './key-dialects.js'
import { type Branch, firstOf } from './syntax.js'

export function searchTime(reader: ColumnReader, dimension: TimeDimension, key: string): DimensionSearch {
  const { dialect } = reader
  const [second, isDate, time, local] = ['second', 'is_date', 'time', 'local'].map((name) => `${key}_${name}`)
  const { changes, offsets, repeats } = offsetsOf(dimension.zone, dimension.days)
  const inCycle = firstOf(
    [[`${second} >= ${CYCLE_START + CYCLE}`, `${CYCLE_START} + (${second} - ${CYCLE_START}) % ${CYCLE}`]],
    second,
  )
  const { joins, index } = dialect.edgesUpTo(time, changes)
  const offset = changes.length > 0 ? keyDialectOf(dialect).integerAt(offsets, index) : `(${offsets[0]})`
  const read = readSeconds(reader, dimension, key)
  return {
    keys: { [second]: read.second, [isDate]: read.isDate },
    steps: [
      { outputs: { [time]: `CAST(${repeats ? inCycle : second} AS double)` } },
      { outputs: { [local]: firstOf([[isDate, second]], `${second} + ${offset}`) }, joins },
    ],
    found: indexOf(dialect, dimension, local),
    isMissing: `${local} IS NULL`,
  }
}

/** A row's whole seconds since 1970 in UTC, as a bigint, and whether it is a date, which no zone moves. */
function readSeconds(reader: ColumnReader, dimension: TimeDimension, key: string): { second: string; isDate: string } {
  const { dialect } = reader
  const { seconds, text, integer, double, isDate, hasNoZone, refuse } = reader.time(dimension.column, key)
  const refusal = (form: Form): string => refuse(`holds ${whyNoTime(form, dimension, spellOption)}`)
  const { perSecond, first, end } = countingOf(dimension.epoch)
  const counted = (second: string): string =>
    firstOf([[`${second} >= ${first} AND ${second} < ${end}`, `CAST(${second} AS bigint)`]], refusal(Form.BadNumber))
  // A double would round a count of nanoseconds, perhaps into the next day.
  const ofInteger = (count: string): string =>
    counted(`${dialect.quotient(count, String(perSecond))} - ${firstOf([[`${count} % ${perSecond} < 0`, '1']], '0')}`)
  const ofDouble = (count: string): string => counted(`floor(${count} / ${perSecond})`)
  const unlessZoned = (lacksZone: string): Branch[] =>
    takesNoZone(dimension) ? [] : [[lacksZone, refusal(Form.NoZone)]]

  const day = `date_diff('day', DATE '1970-01-01', TRY_CAST(substr(${text}, 1, ${DATE_LENGTH}) AS date))`
  const isBare = `length(${text}) = ${DATE_LENGTH}`
  const ofText = firstOf(
    [
      [`${day} IS NULL`, refusal(Form.BadText)],
      [isBare, `${day} * ${DAY}`],
      ...unlessZoned(`NOT ${dialect.matches(text, `${OFFSET_TEXT}\\z`)}`),
    ],
    `${day} * ${DAY} + ${secondsOfText(text)}`,
  )
  const isRead = `${seconds} >= ${FIRST_SECOND} AND ${seconds} < ${END_SECOND}`
  const digits = `TRY_CAST(${text} AS bigint)`
  return {
    second: firstOf([
      [`${seconds} IS NOT NULL`, firstOf([...unlessZoned(hasNoZone), [isRead, seconds]])],
      [`${integer} IS NOT NULL`, ofInteger(integer)],
      [dialect.isFinite(double), ofDouble(double)],
      [dialect.matches(text, `\\A${TIME_TEXT}\\z`), ofText],
      [`${dialect.matches(text, '\\A[+-]?[0-9]+\\z')} AND ${digits} IS NOT NULL`, ofInteger(digits)],
      [dialect.matches(text, NUMERAL), ofDouble(`TRY_CAST(${text} AS double)`)],
      [`length(${text}) > 0`, refusal(Form.BadText)],
    ]),
    isDate: `(${isDate} OR ${isBare} AND substr(${text}, 8, 1) = '-' AND substr(${text}, 5, 1) = '-')`,
  }
}

/** The whole seconds from midnight UTC on its date to the time in a `TIME_TEXT` that has one. */
function secondsOfText(text: string): string {
  const twoDigits = (at: number): string => `TRY_CAST(substr(${text}, ${at}, 2) AS bigint)`
  const second = firstOf([[`substr(${text}, 17, 1) = ':'`, `least(${twoDigits(18)}, 59)`]], '0')
  // The sign of an offset is this far from the end: +01:00, +0100 or +01.
  const offsets = [6, 5, 3].map((length) => {
    const sign = `substr(${text}, ${-length}, 1)`
    const size = `${HOUR} * ${twoDigits(1 - length)}${length > 3 ? ` + 60 * ${twoDigits(-2)}` : ''}`
    return [`${sign} IN ('+', '-')`, `${firstOf([[`${sign} = '+'`, '1']], '-1')} * (${size})`] as const
  })
  return `${HOUR} * ${twoDigits(12)} + 60 * ${twoDigits(15)} + ${second} - ${firstOf(offsets, '0')}`
}

function indexOf(dialect: Dialect, { time, days, first }: TimeDimension, local: string): string {
  const floored = (unit: number): string => `CAST(floor(CAST(${local} AS double) / ${unit}) AS bigint)`
  const day = floored(DAY)
  const date = keyDialectOf(dialect).dateOfDay(day)
  const index = {
    day: `${day} - (${first})`,
    week: `CAST(floor(CAST(${day} + 3 AS double) / 7) AS bigint) - (${first})`,
    year: `year(${date}) - ${first}`,
    month: `12 * year(${date}) + month(${date}) - ${first + 1}`,
    hour: `(${floored(HOUR)} % 24 + 24) % 24`,
    // Day 0 was a Thursday.
    weekday: `(${day} % 7 + 10) % 7`,
  }[time]
  return days ? firstOf([[`${local} >= ${days.from * DAY} AND ${local} < ${days.to * DAY}`, index]]) : `(${index})`
}
