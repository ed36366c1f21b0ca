// A key as 32-bit words, so that it can be hashed, compared and stored with no string. Two keys have the same words
// exactly if they have the same `keyText`. The first word is a tag:
//
//   a safe integer, or its text    upper half      lower half
//   any other text                 TEXT + bytes    hash          the bytes, padded with zeros
//
// A UTF-16 code unit below 0xFF takes one byte, and any other takes `ESCAPE` and two more. An integer of up to 64 bits
// takes three words in place of its digits: `WIDE` or `WIDE_NEGATIVE`, and the two halves of its magnitude.
import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import { isBytes, isDataKey, isInert, isMissing, isUnescaped, keyText, normalized } from '../key-text.js'

/** The least tag of a text. The upper half of a safe integer is far smaller. */
export const TEXT: number = 2 ** 30
/** The tag of a missing key, or of a row that was not read. */
export const NO_KEY: number = -(2 ** 29)
/** The tag of a value that cannot be a key. */
export const BAD_KEY: number = NO_KEY - 1

const ESCAPE = 0xff
/** No text starts as these do, since it would escape a code unit below 0xFF. */
const WIDE = 0x0000ff
const WIDE_NEGATIVE = 0x0100ff
/** No code unit below this one is changed by NFC, or combines with the one before it. */
const FIRST_COMBINING = 0x300
const MOST_TEXT_LENGTH = 2 ** 28
const MINUS = 0x2d
const ZERO = 0x30

/** The UTF-16 code units of the text that is being escaped. */
const CODES = /* @__PURE__ */ new Uint16Array(1024)

/** For each byte, the ASCII of its spelling among escaped ones, as one word. */
const SPELLINGS = /* @__PURE__ */ Int32Array.from({ length: 256 }, (_, byte) => {
  const digits = byte.toString(16).toUpperCase().padStart(2, '0')
  return isUnescaped(byte) ? byte : 0x785c | (digits.charCodeAt(0) << 16) | (digits.charCodeAt(1) << 24)
})

/** Whether a byte that continues a character follows ASCII, or a byte that starts one is not continued. */
function isPlainlyNotUtf8(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start, before = 0; at < end; before = bytes[at++]) {
    if ((bytes[at] & 0xc0) === 0x80 ? before < 0x80 : before >= 0xc0) return true
  }
  return false
}

function codesOf(text: string): Uint16Array {
  const codes = text.length <= CODES.length ? CODES : new Uint16Array(text.length)
  for (let at = 0; at < text.length; at++) codes[at] = text.charCodeAt(at)
  return codes
}

/** Whether a tag is the upper half of a safe integer. */
export function isInteger(tag: number): boolean {
  return (tag + 2 ** 22) >>> 23 === 0
}

/** How many words a key takes. 2³⁰ is `TEXT`, which as a name would be loaded and checked for every row. */
export function sizeOf(tag: number): number {
  return tag < 2 ** 30 ? 2 : (tag - 2 ** 30 + 11) >> 2
}

/** Mixes the first two words of a key. It picks a place to look, and never decides that two keys are one. */
export function hashOf(tag: number, word: number, seed: number): number {
  let hash = Math.imul(word ^ seed, 0x9e3779b1)
  hash = Math.imul(hash ^ (hash >>> 16) ^ tag, 0x85ebca6b)
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
  return hash ^ (hash >>> 16)
}

/** Takes one more word into the hash of a text. */
function mixed(hash: number, word: number): number {
  // Two rounds, since a difference in the top bit passes through one product whatever the seed.
  const once = Math.imul(hash ^ word, 0x9e3779b1)
  const twice = Math.imul(once ^ (once >>> 15), 0x85ebca6b)
  return twice ^ (twice >>> 13)
}

/** The `keyText` of a text whose bytes start at word `at`. */
export function unpackText(tag: number, words: Int32Array, at: number): string {
  if (tag > TEXT && (words[at] === WIDE || words[at] === WIDE_NEGATIVE)) {
    const magnitude = (BigInt(words[at + 1] >>> 0) << 32n) | BigInt(words[at + 2] >>> 0)
    return String(words[at] === WIDE ? magnitude : -magnitude)
  }
  const byteAt = (index: number): number => (words[at + (index >> 2)] >> (8 * (index & 3))) & 0xff
  let text = ''
  for (let next = 0; next < tag - TEXT; ) {
    const codes: number[] = []
    while (next < tag - TEXT && codes.length < 4096) {
      const byte = byteAt(next++)
      codes.push(byte === ESCAPE ? (byteAt(next++) << 8) | byteAt(next++) : byte)
    }
    text += String.fromCharCode(...codes)
  }
  return text
}

/** Packed keys, end to end. */
export class PackedKeys {
  words: Int32Array = new Int32Array(16)
  used = 0
  /** Whether some have `NO_KEY` or `BAD_KEY`. */
  hasGaps = false
  /** Keys can be compared only with those packed under the same seed. */
  readonly seed: number

