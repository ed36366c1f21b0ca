// Reads a column of times as what the clocks of a zone showed. Each value is read by itself.
import { describeType } from '../../base/describe.js'
import { type ArrowVector, isArrowVector } from '../arrow.js'
import type { Batch, Column } from '../columns.js'
import { isDate, isMissing } from '../key-text.js'
import { NUMERAL } from '../numeral.js'
import { RowError } from '../row-error.js'
import { DATE_LENGTH, DAY, dayOfText, END_SECOND, FIRST_SECOND, secondsOfText, TIME_TEXT } from './calendar.js'
import type { ZoneOffsets } from './zone.js'

export const TIME_FORMS = 'Times are ISO 8601, such as 2026-12-01 or 2026-12-01T09:30:00Z, or milliseconds since 1970.'
export const NOT_MILLISECONDS = 'a number beyond the years 0 to 9999. A number is read as milliseconds since 1970.'

const IS_TIME = /* @__PURE__ */ new RegExp(`^${TIME_TEXT}$`)

// Type ids of the Arrow format.
const ARROW_DATE = 8
const ARROW_TIMESTAMP = 10

/** Fills `block` for the rows from `start` on, with whole seconds since 1970 on the zone's clock, or NaN if missing. */
export type Clock = (start: number, block: Float64Array) => void

export function clockOf(batch: Batch, name: string, zone: ZoneOffsets): Clock {
  const source = batch.source(name)
  const typeId = isArrowVector(source) ? (source.type.dictionary ?? source.type).typeId : undefined
  if (typeId === ARROW_DATE || typeId === ARROW_TIMESTAMP) {
    const seconds = arrowSeconds(source as ArrowVector, () => batch.column(name))
    const shift = typeId === ARROW_DATE ? undefined : zone
    return (start, block) => {
      for (let at = 0; at < block.length; at++) block[at] = onClock(seconds[start + at], shift)
    }
  }
  const column = batch.column(name)
  return (start, block) => {
    if (column instanceof Float64Array) readMilliseconds(column.subarray(start), block, zone)
    else for (let at = 0; at < block.length; at++) block[at] = ofValue(column[start + at], zone)
    for (let at = 0, row = start; at < block.length; at++, row++) {
      if (Number.isNaN(block[at]) && !isLeftOut(column[row])) throw new RowError(name, row, whyNoTime(column[row]))
    }
  }
}

/** A loop that sees only doubles makes no object for each. */
function readMilliseconds(milliseconds: Float64Array, block: Float64Array, zone: ZoneOffsets): void {
  for (let at = 0; at < block.length; at++) block[at] = ofMilliseconds(milliseconds[at], zone)
}

/** With no zone it is a date, which is the same day everywhere. */
function onClock(second: number, zone: ZoneOffsets | undefined): number {
  if (!(second >= FIRST_SECOND && second < END_SECOND)) return Number.NaN
  return zone ? second + zone.at(second) : second
}

function ofMilliseconds(milliseconds: number, zone: ZoneOffsets): number {
  return onClock(Math.floor(milliseconds / 1000), zone)
}

function ofValue(value: unknown, zone: ZoneOffsets): number {
  if (typeof value === 'number') return ofMilliseconds(value, zone)
  if (typeof value === 'string') {
    if (!IS_TIME.test(value)) return NUMERAL.test(value) ? ofMilliseconds(Number(value), zone) : Number.NaN
    const midnight = dayOfText(value) * DAY
    if (value.length === DATE_LENGTH || Number.isNaN(midnight)) return midnight
    const second = midnight + secondsOfText(value)
    return second + zone.at(second)
  }
  if (typeof value === 'bigint') return ofMilliseconds(Number(value), zone)
  return isDate(value) ? ofMilliseconds(value.getTime(), zone) : Number.NaN
}

/** A Date beyond the years that are read is a time all the same, and lies outside the domain. */
function isLeftOut(value: unknown): boolean {
  return value === '' || isMissing(value) || isDate(value)
}

function whyNoTime(value: unknown): string {
  if (typeof value === 'string' && !NUMERAL.test(value)) return `is text that is not a time. ${TIME_FORMS}`
  if (['string', 'number', 'bigint'].includes(typeof value)) return `is ${NOT_MILLISECONDS}`
  return `is ${describeType(value)}, but a time must be a Date, text or a number.`
}

/** It reads the buffers, since the libraries round a nanosecond before midnight up to the next day. */
function arrowSeconds({ type, data: parts, length }: ArrowVector, asDates: () => Column): Float64Array {
  if (type.dictionary || !Array.isArray(parts)) {
    return Float64Array.from(asDates(), (date) => (isDate(date) ? Math.floor(date.getTime() / 1000) : Number.NaN))
  }
  // A date's unit 0 is the day. All else counts seconds, or thousandths of the unit before.
  const { unit = 0 } = type as { unit?: number }
  const isInDays = type.typeId === ARROW_DATE && unit === 0
  const perSecond = 1000n ** BigInt(unit)
  const seconds = new Float64Array(length)
  let at = 0
  for (const data of parts) {
    if (data.length === 0) continue
    const view = new DataView(data.values.buffer, data.values.byteOffset, data.values.byteLength)
    for (let row = 0; row < data.length; row++, at++) {
      if (data.nullCount > 0 && !(data.getValid?.(row) ?? data.isValid?.(row))) seconds[at] = Number.NaN
      else if (isInDays) seconds[at] = view.getInt32(4 * row, true) * DAY
      else {
        const count = view.getBigInt64(8 * row, true)
        seconds[at] = Number((count < 0n ? count - perSecond + 1n : count) / perSecond)
      }
    }
  }
  return seconds
}
