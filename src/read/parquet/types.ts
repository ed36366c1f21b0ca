// From the values that Parquet stores to what they mean. Text stays bytes, and times stay numbers.
import type { SchemaElement } from 'hyparquet'
import { parseFloat16 } from 'hyparquet/src/convert.js'
import { type ByteStrings, byteStringsOf, type Entries, entryAt } from '../../columns/column.js'
import { DAY, textOfDay, textOfMonth } from '../../columns/time/calendar.js'
import { storedTimesOf } from '../../columns/time/stored.js'
import { Form } from '../../columns/time/time.js'
import { isUtf8, validUtf8 } from '../../columns/utf8.js'
import { invalidFile } from '../errors.js'
import { hexOf } from '../fields/text.js'
import type { Route } from './routes.js'

/** What a leaf's annotations say that it holds. */
export type LeafType =
  | { readonly kind: 'integer'; readonly isUnsigned: boolean }
  | { readonly kind: 'decimal'; readonly scale: number }
  | { readonly kind: 'time'; readonly form: Form; readonly perSecond: number }
  | { readonly kind: 'boolean' | 'float' | 'double' | 'half' | 'text' | 'uuid' | 'binary' | 'other' }

const PER_SECOND: Readonly<Record<string, number>> = { MILLIS: 1e3, MICROS: 1e6, NANOS: 1e9 }
const PERIODS: Readonly<Record<string, (period: number) => string>> = {
  'period[D]': textOfDay,
  'period[M]': (month) => textOfMonth(12 * 1970 + month),
  'period[Q-DEC]': (quarter) => `${1970 + (quarter >> 2)}Q${(quarter & 3) + 1}`,
  'period[Y-DEC]': (year) => String(1970 + year),
  'period[A-DEC]': (year) => String(1970 + year),
}

export function typeOf({ type, converted_type, logical_type: logical, scale = 0 }: SchemaElement): LeafType {
  const old: string = converted_type ?? ''
  const name = logical?.type ?? old
  if (name === 'DECIMAL') return { kind: 'decimal', scale: logical?.type === 'DECIMAL' ? logical.scale : scale }
  if (name === 'DATE') return { kind: 'time', form: Form.Date, perSecond: 1 / DAY }
  if (name.startsWith('TIME')) {
    const isLogical = logical?.type === 'TIME' || logical?.type === 'TIMESTAMP'
    const perSecond = PER_SECOND[isLogical ? logical.unit : old.slice(-6)]
    if (!name.startsWith('TIMESTAMP')) return { kind: 'time', form: Form.TimeOfDay, perSecond }
    return { kind: 'time', form: isLogical && !logical.isAdjustedToUTC ? Form.NoZone : Form.Instant, perSecond }
  }
  // Spark writes these in UTC and Impala in local time, and the file does not say which.
  if (type === 'INT96') return { kind: 'time', form: Form.NoZone, perSecond: 1e6 }
  if (['STRING', 'UTF8', 'ENUM'].includes(name)) return { kind: 'text' }
  if (name === 'UUID' || name === 'FLOAT16') return { kind: name === 'UUID' ? 'uuid' : 'half' }
  if (type === 'INT32' || type === 'INT64') {
    return { kind: 'integer', isUnsigned: logical?.type === 'INTEGER' ? !logical.isSigned : old.startsWith('UINT') }
  }
  if (type === 'BOOLEAN') return { kind: 'boolean' }
  if (type === 'FLOAT' || type === 'DOUBLE') return { kind: type === 'FLOAT' ? 'float' : 'double' }
  return { kind: name === '' ? 'binary' : 'other' }
}

/** Values that hyparquet decoded, with no nulls, in the form of those that are read from a page's bytes. */
export function storedEntries(values: ArrayLike<unknown>, { type }: SchemaElement): Entries {
  if (type === 'BYTE_ARRAY' || type === 'FIXED_LEN_BYTE_ARRAY')
    return { type: 'binary', entries: joined(values as Uint8Array[]) }
  if (ArrayBuffer.isView(values) || type === 'BOOLEAN' || type === 'INT96') return { type: 'values', entries: values }
  if (type === 'INT64') return { type: 'values', entries: BigInt64Array.from(values as bigint[]) }
  const Cells = type === 'INT32' ? Int32Array : type === 'FLOAT' ? Float32Array : Float64Array
  return { type: 'values', entries: new Cells(values as number[]) }
}

function joined(strings: readonly Uint8Array[]): ByteStrings {
  const offsets = new Int32Array(strings.length + 1)
  for (let at = 0; at < strings.length; at++) offsets[at + 1] = offsets[at] + strings[at].length
  const bytes = new Uint8Array(offsets[strings.length])
  for (let at = 0; at < strings.length; at++) bytes.set(strings[at], offsets[at])
  return byteStringsOf(bytes, offsets)
}