  constructor(seed: number) {
    this.seed = seed
  }

  /** Makes room for `size` more words, and returns all the words. */
  reserve(size: number): Int32Array {
    if (this.used + size > this.words.length) this.words = withRoom(this.words, this.used + size)
    return this.words
  }

  addValue(value: unknown): void {
    if (typeof value === 'string') this.#addString(value, false)
    else if (Number.isSafeInteger(value)) this.#addWords(Math.floor((value as number) / 2 ** 32), value as number)
    else if (typeof value === 'bigint' && BigInt.asIntN(64, value) === value) this.#addBigInt(value)
    else if (isBytes(value)) this.addBinary(value, 0, value.length)
    else if (isMissing(value)) this.addGap(NO_KEY)
    else if (isDataKey(value)) this.#addString(keyText(value), true)
    else this.addGap(BAD_KEY)
  }

  clear(): this {
    this.used = 0
    this.hasGaps = false
    return this
  }

  /** Adds `NO_KEY` or `BAD_KEY`. */
  addGap(tag: number): void {
    this.hasGaps = true
    this.#addWords(tag, 0)
  }

  #addWords(tag: number, word: number): void {
    const words = this.reserve(2)
    words[this.used] = tag
    words[this.used + 1] = word
    this.used += 2
  }

  /** Adds a 64-bit integer, given as its two halves. */
  addInt64(upper: number, lower: number, isSigned: boolean): void {
    const sign = isSigned ? upper >> 31 : 0
    // Negating flips every bit and adds 1, with no branch on a sign that may be random.
    this.#addInteger(sign, ((upper ^ sign) - (lower === 0 ? sign : 0)) | 0, ((lower ^ sign) - sign) | 0)
  }

  /**
   * Adds bytes that are ASCII with no backslash, which are their own `keyText` as text and as binary alike. Returns
   * false, having added nothing, for any others. It reads up to three bytes past `end`, which must be in `view`.
   */
  addPlainBytes(view: DataView, start: number, end: number): boolean {
    const length = end - start
    const words = this.reserve(3 + (length >> 2))
    let at = this.used + 2
    let flags = 0
    let hash = this.seed
    for (let from = start; from < end; from += 4) {
      const past = from + 4 - end
      const word = view.getInt32(from, true) & (-1 >>> ((past & ~(past >> 31)) << 3))
      // An ASCII byte is 0 after the exclusive or only if it is a backslash, and then taking 1 sets its top bit.
      flags |= word | ((word ^ 0x5c5c5c5c) - 0x01010101)
      words[at++] = word
      hash = mixed(hash, word)
    }
    if ((flags & 0x80808080) !== 0) return false
    this.#endText(words, length, hash)
    return true
  }

  /**
   * Adds UTF-8 that `addPlainBytes` declined, if every character `isInert`, so that it is in NFC as it stands. Returns
   * false, having added nothing, for any other bytes.
   */
  addInertText(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start > CODES.length) return false
    let count = 0
    for (let at = start; at < end; ) {
      let code = bytes[at++]
      if (code >= 0x80) {
        const following = code >= 0xe0 ? 2 : 1
        if (code < 0xc2 || code >= 0xf0 || at + following > end) return false
        code &= 0x3f >> following
        for (const stop = at + following; at < stop; at++) {
          if ((bytes[at] & 0xc0) !== 0x80) return false
          code = (code << 6) | (bytes[at] & 0x3f)
        }
        if ((following === 2 && code < 0x800) || !isInert(code)) return false
      }
      CODES[count++] = code
    }
    this.#addEscaped(CODES, count)
    return true
  }

  /** Adds a string of bytes. Those that are plainly not UTF-8, as nearly all binary UUIDs are, need no string. */
  addBinary(bytes: Uint8Array, start: number, end: number): void {
    if (end - start > MOST_TEXT_LENGTH / 4 || !isPlainlyNotUtf8(bytes, start, end)) {
      this.#addString(keyText(bytes.subarray(start, end)), true)
      return
    }
    const words = this.reserve(3 + end - start)
    let length = 0
    words[this.used + 2] = 0
    for (let from = start; from < end; from++) {
      const spelling = SPELLINGS[bytes[from]]
      const at = this.used + 2 + (length >> 2)
      const shift = 8 * (length & 3)
      words[at] |= spelling << shift
      words[at + 1] = (spelling >>> 1) >>> (31 - shift)
      // Only an escape, which takes four bytes, has bit 30 or 29 set.
      length += 1 + 3 * (((spelling >> 30) | (spelling >> 29)) & 1)
    }
    this.#seal(length)
  }

  #addBigInt(value: bigint): void {
    this.addInt64(Number(BigInt.asIntN(32, value >> 32n)), Number(BigInt.asIntN(32, value)), true)
  }

  /** `sign` is −1 or 0, and the halves are those of the magnitude. */
  #addInteger(sign: number, upper: number, lower: number): void {
    if (upper >>> 21 === 0) {
      this.#addWords((upper ^ sign) - (lower === 0 ? sign : 0), (lower ^ sign) - sign)
      return
    }
    const words = this.reserve(5)
    words[this.used + 2] = WIDE | (WIDE_NEGATIVE & sign)
    words[this.used + 3] = upper
    words[this.used + 4] = lower
    this.#seal(12)
  }

  #addString(text: string, isNormal: boolean): void {
    const { length } = text
    if (length > MOST_TEXT_LENGTH) {
      throw new LaplaceError(
        'LIMIT_EXCEEDED',
        `A key or unit has over ${MOST_TEXT_LENGTH} characters. Use a shorter id.`,
      )
    }
    const words = this.reserve(3 + (length >> 2))
    let at = this.used + 2
    let seen = 0
    let next = 0
    let hash = this.seed
    for (; next + 4 <= length; next += 4) {
      const a = text.charCodeAt(next)
      const b = text.charCodeAt(next + 1)
      const c = text.charCodeAt(next + 2)
      const d = text.charCodeAt(next + 3)
      seen |= a | b | c | d
      const word = a | (b << 8) | (c << 16) | (d << 24)
      words[at++] = word
      hash = mixed(hash, word)
    }
    const a = next < length ? text.charCodeAt(next) : 0
    const b = next + 1 < length ? text.charCodeAt(next + 1) : 0
    const c = next + 2 < length ? text.charCodeAt(next + 2) : 0
    const tail = a | (b << 8) | (c << 16)
    seen |= a | b | c
    words[at] = tail
    if (seen < 0x80) this.#endText(words, length, (length & 3) === 0 ? hash : mixed(hash, tail))
    else if (isNormal || seen < FIRST_COMBINING) this.#addEscaped(codesOf(text), length)
    else this.#addString(normalized(text), true)
  }

  #addEscaped(codes: Uint16Array, count: number): void {
    const words = this.reserve(3 + ((3 * count) >> 2))
    let at = this.used + 2
    let length = 0
    let word = 0
    for (let next = 0; next < count; next++) {
      const code = codes[next]
      let bytes = code < ESCAPE ? code : ESCAPE | (code & 0xff00) | ((code & 0xff) << 16)
      for (let left = code < ESCAPE ? 1 : 3; left > 0; left--, bytes >>= 8) {
        word |= (bytes & 0xff) << (8 * (length++ & 3))
        if ((length & 3) !== 0) continue
        words[at++] = word
        word = 0
      }
    }
    words[at] = word
    this.#seal(length)
  }

  /** Ends an ASCII text whose bytes are in place, unless it spells an integer, which is added in its stead. */
  #endText(words: Int32Array, length: number, hash: number): void {
    const { used } = this
    const first = words[(used + 2) | 0] & 0xff
    const mayBeInteger = first <= ZERO + 9 && first >= MINUS && length > 0 && length <= 21
    if (mayBeInteger && this.#addSpeltInteger(length, first === MINUS ? -1 : 0)) return
    words[used] = TEXT + length
    words[(used + 1) | 0] = hash
    this.used = (used + sizeOf(TEXT + length)) | 0
  }

  /** Only the text that `String` gives counts, so `'012'` and `'-0'` stay text. */
  #addSpeltInteger(length: number, sign: number): boolean {
    const { words, used } = this
    if (length + sign === 0) return false
    // The magnitude is billions · 10⁹ + rest, and each part is exact in a double.
    let billions = 0
    let rest = 0
    for (let at = 0 - sign; at < length; at++) {
      const digit = ((words[used + 2 + (at >> 2)] >> (8 * (at & 3))) & 0xff) - ZERO
      if (digit < 0 || digit > 9 || (digit === 0 && at + sign === 0 && length > 1)) return false
      if (at < length - 9) billions = 10 * billions + digit
      else rest = 10 * rest + digit
    }
    const lower = (Math.imul(billions, 1e9) + rest) | 0
    // The true quotient is whole, and doubles below 2⁷⁰ err by far less than the 2³¹ that would change its rounding.
    const upper = Math.round((billions * 1e9 + rest - (lower >>> 0)) / 2 ** 32)
    if (upper >= 2 ** 32) return false
    this.#addInteger(sign, upper | 0, lower)
    return true
  }

  /** Ends a text of `length` bytes that are in place, and have yet to be hashed. */
  #seal(length: number): void {
    const { words, used } = this
    let hash = this.seed
    for (let at = 2; at < sizeOf(TEXT + length); at++) hash = mixed(hash, words[used + at])
    words[used] = TEXT + length
    words[used + 1] = hash
    this.used = used + sizeOf(TEXT + length)
  }
}
