import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import { normalized } from './key-text.js'

/** Comes before the two bytes of a code unit that does not fit in one. */
const ESCAPE = 0xff
/** No code unit below this one is changed by NFC, or combines with the one before it. */
const FIRST_COMBINING = 0x300
/** Every start is below this, and every byte's index is a 32-bit integer. */
const MOST_WORDS = 2 ** 29 - 1

/**
 * NFC texts, end to end in one typed array, each known by the word at which it starts. That word is its length in
 * bytes. The bytes follow, padded with zeros, so that texts are hashed and compared four bytes at a time.
 */
export class Texts {
  /** The words in use. Lowering it to a text's start forgets that text and all later ones. */
  used = 0
  #words: Int32Array
  #bytes: Uint8Array

  /** Texts go into `room` until it is full, and then move to a larger array. */
  constructor(room: Int32Array = new Int32Array(16)) {
    this.#words = room
    this.#bytes = new Uint8Array(room.buffer, room.byteOffset, room.byteLength)
  }

  /** Whether a text surely fits without a move, unless NFC lengthens it. */
  hasRoomFor(text: string): boolean {
    return this.used + mostWordsOf(text) <= this.#words.length
  }

  /** Adds the NFC form of a text, and returns its start. */
  write(text: string, isNormal = false): number {
    const start = this.used
    this.#reserve(mostWordsOf(text))
    const bytes = this.#bytes
    const first = 4 * start + 4
    let end = first
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code >= ESCAPE) {
        if (code >= FIRST_COMBINING && !isNormal) return this.write(normalized(text), true)
        bytes[end++] = ESCAPE
        bytes[end++] = code >> 8
      }
      bytes[end++] = code
    }
    bytes[end] = bytes[end + 1] = bytes[end + 2] = 0
    this.#words[start] = end - first
    this.used = (end + 3) >> 2
    return start
  }

  /** Adds the text that starts at `from` in `other`, and returns its start here. */
  copy(other: Texts, from: number): number {
    const start = this.used
    const size = other.sizeOf(from)
    this.#reserve(size)
    for (let at = 0; at < size; at++) this.#words[start + at] = other.#words[from + at]
    this.used += size
    return start
  }

  /** How many words a text takes. */
  sizeOf(start: number): number {
    return (this.#words[start] + 7) >> 2
  }

  hashOf(start: number, seed: number): number {
    const words = this.#words
    const end = start + this.sizeOf(start)
    let hash = seed
    for (let at = start; at < end; at++) {
      // Two rounds, since a difference in the top bit passes through one product whatever the seed.
      hash = Math.imul(hash ^ words[at], 0x9e3779b1)
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b)
      hash ^= hash >>> 13
    }
    return hash
  }

  /** Whether the text at `start` is the one at `from` in `other`. Their lengths are compared first. */
  equals(start: number, other: Texts, from: number): boolean {
    const size = this.sizeOf(start)
    for (let at = 0; at < size; at++) if (this.#words[start + at] !== other.#words[from + at]) return false
    return true
  }

  read(start: number): string {
    const bytes = this.#bytes
    const end = 4 * start + 4 + this.#words[start]
    let text = ''
    for (let at = 4 * start + 4; at < end; ) {
      const codes: number[] = []
      while (at < end && codes.length < 4096) {
        const byte = bytes[at++]
        codes.push(byte === ESCAPE ? (bytes[at++] << 8) | bytes[at++] : byte)
      }
      text += String.fromCharCode(...codes)
    }
    return text
  }

  #reserve(size: number): void {
    if (this.used + size <= this.#words.length) return
    if (this.used + size > MOST_WORDS) {
      const message = 'The distinct keys or units of one column hold over 2 GB of text. Give them shorter ids.'
      throw new LaplaceError('LIMIT_EXCEEDED', message)
    }
    this.#words = withRoom(this.#words, this.used + size, MOST_WORDS)
    this.#bytes = new Uint8Array(this.#words.buffer)
  }
}

/** Three bytes a code unit, with the length before them and the padding after. */
function mostWordsOf(text: string): number {
  return 3 + ((3 * text.length) >>> 2)
}
