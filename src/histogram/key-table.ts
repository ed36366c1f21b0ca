import { LaplaceError } from '../base/errors.js'
import { withRoom } from './growth.js'
import { integerOfText, isKey, isMissing, keyText } from './keys.js'

/** In place of an id: the key is missing, or is not in the table. */
export const ABSENT = -1
/** In place of an id: this is not a key at all. */
export const NOT_A_KEY = -2

/** Marks an entry as text. The upper word of a safe integer is never this large. */
const TEXT = 2 ** 30
/** Comes before the two bytes of a code unit that does not fit in one. */
const ESCAPE = 0xff
/** No code unit below this one is changed by NFC, or combines with the one before it. */
const FIRST_COMBINING = 0x300
const MOST_TEXT_BYTES = 2 ** 31 - 1

/**
 * Numbers distinct keys, or distinct pairs of integers, from 0 in the order first seen.
 *
 * A `Map` stops at 2²⁴ entries, and a string cut from a file would keep that whole file alive in it. This table lives
 * in typed arrays and copies its text. A hash only finds candidates: keys are told apart by value.
 */
export class KeyTable {
  size = 0
  readonly #limit: number
  readonly #refusal: string
  /** Ids never depend on it. It varies so that no file can be prepared to make every key collide. */
  readonly #seed: number = (Date.now() ^ (performance.now() * 1e6)) | 0
  /** Open addressing with linear probing, at most half full. A slot holds an id plus 1. */
  #slots: Int32Array = new Int32Array(16)
  /** Two words an id: the halves of an integer or a pair, or a text's hash and `TEXT`. */
  #words: Int32Array = new Int32Array(16)
  /** A short cut for small integers, which need no hash. It holds ids plus 1. */
  #direct: Int32Array = new Int32Array(0)
  #bytes: Uint8Array = new Uint8Array(64)
  #bytesUsed = 0
  /** Two words an id: where its text starts and ends in `#bytes`. */
  #spans: Int32Array = new Int32Array(0)

  /** `refusal` is the message for an entry past `limit`. */
  constructor(limit: number, refusal: string) {
    this.#limit = limit
    this.#refusal = refusal
  }

  /** The id of a key, `ABSENT` or `NOT_A_KEY`. A new key is given the next id if `mayAdd`. */
  idOf(key: unknown, mayAdd: boolean): number {
    if (typeof key === 'number' && Number.isSafeInteger(key)) return this.idOfInteger(key, mayAdd)
    if (typeof key === 'string') return this.#idOfString(key, mayAdd)
    if (typeof key === 'bigint' && Number.isSafeInteger(Number(key))) return this.idOfInteger(Number(key), mayAdd)
    if (isMissing(key)) return ABSENT
    return isKey(key) ? this.#idOfString(keyText(key), mayAdd) : NOT_A_KEY
  }

  idOfInteger(key: number, mayAdd: boolean): number {
    if (key >= 0 && key < this.#direct.length) {
      const known = this.#direct[key | 0]
      if (known !== 0) return known - 1
    }
    const id = this.idOfPair(key | 0, Math.floor(key / 2 ** 32) | 0, mayAdd)
    if (id >= 0 && key >= 0 && key < Math.min(16 * this.size + 4096, 2 * this.#limit)) {
      this.#direct = withRoom(this.#direct, key + 1)
      this.#direct[key | 0] = id + 1
    }
    return id
  }

  /** The id of two 32-bit integers. A table holds either pairs or keys, never both. */
  idOfPair(first: number, second: number, mayAdd: boolean): number {
    const slots = this.#slots
    const words = this.#words
    const mask = slots.length - 1
    for (let slot = this.#hash(first, second) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1
      if (words[2 * id] === first && words[2 * id + 1] === second) return id
    }
    return mayAdd ? this.#add(first, second) : ABSENT
  }

  firstOf(id: number): number {
    return this.#words[2 * id]
  }

  secondOf(id: number): number {
    return this.#words[2 * id + 1]
  }

  /** The text of a key, as `keyText` gives it. */
  textOf(id: number): string {
    if (this.secondOf(id) !== TEXT) return String(this.secondOf(id) * 2 ** 32 + (this.firstOf(id) >>> 0))
    const bytes = this.#bytes
    const end = this.#spans[2 * id + 1]
    let text = ''
    for (let at = this.#spans[2 * id]; at < end; ) {
      const codes: number[] = []
      while (at < end && codes.length < 4096) {
        const byte = bytes[at++]
        codes.push(byte === ESCAPE ? (bytes[at++] << 8) | bytes[at++] : byte)
      }
      text += String.fromCharCode(...codes)
    }
    return text
  }

  /** Forgets every id from `size` on. Newest first, so no probe for an older entry ever crossed an emptied slot. */
  truncate(size: number): void {
    if (size < this.size) this.#direct.fill(0)
    while (this.size > size) {
      const id = --this.size
      this.#slots[this.#slotHolding(id, id + 1)] = 0
      if (this.secondOf(id) === TEXT) this.#bytesUsed = this.#spans[2 * id]
    }
  }

  #idOfString(key: string, mayAdd: boolean): number {
    const integer = integerOfText(key)
    return Number.isNaN(integer) ? this.#idOfText(key, mayAdd, false) : this.idOfInteger(integer, mayAdd)
  }

