// Most of the time that Parquet text takes goes on making a string for each row. So the plain texts of a column are
// gathered end to end as bytes, which the library reads as they are, and a number stands in the column for each.
import { withRoom } from '../base/growth.js'
import type { ArrowVector } from '../columns/arrow.js'
import { NULL } from '../columns/chunks.js'
import { decodeUtf8 } from '../columns/utf8.js'

/** Well below the limit on a string. */
const MAX_BYTES = 2 ** 28
const SPACE = 32
const NINE = 57
/** Types of the Arrow format. */
const UTF8 = { typeId: 5 }
const DICTIONARY = { typeId: -1, dictionary: UTF8 }

export class TextPool {
  /** Whether any text starts as a number might. */
  mayHoldNumbers = false
  private bytes: Uint8Array = new Uint8Array(1024)
  /** Text i runs from `offsets[i]` to `offsets[i + 1]`. */
  private offsets: Int32Array = new Int32Array(1024)
  private size = 0
  private decoded: string | undefined

  /** The number that stands for this text, if it is ASCII with nothing to trim, and not empty. */
  add(text: Uint8Array): number | undefined {
    const { length } = text
    const start = this.offsets[this.size]
    if (length === 0 || text[0] <= SPACE || text[length - 1] <= SPACE || start + length > MAX_BYTES) return undefined
    if (start + length > this.bytes.length) this.bytes = withRoom(this.bytes, start + length)
    if (this.size + 2 > this.offsets.length) this.offsets = withRoom(this.offsets, this.size + 2)
    const { bytes } = this
    let bits = 0
    for (let at = 0; at < length; at++) {
      const byte = text[at]
      bits |= byte
      bytes[start + at] = byte
    }
    if (bits > 127) return undefined
    this.mayHoldNumbers ||= text[0] <= NINE
    this.offsets[this.size + 1] = start + length
    return this.size++
  }

  /** The values with the texts back in place of their numbers. No text may be added after this. */
  restored(values: ArrayLike<unknown>): unknown[] {
    const { offsets } = this
    this.decoded ??= decodeUtf8(this.bytes.subarray(0, offsets[this.size]))
    const texts: unknown[] = new Array(values.length)
    for (let row = 0; row < texts.length; row++) {
      const value = values[row]
      texts[row] = typeof value === 'number' ? this.decoded.slice(offsets[value], offsets[value + 1]) : value
    }
    return texts
  }

  /** The values as an Arrow dictionary, if each is a pooled text or null. */
  vectorOf(values: ArrayLike<unknown>): ArrowVector | undefined {
    const indices = new Int32Array(values.length)
    for (let row = 0; row < indices.length; row++) {
      const value = values[row] ?? NULL
      if (typeof value !== 'number') return undefined
      indices[row] = value
    }
    const { size, bytes, offsets } = this
    const texts = { length: size, nullCount: 0, values: bytes, valueOffsets: offsets }
    const dictionary = vector(UTF8, texts, () => this.restored(Array.from({ length: size }, (_, index) => index)))
    const rows = { length: indices.length, nullCount: 0, values: indices, dictionary }
    return vector(DICTIONARY, rows, () => this.restored(values))
  }
}

type Data = NonNullable<ArrowVector['data']>[number]

function vector(type: ArrowVector['type'], data: Data, toArray: () => unknown[]): ArrowVector {
  return { type, length: data.length, data: [data], toArray, [Symbol.iterator]: () => toArray().values() }
}
