import { describeType } from '../../base/describe.js'
import type { HistogramKey } from '../options.js'

export function isDate(value: unknown): value is Date {
  return typeof value === 'object' && Object.prototype.toString.call(value) === '[object Date]'
}

/** Whether a key, unit or value counts as missing. */
export function isMissing(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isFinite(value)
  return value === null || value === undefined || (isDate(value) && Number.isNaN(value.getTime()))
}

/** Whether something that is not missing can serve as a key or a unit. */
export function isKey(value: unknown): value is HistogramKey {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER
  return typeof value === 'string' || typeof value === 'bigint' || typeof value === 'boolean' || isDate(value)
}

/** Finishes a sentence about something that `isKey` refused, without quoting it. */
export function whyNoKey(value: unknown): string {
  return typeof value === 'number'
    ? 'is an integer too large for a number to hold exactly. Pass it as a string or a bigint.'
    : `is ${describeType(value)}, but it must be a string, a number, a bigint, a boolean or a Date.`
}

/** The text by which keys and units are compared. */
export function keyText(key: HistogramKey): string {
  if (typeof key === 'string') return key.normalize('NFC')
  if (typeof key !== 'object') return String(key)
  const text = key.toISOString()
  return text.endsWith('T00:00:00.000Z') ? text.slice(0, text.indexOf('T')) : text
}

/** The safe integer whose text this is, or NaN. So `'-12'` is one, and `'012'`, `'-0'` and `'1e3'` are not. */
export function integerOfText(text: string): number {
  const start = text.charCodeAt(0) === 0x2d ? 1 : 0
  const digits = text.length - start
  if (digits < 1 || digits > 16 || (text.charCodeAt(start) === 0x30 && text.length > 1)) return Number.NaN
  let integer = 0
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 0x30
    if (digit < 0 || digit > 9) return Number.NaN
    integer = 10 * integer + digit
  }
  if (integer > Number.MAX_SAFE_INTEGER) return Number.NaN
  return start === 1 ? -integer : integer
}

/** The safe integer that a string, a bigint or a number stands for. For any other, and any other type, it is NaN. */
export function safeIntegerOf(key: unknown): number {
  const integer = typeof key === 'string' ? integerOfText(key) : typeof key === 'bigint' ? Number(key) : key
  return Number.isSafeInteger(integer) ? (integer as number) : Number.NaN
}