  /** Writes the text after the bytes in use, where it stays if it is added. */
  #idOfText(text: string, mayAdd: boolean, isNormal: boolean): number {
    const start = this.#bytesUsed
    if (start + 3 * text.length > this.#bytes.length) this.#makeRoomForText(start + 3 * text.length)
    const bytes = this.#bytes
    let end = start
    let hash = this.#seed
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code >= ESCAPE) {
        if (code >= FIRST_COMBINING && !isNormal) return this.#idOfText(text.normalize('NFC'), mayAdd, true)
        bytes[end++] = ESCAPE
        bytes[end++] = code >> 8
      }
      bytes[end++] = code
      hash = Math.imul(hash ^ code, 0x9e3779b1)
      hash ^= hash >>> 15
    }

    const slots = this.#slots
    const words = this.#words
    const mask = slots.length - 1
    for (let slot = this.#hash(hash, TEXT) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1
      if (words[2 * id] === hash && words[2 * id + 1] === TEXT && this.#hasText(id, start, end)) return id
    }
    if (!mayAdd) return ABSENT
    this.#spans = withRoom(this.#spans, 2 * this.size + 2)
    const id = this.#add(hash, TEXT)
    this.#spans[2 * id] = start
    this.#spans[2 * id + 1] = this.#bytesUsed = end
    return id
  }

  #hasText(id: number, start: number, end: number): boolean {
    const bytes = this.#bytes
    let other = this.#spans[2 * id]
    if (this.#spans[2 * id + 1] - other !== end - start) return false
    for (let at = start; at < end; at++) if (bytes[at] !== bytes[other++]) return false
    return true
  }

  #makeRoomForText(length: number): void {
    if (length > MOST_TEXT_BYTES) {
      const message = 'The distinct keys or units of one column hold over 2 GB of text. Give them shorter ids.'
      throw new LaplaceError('LIMIT_EXCEEDED', message)
    }
    this.#bytes = withRoom(this.#bytes, length)
  }

  #add(first: number, second: number): number {
    const id = this.size
    if (id === this.#limit) throw new LaplaceError('LIMIT_EXCEEDED', this.#refusal)
    if (2 * id === this.#slots.length) {
      const slots = withRoom(new Int32Array(0), 4 * id)
      this.#words = withRoom(this.#words, 4 * id)
      this.#slots = slots
      for (let older = 0; older < id; older++) slots[this.#slotHolding(older, 0)] = older + 1
    }
    this.#words[2 * id] = first
    this.#words[2 * id + 1] = second
    this.#slots[this.#slotHolding(id, 0)] = id + 1
    return this.size++
  }

  /** The first slot on the probe path of `id` that holds `content`. */
  #slotHolding(id: number, content: number): number {
    const slots = this.#slots
    const mask = slots.length - 1
    let slot = this.#hash(this.firstOf(id), this.secondOf(id)) & mask
    while (slots[slot] !== content) slot = (slot + 1) & mask
    return slot
  }

  #hash(first: number, second: number): number {
    let hash = Math.imul(first ^ this.#seed, 0x9e3779b1)
    hash = Math.imul(hash ^ (hash >>> 16) ^ second, 0x85ebca6b)
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
    return hash ^ (hash >>> 16)
  }
}