/** Makes the function that gives stored entries their meaning. It throws for a type that has none as a key or a number. */
export function converterOf({ column, leaf, period }: Route, file: string): (stored: Entries) => Entries {
  const element = leaf as SchemaElement
  const type = typeOf(element)
  const each =
    <Value>(convert: (value: Value) => unknown) =>
    (stored: Entries): Entries => ({
      type: 'values',
      entries: Array.from({ length: stored.entries.length }, (_, entry) => convert(entryAt(stored, entry) as Value)),
    })
  if (period !== undefined && type.kind === 'integer') {
    if (period in PERIODS) return each((value) => PERIODS[period](Number(value)))
    throw invalidFile(
      `"${column}" of ${file} is a pandas ${period}, stored as its number. Save it with astype(str) or to_timestamp().`,
    )
  }
  switch (type.kind) {
    case 'text':
      return checkedText
    case 'uuid':
      return each((bytes: Uint8Array) => hexOf(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'))
    case 'half':
      return each(parseFloat16)
    case 'decimal':
      return (stored) => shortDecimals(stored, type.scale) ?? each(decimalReader(type.scale))(stored)
    case 'integer':
      return type.isUnsigned ? unsigned : (stored) => stored
    case 'time':
      return ({ entries }) => {
        const counts =
          element.type === 'INT96' ? BigInt64Array.from(entries as bigint[], microsecondsOf) : (entries as Int32Array)
        const width = element.type === 'INT32' ? 1 : 2
        return { type: 'time', entries: storedTimesOf(counts, counts.length, width, type.perSecond, type.form) }
      }
    case 'other':
      throw invalidFile(
        `"${column}" of ${file} has the type ${element.logical_type?.type ?? element.converted_type}, which cannot be read.`,
      )
    default:
      return (stored) => stored
  }
}

/** Ids that are not valid text would run together if their bytes were replaced, so those stay bytes. */
function checkedText(stored: Entries): Entries {
  const strings = stored.entries as ByteStrings
  if (areValid(strings)) return { type: 'text', entries: strings }
  const texts = Array.from({ length: strings.length }, (_, entry) => {
    const bytes = entryAt(stored, entry) as Uint8Array
    return validUtf8(bytes) ?? bytes
  })
  return { type: 'values', entries: texts }
}

/** In a page, ASCII stands between the strings if their lengths are all below 128, so one check of the whole will do. */
function areValid({ length, bytes, starts, ends }: ByteStrings): boolean {
  if (length === 0) return true
  let longest = 0
  for (let entry = 0; entry < length; entry++) longest |= ends[entry] - starts[entry]
  if (longest < 0x80 && (longest === 0 || starts[0] > 0)) return isUtf8(bytes.subarray(starts[0], ends[length - 1]))
  for (let entry = 0; entry < length; entry++) {
    let seen = 0
    for (let at = starts[entry]; at < ends[entry]; at++) seen |= bytes[at]
    if (seen >= 0x80 && validUtf8(bytes.subarray(starts[entry], ends[entry])) === undefined) return false
  }
  return true
}

function unsigned({ entries }: Entries): Entries {
  const { buffer, byteOffset, length } = entries as Int32Array
  return {
    type: 'values',
    entries: new (entries instanceof Int32Array ? Uint32Array : BigUint64Array)(
      buffer as ArrayBuffer,
      byteOffset,
      length,
    ),
  }
}

/** An INT96 has a Julian day above the nanoseconds since its midnight. As microseconds, every year to 9999 fits 64 bits. */
function microsecondsOf(stored: bigint): bigint {
  return ((stored >> 64n) - 2_440_588n) * 86_400_000_000n + BigInt.asUintN(64, stored) / 1000n
}

/** Decimals that are stored as integers, if all are safe ones. Both numbers are then exact, so the division rounds once. */
function shortDecimals({ entries }: Entries, scale: number): Entries | undefined {
  if (!ArrayBuffer.isView(entries) || scale > 22) return undefined
  const { buffer, byteOffset, length } = entries as Int32Array
  const width = entries instanceof Int32Array ? 1 : 2
  const [words, numbers, divisor] = [
    new Int32Array(buffer, byteOffset, width * length),
    new Float64Array(length),
    Number(`1e${scale}`),
  ]
  for (let at = 0; at < length; at++) {
    const digits = width === 1 ? words[at] : words[2 * at + 1] * 2 ** 32 + (words[2 * at] >>> 0)
    if (Math.abs(digits) > Number.MAX_SAFE_INTEGER) return undefined
    numbers[at] = digits / divisor
  }
  return { type: 'values', entries: numbers }
}

/** A whole decimal may be a long id, so it keeps every digit. Any other becomes the nearest double. */
function decimalReader(scale: number): (stored: number | bigint | Uint8Array) => number | bigint {
  const power = 10n ** BigInt(scale)
  const divisor = Number(power)
  const withByte = (sum: bigint, byte: number): bigint => (sum << 8n) | BigInt(byte)
  return (stored) => {
    const digits = stored instanceof Uint8Array ? BigInt.asIntN(8 * stored.length, stored.reduce(withByte, 0n)) : stored
    if (scale <= 22 && Number.isSafeInteger(Number(digits))) return Number(digits) / divisor
    return BigInt(digits) % power === 0n ? BigInt(digits) / power : Number(`${digits}e-${scale}`)
  }
}
