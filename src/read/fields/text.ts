// A field as text.

import type { ByteStrings } from '../../columns/column.js'
import { isDecodedWhole, isMissing, keyText } from '../../columns/key-text.js'
import { decodeUtf8 } from '../../columns/utf8.js'
import { composed } from '../names.js'

const HEX = /* @__PURE__ */ Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'))

export function hexOf(bytes: Uint8Array): string {
  let hex = ''
  for (const byte of bytes) hex += HEX[byte]
  return hex
}

/** Old Parquet files store text as plain bytes. Bytes that trimming or normalising would change are not taken for text. */
function bytesText(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes)
  return isDecodedWhole(bytes, text) && !/\p{Cc}/u.test(text) && composed(text.trim()) === text ? text : hexOf(bytes)
}

/** A field as trimmed text, which is empty if there is no value, and undefined if it is a list or an object. */
export function textOf(field: unknown): string | undefined {
  if (typeof field === 'string') return field.trim()
  if (field === undefined || field === null || Number.isNaN(field)) return ''
  if (typeof field !== 'object') return String(field)
  if (field instanceof Date) return isMissing(field) ? '' : keyText(field)
  return field instanceof Uint8Array ? bytesText(field) : undefined
}

export interface TrimmedTexts extends ByteStrings {
  readonly hasEmpty: boolean
}

/** Valid UTF-8 without the white space that `trim` would remove. The bytes are shared. */
export function trimmed(texts: ByteStrings): TrimmedTexts {
  const { length, bytes } = texts
  let { starts, ends } = texts
  let hasEmpty = false
  for (let entry = 0; entry < length; entry++) {
    let start = starts[entry]
    let end = ends[entry]
    if (start < end && (bytes[start] - 0x21) >>> 0 < 0x5f && (bytes[end - 1] - 0x21) >>> 0 < 0x5f) continue
    while (start < end && isSpaceAt(bytes, start)) start += sizeAt(bytes, start)
    while (start < end && isSpaceAt(bytes, lastStart(bytes, end))) end = lastStart(bytes, end)
    hasEmpty ||= start === end
    if (start === starts[entry] && end === ends[entry]) continue
    if (starts === texts.starts) [starts, ends] = [starts.slice(), ends.slice()]
    starts[entry] = start
    ends[entry] = end
  }
  return { length, bytes, starts, ends, hasEmpty }
}

/** The bytes in a character of white space. */
function sizeAt(bytes: Uint8Array, at: number): number {
  return bytes[at] < 0x80 ? 1 : bytes[at] < 0xe0 ? 2 : 3
}

/** Where the character that ends at `end` starts. */
function lastStart(bytes: Uint8Array, end: number): number {
  let at = end - 1
  while ((bytes[at] & 0xc0) === 0x80) at--
  return at
}

function isSpaceAt(bytes: Uint8Array, at: number): boolean {
  const lead = bytes[at]
  if (lead < 0x80) return lead === 0x20 || (lead >= 9 && lead <= 13)
  if (lead === 0xc2) return bytes[at + 1] === 0xa0
  if (lead !== 0xef && (lead < 0xe1 || lead > 0xe3)) return false
  return /\s/.test(String.fromCharCode(((lead & 0x0f) << 12) | ((bytes[at + 1] & 0x3f) << 6) | (bytes[at + 2] & 0x3f)))
}

/** Decoding this much at once takes about as long as decoding each of its entries would. */
const MOST_DECODED_AT_ONCE = 2 ** 22

/** Makes the function that gives an entry's text. Where the bytes are all ASCII, that is a slice of one string. */
export function textReaderOf({ bytes, starts, ends }: ByteStrings): (entry: number) => string {
  let whole: string | undefined
  let calls = 0
  return (entry) => {
    // A few odd entries do not repay it.
    if (++calls === 64 && bytes.length <= MOST_DECODED_AT_ONCE) {
      const text = decodeUtf8(bytes)
      if (text.length === bytes.length) whole = text
    }
    return whole?.slice(starts[entry], ends[entry]) ?? decodeUtf8(bytes.subarray(starts[entry], ends[entry]))
  }
}
