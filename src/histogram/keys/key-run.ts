import { safeIntegerOf } from './key-text.js'
import { Texts } from './texts.js'

/** A second word from this on is a text's. Neither the upper word of a safe integer nor an id is ever this large. */
export const TEXT: number = 2 ** 30
/** As a second word: the key is not in the run, and must be looked up by itself. */
export const LEFT_OUT: number = -(2 ** 30)
/** The keys in a run. What their lookups read must fit the second-level cache. */
export const RUN = 256
const LONGEST_TEXT = 256

/** Some consecutive keys of a column, each as the two words by which a `KeyTable` knows it. */
export class KeyRun {
  readonly firsts: Int32Array = new Int32Array(RUN)
  readonly seconds: Int32Array = new Int32Array(RUN)
  readonly texts: Texts = new Texts()
  /** Room for the table to work in. */
  readonly places: Int32Array = new Int32Array(RUN)
  readonly scratch: Int32Array = new Int32Array(RUN)

  /** Takes `count` keys from `start` on. It leaves out all but safe integers and short strings. */
  read(column: ArrayLike<unknown>, start: number, count: number, seed: number): void {
    const { firsts, seconds, texts } = this
    texts.used = 0
    for (let at = 0; at < count; at++) {
      const key = column[start + at]
      const integer = safeIntegerOf(key)
      if (!Number.isNaN(integer)) {
        firsts[at] = integer
        seconds[at] = Math.floor(integer / 2 ** 32)
      } else if (typeof key === 'string' && key.length <= LONGEST_TEXT) {
        const text = texts.write(key)
        firsts[at] = texts.hashOf(text, seed)
        seconds[at] = TEXT + text
      } else {
        seconds[at] = LEFT_OUT
      }
    }
  }
}
