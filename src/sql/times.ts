// Finds a row's place in a dimension of time. It is arithmetic on seconds since 1970, with the zone's offsets written
// into the query, so neither the session's zone nor the engine's own table of zones has a say.
import { DATE_LENGTH, DAY, END_SECOND, FIRST_SECOND, HOUR, TIME_TEXT } from '../columns/time/calendar.js'
import { NOT_MILLISECONDS, TIME_FORMS } from '../columns/time/clock.js'
import { CYCLE, CYCLE_START, offsetsOf } from '../columns/time/zone.js'
import type { TimeDimension } from '../tables/keys/time/dimension.js'
import { type ColumnReader, NUMERAL } from './columns.js'
import type { Dialect } from './dialect.js'
import type { DimensionSearch } from './dimension-search.js'
import { keyDialectOf } from './key-dialects.js'
import { firstOf } from './syntax.js'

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
  const read = readSeconds(reader, dimension.column, key)
  return {
    keys: { [second]: read.second, [isDate]: read.isDate },
    steps: [
      { outputs: { [time]: `CAST(${repeats ? inCycle : second} AS double)` } },
      { outputs: { [local]: firstOf([[isDate, second]], `${second} + ${offset}`) }, joins },
    ],
    found: indexOf(dialect, dimension, local),
  }
}

/** A row's whole seconds since 1970 in UTC, as a bigint, and whether it is a date, which no zone moves. */
function readSeconds(reader: ColumnReader, name: string, key: string): { second: string; isDate: string } {
  const { dialect } = reader
  const { seconds, text, milliseconds, isDate, refuse } = reader.time(name, key)
  const isRead = (second: string): string => `${second} >= ${FIRST_SECOND} AND ${second} < ${END_SECOND}`
  const ofMilliseconds = (double: string): string => {
    const second = `floor(${double} / 1000)`
    return firstOf([[isRead(second), `CAST(${second} AS bigint)`]], refuse(`holds ${NOT_MILLISECONDS}`))
  }
  const noTime = refuse(`holds text that is not a time. ${TIME_FORMS}`)
  const day = `date_diff('day', DATE '1970-01-01', TRY_CAST(substr(${text}, 1, ${DATE_LENGTH}) AS date))`
  const isBare = `length(${text}) = ${DATE_LENGTH}`
  const ofText = `${day} * ${DAY} + ${firstOf([[isBare, '0']], secondsOfText(text))}`
  return {
    second: firstOf([
      [`${seconds} IS NOT NULL`, firstOf([[isRead(seconds), seconds]])],
      [dialect.isFinite(milliseconds), ofMilliseconds(milliseconds)],
      [dialect.matches(text, `\\A${TIME_TEXT}\\z`), firstOf([[`${day} IS NULL`, noTime]], ofText)],
      [dialect.matches(text, NUMERAL), ofMilliseconds(`TRY_CAST(${text} AS double)`)],
      [`length(${text}) > 0`, noTime],
    ]),
    isDate: `(${isDate} OR ${isBare} AND substr(${text}, 8, 1) = '-' AND substr(${text}, 5, 1) = '-')`,
  }
}

/** As the function of that name in JavaScript. */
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
    month: `12 * year(${date}) + month(${date}) - ${first + 1}`,
    hour: `(${floored(HOUR)} % 24 + 24) % 24`,
    // Day 0 was a Thursday.
    weekday: `(${day} % 7 + 10) % 7`,
  }[time]
  return days ? firstOf([[`${local} >= ${days.from * DAY} AND ${local} < ${days.to * DAY}`, index]]) : `(${index})`
}
