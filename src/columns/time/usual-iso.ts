// The short cut for the commonest times: 2026-12-01T09:30:00, with a space for the T or not, and then any fraction and a
// Z or not. It reads four bytes at a time, and gives what `readIso` gives or hands over.
import { dayOf, HOUR } from './calendar.js'

const SHORTEST = 19
const SPACE = 0x20
const POINT = 0x2e
const ZERO = 0x30
const T = 0x54
const Z = 0x5a

/** Whether each byte of a word is at most 9. */
const areDigits = (word: number): boolean => (((word + 0x76767676) | word) & 0x80808080) === 0

export class UsualIsoReader {
  /** The time that was last read: its day from 1970, and its second in that day. */
  day = 0
  second = 0
  readonly #bytes: Uint8Array
  readonly #view: DataView
  readonly #takesNoZone: boolean
  /** The words of the last year and month, its first day and its length, which is 0 if there is no such month. */
  #yearText = 0
  #monthText = 0
  #firstDay = 0
  #days = 0

  constructor(bytes: Uint8Array, takesNoZone: boolean) {
    this.#bytes = bytes
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    this.#takesNoZone = takesNoZone
  }

  read(start: number, end: number): boolean {
    const bytes = this.#bytes
    const view = this.#view
    if (end - start < SHORTEST || start < 0 || end > bytes.length) return false
    const last = bytes[end - 1] === Z ? end - 1 : end
    if (last === end && !this.#takesNoZone) return false
    if (last !== start + SHORTEST && !isFraction(bytes, start + SHORTEST, last)) return false
    if (view.getInt32(start, true) !== this.#yearText || view.getInt32(start + 4, true) !== this.#monthText) {
      this.#readMonth(start)
    }
    // Each digit becomes its value, and each colon 0: the words hold "DDTh", "h:mm" and "m:ss".
    const first = (view.getInt32(start + 8, true) ^ 0x30003030) & ~0xff0000
    const middle = view.getInt32(start + 12, true) ^ 0x30303a30
    const final = view.getInt32(start + 15, true) ^ 0x30303a30
    const mark = bytes[start + 10]
    const day = 10 * (first & 15) + ((first >> 8) & 15)
    const hour = 10 * ((first >> 24) & 15) + (middle & 15)
    const minute = 10 * ((middle >> 16) & 15) + (final & 15)
    const second = 10 * ((final >> 16) & 15) + ((final >> 24) & 15)
    this.day = this.#firstDay + day - 1
    this.second = HOUR * hour + 60 * minute + second
    const isShaped = (mark === T || mark === SPACE) && ((middle | final) & 0xff00) === 0
    const isInRange = day >= 1 && day <= this.#days && hour < 24 && minute < 60 && second < 60
    return isShaped && isInRange && areDigits(first) && areDigits(middle) && areDigits(final)
  }

  #readMonth(start: number): void {
    this.#yearText = this.#view.getInt32(start, true)
    this.#monthText = this.#view.getInt32(start + 4, true)
    const digits = this.#yearText ^ 0x30303030
    const dashed = this.#monthText ^ 0x2d30302d
    const year = 1000 * (digits & 15) + 100 * ((digits >> 8) & 15) + 10 * ((digits >> 16) & 15) + ((digits >> 24) & 15)
    const month = 10 * ((dashed >> 8) & 15) + ((dashed >> 16) & 15)
    const isMonth = areDigits(digits) && areDigits(dashed) && (dashed & 0xff0000ff) === 0 && month >= 1 && month <= 12
    this.#firstDay = dayOf(year, month, 1) | 0
    this.#days = !isMonth ? 0 : month === 12 ? 31 : (dayOf(year, month + 1, 1) - this.#firstDay) | 0
  }
}

function isFraction(bytes: Uint8Array, start: number, end: number): boolean {
  if (end - start < 2 || bytes[start] !== POINT) return false
  for (let at = start + 1; at < end; at++) if ((bytes[at] - ZERO) >>> 0 > 9) return false
  return true
}
