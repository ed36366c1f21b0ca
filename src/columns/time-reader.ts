// Reads any value as a time. Each is read by itself: no other row has a say.
import { typedArrayName } from '../base/arrays.js'
import type { Spell } from '../base/options.js'
import { type Entries, entryAt } from './column.js'
import { isDate } from './key-text.js'
import { NUMERAL } from './numbers.js'
import { readDigits, readIso } from './time/iso.js'
import { readStored } from './time/stored.js'
import {
  type Counting,
  countingOf,
  type Epoch,
  Form,
  formOfCount,
  readBigInt,
  readNumber,
  splitCount,
  type Time,
} from './time/time.js'

/** Fills `time` from an entry, and gives its form. */
export type TimeReader = (entry: number, time: Time) => Form

export function timeReaderOf(chunk: Entries, epoch: Epoch | undefined): TimeReader {
  const counting = countingOf(epoch)
  const { type, entries } = chunk
  if (type === 'time') return (entry, time) => readStored(entries, entry, time)
  if (type === 'binary') return () => Form.BadType
  if (type === 'values') {
    if (typedArrayName(entries) !== 'BigInt64Array') return (entry, time) => readTime(entries[entry], counting, time)
    const { buffer, byteOffset, length } = entries as BigInt64Array
    const halves = new Int32Array(buffer, byteOffset, 2 * length)
    return (entry, time) => {
      splitCount(halves[2 * entry + 1], halves[2 * entry], counting.perSecond, time)
      return formOfCount(time, counting)
    }
  }
  const { bytes, starts, ends } = entries
  return (entry, time) => {
    const form = readAscii(bytes, starts[entry], ends[entry], counting, time)
    return form === Form.BadText ? readNumeral(entryAt(chunk, entry) as string, counting, time) : form
  }
}

const ANY_MILLISECONDS: Counting = { perSecond: 1000, first: -8.64e12, end: Number.POSITIVE_INFINITY }

export function readTime(value: unknown, counting: Counting, time: Time): Form {
  if (typeof value === 'number') return readNumber(value, counting, time)
  if (typeof value === 'string') return readText(value, counting, time)
  if (typeof value === 'bigint') return readBigInt(value, counting, time)
  if (isDate(value)) return readNumber(value.getTime(), ANY_MILLISECONDS, time)
  return value === null || value === undefined ? Form.Missing : Form.BadType
}

/** ISO 8601, or digits that count from 1970. */
export function readAscii(bytes: Uint8Array, start: number, end: number, counting: Counting, time: Time): Form {
  const form = readIso(bytes, start, end, time)
  return form === Form.BadText ? readDigits(bytes, start, end, counting, time) : form
}

const scratch = /* @__PURE__ */ new Uint8Array(64)

function readText(text: string, counting: Counting, time: Time): Form {
  const { length } = text
  const bytes = length <= scratch.length ? scratch : new Uint8Array(length)
  let seen = 0
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at)
    bytes[at] = code
    seen |= code
  }
  const form = seen < 0x80 ? readAscii(bytes, 0, length, counting, time) : Form.BadText
  return form === Form.BadText ? readNumeral(text, counting, time) : form
}

function readNumeral(text: string, counting: Counting, time: Time): Form {
  if (/^[+-]\d{1,30}$/.test(text)) return readBigInt(BigInt(text), counting, time)
  if (!NUMERAL.test(text)) return Form.BadText
  return Number.isFinite(Number(text)) ? readNumber(Number(text), counting, time) : Form.BadNumber
}

const TIME_FORMS = 'Times are ISO 8601, such as 2026-12-01 or 2026-12-01T09:30:00Z, or numbers since 1970.'

/** Says what a value of this form is, which could not be used as a time, and what to do. It follows "is" or "holds". */
export function whyNoTime(form: Form, rules: { zone: string; epoch?: Epoch | undefined }, spell: Spell): string {
  const { zone, epoch } = rules
  switch (form) {
    case Form.NoZone:
      return (
        `a time with no zone, so it cannot be moved to ${zone}. If it is in UTC, give ${spell('assumeUtc', true)}. ` +
        'If it is local already, give no zone, and it is taken as written.'
      )
    case Form.TimeOfDay:
      return 'a time of day with no date. Only its hour can be taken, with no range and no zone.'
    case Form.BadNumber:
      return epoch
        ? `a number beyond the years 0 to 9999, as ${epoch} since 1970. See that ${spell('epoch')} names its unit.`
        : 'a number that as milliseconds since 1970 falls outside the years 1980 to 2200. Name its unit, as with ' +
            `${spell('epoch', 'seconds')}.`
    case Form.BadText:
      return `text that is not a time. ${TIME_FORMS}`
    default:
      return 'a value that is not a time. It must be a date, a timestamp, text or a number.'
  }
}
