// A second look at the keys that matched no public key. pandas, R and Stata save 13 as 13.0, which is that key. Others
// only resemble one, and those bring a warning.
import type { KeyList } from '../../columns/batch.js'
import { ABSENT, type ByteStrings } from '../../columns/column.js'
import { mapRows } from '../../columns/dictionary.js'
import { keyText } from '../../columns/key-text.js'
import type { Fields } from './fields.js'
import type { NumberStyle } from './numbers.js'
import { hexOf } from './text.js'

const ZERO = 0x30
const POINT = 0x2e
/** Keys are compared loosely only up to this length. */
const LONGEST_RESEMBLING = 200
/** Few, since each may keep the text of its whole block alive. */
const MOST_REMEMBERED = 2 ** 10

/** Matches a whole number with a fraction of zeros, and captures the number. Where 1.000 may be a thousand, it is not 1. */
export function zeroFraction({ decimal, pointMayGroup }: NumberStyle): string {
  return `^(0|-?[1-9][0-9]*)[${decimal ?? '.'}]${pointMayGroup && !decimal ? '(?:00?|0000+)' : '0+'}$`
}

/** From the shortest form of a number to its listed form, such as 1.5 to 1.50. */
export function spellingsOf({ keys }: KeyList): Map<string, string> {
  const spellings = new Map<string, string>()
  for (const key of keys) {
    if (typeof key !== 'string' || !/^-?(0|[1-9]\d*)\.\d*0$/.test(key)) continue
    if (!spellings.has(String(Number(key)))) spellings.set(String(Number(key)), key)
  }
  return spellings
}

const loosely = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\.$/, '')

/** The listed keys of one column, for all the files of a reading. */
export class Rematcher {
  readonly #spellings: ReadonlyMap<string, string>
  readonly #loose: ReadonlySet<string>
  /** Whether any loose key has each hash. Most keys that miss are cleared by this, with no string made. */
  readonly #hashes: Uint8Array
  /** Texts that have been looked at. */
  readonly #seen: Set<string> = new Set()

  constructor(
    private readonly list: KeyList,
    private readonly warnings: Set<string>,
  ) {
    this.#spellings = spellingsOf(list)
    const texts = list.keys.map(keyText).filter(({ length }) => length < LONGEST_RESEMBLING)
    this.#loose = new Set(texts.map(loosely))
    this.#hashes = new Uint8Array(2 ** Math.min(24, Math.ceil(Math.log2(32 * texts.length + 1))))
    const encoder = new TextEncoder()
    for (const bytes of Array.from(this.#loose, (text) => encoder.encode(text))) {
      this.#hashes[looseHash(bytes, 0, bytes.length) & (this.#hashes.length - 1)] = 1
    }
  }

  rematch(fields: Fields, ids: Int32Array | Float64Array): void {
    const { chunk, texts, syntax } = fields
    const missed = new Int32Array(chunk.rows)
    for (let row = 0; row < missed.length; row++) if (ids[row] !== ABSENT) missed[row] = ABSENT
    const pattern = new RegExp(zeroFraction(syntax.style))
    const idAt = (entry: number): number =>
      (texts && this.#isUnrelated(texts, entry)) || fields.isMissing(entry)
        ? ABSENT
        : this.#idAt(fields, entry, pattern)
    const found = mapRows(chunk, new Float64Array(chunk.rows), ABSENT, idAt, missed)
    for (let row = 0; row < found.length; row++) if (found[row] !== ABSENT) ids[row] = found[row]
  }

  #isUnrelated({ bytes, starts, ends }: ByteStrings, entry: number): boolean {
    const [start, end] = [starts[entry], ends[entry]]
    const mayBeNumber = bytes[start] === ZERO || (bytes[start] <= ZERO + 9 && bytes[end - 1] === ZERO)
    const hash = looseHash(bytes, start, bytes[end - 1] === POINT ? end - 1 : end)
    return !mayBeNumber && hash >= 0 && this.#hashes[hash & (this.#hashes.length - 1)] === 0
  }

  #idAt(fields: Fields, entry: number, pattern: RegExp): number {
    const value = fields.valueAt(entry)
    if (value instanceof Uint8Array) return this.list.idOf(hexOf(value))
    if (typeof value === 'number' || typeof value === 'bigint') {
      const listed = this.#spellings.size > 0 ? this.#spellings.get(String(value)) : undefined
      return listed === undefined ? ABSENT : this.list.idOf(listed)
    }
    const text = fields.textAt(entry) as string
    const whole = text.endsWith('0') ? pattern.exec(text)?.[1] : undefined
    if (whole !== undefined) return fields.syntax.markers.includes(whole) ? ABSENT : this.list.idOf(whole)
    this.#watch(fields.name, text)
    return ABSENT
  }

  #watch(column: string, text: string): void {
    if (this.list.keys.length === 0) {
      if (!/^0\d+$/.test(text)) return
      this.warnings.add(
        `Values of "${column}" with a leading zero matched no key: 01 is not 1. List the keys, or give edges.`,
      )
    } else if (text.length < LONGEST_RESEMBLING && !this.#seen.has(text)) {
      if (this.#seen.size === MOST_REMEMBERED) this.#seen.clear()
      this.#seen.add(text)
      if (!this.#loose.has(loosely(text))) return
      this.warnings.add(
        `Values of "${column}" matched no key, but differ from a listed key only in case, width or a last full stop.`,
      )
    }
  }
}

/** A hash of ASCII that ignores letter case, or −1 for any other bytes. */
function looseHash(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0
  let seen = 0
  for (let at = start; at < end; at++) {
    seen |= bytes[at]
    hash = Math.imul(hash ^ (bytes[at] | 0x20), 0x9e3779b1)
  }
  return seen < 0x80 ? hash >>> 8 : -1
}
