// Matches a number in a file with the public key that means it. pandas, R and Stata save 13 as 13.0.
import { hexOf, type NumberStyle } from './values.js'

export interface ListedKeys {
  /** Empty for the whole numbers of --count. */
  readonly texts: ReadonlySet<string>
  /** From the shortest form of a number to its listed form, such as 1.5 to 1.50, where only the second is listed. */
  readonly spellings: ReadonlyMap<string, string>
}

export function listedKeys(keys: Iterable<string>): ListedKeys {
  const texts = new Set(keys)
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
