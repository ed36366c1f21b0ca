// One field as text or as a number. Each is read by itself: no other row has a say.
import type { DecimalMark } from './table.js'

/** A date as the library spells it in a key. */
export function dateText(date: Date): string | undefined {
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString().replace('T00:00:00.000Z', '')
}

/** A field as trimmed text, which is empty if there is no value, and undefined if it is a list or an object. */
export function textOf(field: unknown): string | undefined {
  if (typeof field === 'string') return field.trim()
  if (field === undefined || field === null || Number.isNaN(field)) return ''
  if (typeof field !== 'object') return String(field)
  if (field instanceof Date) return dateText(field) ?? ''
  return field instanceof Uint8Array ? Buffer.from(field).toString('hex') : undefined
}

export function looksLikeTotal(text: string): boolean {
  return /^\s*((grand |sub)?totals?|totale|totaal|sum|summe|gesamt|insgesamt)\s*:?\s*$/i.test(text)
}

export interface NumberStyle {
  readonly decimal?: DecimalMark | undefined
  /** Whether 1.234 is in doubt. 1,234 always is. */
  readonly pointMayGroup?: boolean | undefined
}

/** Given for a number such as 1,234, which is one value with a decimal comma and another with a decimal point. */
export const AMBIGUOUS = 'ambiguous'

const PLAIN = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i
const LONGEST_SPELLED = 400
/** Groups are of three digits, or of two before the last, as in India. */
const SPELLINGS: Record<DecimalMark, RegExp> = {
  '.': /^([+-]?)(\d*|[1-9]\d{0,2}([, '’])(?:\d{3}\3)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?(e[+-]?\d+)?$/i,
  ',': /^([+-]?)(\d*|[1-9]\d{0,2}([. '’])(?:\d{3}\3)*\d{3})(?:,(\d*))?(e[+-]?\d+)?$/i,
}

/** A number as programs write it, or NaN. */
export function plainNumber(text: string): number {
  return PLAIN.test(text) ? Number(text) : Number.NaN
}

/** A number as people write it, or NaN. */
export function parseNumber(text: string, { decimal, pointMayGroup }: NumberStyle): number | typeof AMBIGUOUS {
  if (PLAIN.test(text) && (decimal === '.' || (!decimal && !pointMayGroup) || !text.includes('.'))) return Number(text)
  if (text.length > LONGEST_SPELLED) return Number.NaN
  const spelled = text
    .replace(/\s/g, ' ')
    .replace(/^[−–]/, '-')
    .replace(/[\uff0b-\uff19]/g, (wide) => wide.normalize('NFKC'))
  if (decimal) return readWith(decimal, spelled)
  const [withPoint, withComma] = [readWith('.', spelled), readWith(',', spelled)]
  if (Number.isNaN(withPoint)) return withComma
  if (Number.isNaN(withComma) || withPoint === withComma) return withPoint
  return spelled.includes(',') || pointMayGroup ? AMBIGUOUS : withPoint
}

function readWith(mark: DecimalMark, text: string): number {
  const parts = SPELLINGS[mark].exec(text)
  if (!parts) return Number.NaN
  const [, sign, whole, , fraction = '', exponent = ''] = parts
  return Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}${exponent}`)
}
