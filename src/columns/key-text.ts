// The text by which keys and units are compared.
import { typedArrayName } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { decodeUtf8 } from './utf8.js'

/** The longest run of combining marks that is normalised. The time to do so is quadratic in a run's length. */
export const MOST_MARKS = 256
/** What counts as a mark, for JavaScript, RE2 and Java alike. The two Kirat Rai vowel signs combine, but are letters. */
export const MARK = '[\\p{M}\u{16D67}\u{16D68}]'

/** It is tried only from the start of a run, so the search takes linear time. */
const TOO_MANY_MARKS = /* @__PURE__ */ new RegExp(`(?<!${MARK})${MARK}{${MOST_MARKS + 1}}`, 'u')

/** A key or a unit. They are compared as NFC text, so `1`, `1n` and `'1'` are one key. */
export type HistogramKey = string | number | bigint | boolean | Date

/** A key or a unit in the data. Bytes cannot be listed as public keys, but they match the text that they spell. */
export type DataKey = HistogramKey | Uint8Array

export function isDate(value: unknown): value is Date {
  return typeof value === 'object' && Object.prototype.toString.call(value) === '[object Date]'
}

/** Whether a key, unit or value counts as missing. */
export function isMissing(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isFinite(value)
  return value === null || value === undefined || (isDate(value) && Number.isNaN(value.getTime()))
}

/** Whether something that is not missing can be listed as a public key. */
export function isKey(value: unknown): value is HistogramKey {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER
  return typeof value === 'string' || typeof value === 'bigint' || typeof value === 'boolean' || isDate(value)
}

/** Whether something that is not missing can serve as a key or a unit in the data. */
export function isDataKey(value: unknown): value is DataKey {
  return isKey(value) || isBytes(value)
}

export function isBytes(value: unknown): value is Uint8Array {
  return typedArrayName(value) === 'Uint8Array'
}

/** Finishes a sentence about something that `isKey` refused, without quoting it. */
export function whyNoKey(value: unknown): string {
  return typeof value === 'number'
    ? 'is an integer too large for a number to hold exactly. Pass it as a string or a bigint.'
    : `is ${describeType(value)}, but it must be a string, a number, a bigint, a boolean or a Date.`
}

/**
 * The NFC form of a text. It refuses a run of more than `MOST_MARKS` combining marks. NFC can lengthen a run, so it
 * checks the result too: a text that was accepted once must be accepted again.
 */
export function normalized(text: string): string {
  return withFewMarks(withFewMarks(text).normalize('NFC'))
}

/** For each UTF-16 code unit: 0 until it has been asked about, and then 1 if it is inert and 2 if not. */
let inertness: Uint8Array | undefined

/**
 * Whether NFC leaves a code unit alone, whatever stands before it. Only marks, the vowels and finals of Hangul and
 * characters that take two code units are ever joined to the one before or reordered.
 */
export function isInert(code: number): boolean {
  inertness ??= new Uint8Array(2 ** 16)
  if (inertness[code] === 0) {
    const character = String.fromCharCode(code)
    const mayJoin = /[\p{M}\p{Surrogate}\u1160-\u11ff]/u.test(character)
    inertness[code] = mayJoin || character.normalize('NFC') !== character ? 2 : 1
  }
  return inertness[code] === 1
}

function withFewMarks(text: string): string {
  if (text.length <= MOST_MARKS || !TOO_MANY_MARKS.test(text)) return text
  const message = `A text has more than ${MOST_MARKS} combining marks in a row. Remove them, or leave its row out.`
  throw new LaplaceError('LIMIT_EXCEEDED', message)
}

/** Two keys or units are the same if their texts are. */
export function keyText(key: DataKey): string {
  if (typeof key === 'string') return normalized(key)
  if (typeof key !== 'object') return String(key)
  if (isBytes(key)) return textOfBytes(key)
  const text = key.toISOString()
  return text.endsWith('T00:00:00.000Z') ? text.slice(0, text.indexOf('T')) : text
}

/**
 * Bytes that spell NFC text in UTF-8, with no backslash, are that text. Others are escaped as DuckDB casts a BLOB to
 * VARCHAR. Only those have a backslash, and both forms can be undone, so no two strings of bytes share a text.
 */
function textOfBytes(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes)
  if (!text.includes('\\') && isDecodedWhole(bytes, text) && normalized(text) === text) return text
  let escaped = ''
  for (const byte of bytes) {
    escaped += isUnescaped(byte) ? String.fromCharCode(byte) : `\\x${byte.toString(16).toUpperCase().padStart(2, '0')}`
  }
  return escaped
}

/** Whether a byte stands for itself among escaped ones. */
export function isUnescaped(byte: number): boolean {
  return byte >= 0x20 && byte < 0x7f && byte !== 0x5c && byte !== 0x22 && byte !== 0x27
}

/** A decoder that throws on bad bytes would cost microseconds for each binary id. */
export function isDecodedWhole(bytes: Uint8Array, text: string): boolean {
  if (!text.includes('\ufffd')) return true
  const encoded = new TextEncoder().encode(text)
  return encoded.length === bytes.length && encoded.every((byte, at) => byte === bytes[at])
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

/** The same for UTF-8. */
export function integerOfBytes(bytes: Uint8Array, start: number, end: number): number {
  const first = bytes[start] === 0x2d ? start + 1 : start
  if (first >= end || end - first > 16 || (bytes[first] === 0x30 && end - start > 1)) return Number.NaN
  let integer = 0
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - 0x30
    if (digit < 0 || digit > 9) return Number.NaN
    integer = 10 * integer + digit
  }
  if (integer > Number.MAX_SAFE_INTEGER) return Number.NaN
  return first > start ? -integer : integer
}
