// Matches a number in a file with the public key that means it. pandas, R and Stata save 13 as 13.0.
import { type ArrowVector, isArrowVector } from '../columns/arrow.js'
import { composed, hexOf, type NumberStyle } from './values.js'

export interface ListedKeys {
  /** Empty for the whole numbers of --count. */
  readonly texts: ReadonlySet<string>
  /** From the shortest form of a number to its listed form, such as 1.5 to 1.50, where only the second is listed. */
  readonly spellings: ReadonlyMap<string, string>
}

export function listedKeys(keys: Iterable<string>): ListedKeys {
  const texts = new Set(Array.from(keys, composed))
  const spellings = new Map<string, string>()
  for (const text of texts) {
    if (!/^-?(0|[1-9]\d*)\.\d*0$/.test(text)) continue
    const shortest = String(Number(text))
    if (!texts.has(shortest) && !spellings.has(shortest)) spellings.set(shortest, text)
  }
  return { texts, spellings }
}

/** Matches a whole number with a fraction of zeros, and captures the number. Where 1.000 may be a thousand, it is not 1. */
export function zeroFraction({ decimal, pointMayGroup }: NumberStyle): string {
  return `^(0|-?[1-9][0-9]*)[${decimal ?? '.'}]${pointMayGroup && !decimal ? '(?:00?|0000+)' : '0+'}$`
}

/** Makes the function that spells a field, whose text is `text`, as the public keys do. */
export function listedSpelling(
  { texts, spellings }: ListedKeys,
  style: NumberStyle,
): (field: unknown, text: string) => string {
  const pattern = new RegExp(zeroFraction(style))
  return (field, text) => {
    if (typeof field === 'number' || typeof field === 'bigint') return spellings.get(text) ?? text
    if (field instanceof Uint8Array) return !texts.has(text) && texts.has(hexOf(field)) ? hexOf(field) : text
    if (!text.endsWith('0')) return text
    const whole = pattern.exec(text)?.[1]
    return whole === undefined || texts.has(text) ? text : whole
  }
}

/** How many rows are looked at for keys that nearly match. To look at all would cost a second lookup a row. */
const WATCHED_ROWS = 50_000

/** Makes a function that warns of keys which are left out for a slip of spelling. It changes no key. */
export function nearMissWatch(
  column: string,
  { texts }: ListedKeys,
  warnings: Set<string>,
): (keys: ArrayLike<unknown> | ArrowVector) => void {
  const loosely = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\.$/, '')
  let listed: Set<string> | undefined
  let watched = 0
  return (stored) => {
    if (watched > WATCHED_ROWS) return
    const keys = isArrowVector(stored) ? stored.toArray() : stored
    for (let row = 0; row < keys.length && (texts.size === 0 || watched++ < WATCHED_ROWS); row++) {
      const key = keys[row]
      if (typeof key !== 'string') continue
      if (texts.size === 0) {
        if (key[0] !== '0' || !/^0\d+$/.test(key)) continue
        warnings.add(`--count left out values of "${column}" with a leading zero: 01 is not 1. Use --edges or --keys.`)
      } else if (key.length < 200 && !texts.has(key) && !texts.has(key.normalize('NFC'))) {
        listed ??= new Set(Array.from(texts, loosely))
        if (!listed.has(loosely(key))) continue
        warnings.add(
          `Values of "${column}" were left out that differ from a listed key only in case, width or a last full stop.`,
        )
      }
    }
  }
}
