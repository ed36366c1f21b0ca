// One field as text or as a number. Each is read by itself: no other row has a say.
import { isMissing, keyText } from '../columns/key-text.js'
import { NUMERAL } from '../columns/numeral.js'
import type { DecimalMark } from './table.js'
import { utf8Text } from './text.js'

/** Normalising a run of combining marks takes time quadratic in its length. No language needs over 30 (UAX #15). */
const LONG_RUN_OF_MARKS = /(?<!\p{M})\p{M}{257}/u

/** Text in NFC, for comparing with a name or a flag. Text that would be slow to normalise is left as it is. */
export function composed(text: string): string {
  return text.length > 256 && LONG_RUN_OF_MARKS.test(text) ? text : text.normalize('NFC')
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'))

export function hexOf(bytes: Uint8Array): string {
  let hex = ''
  for (const byte of bytes) hex += HEX[byte]
  return hex
}

/** Old Parquet files store text as plain bytes. Bytes that trimming or normalising would change are not taken for text. */
function bytesText(bytes: Uint8Array): string {
  const text = utf8Text(bytes)
  return text !== undefined && !/\p{Cc}/u.test(text) && composed(text.trim()) === text ? text : hexOf(bytes)
}

/** A field as trimmed text, which is empty if there is no value, and undefined if it is a list or an object. */
export function textOf(field: unknown): string | undefined {
  if (typeof field === 'string') return field.trim()
  if (field === undefined || field === null || Number.isNaN(field)) return ''
  if (typeof field !== 'object') return String(field)
  if (field instanceof Date) return isMissing(field) ? '' : keyText(field)
  return field instanceof Uint8Array ? bytesText(field) : undefined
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

const ZERO = 48
const POINT = 46
const LONGEST_SPELLED = 400
/** Groups are of three digits, or of two before the last, as in India. */
const SPELLINGS: Record<DecimalMark, RegExp> = {
  '.': /^([+-]?)(\d*|[1-9]\d{0,2}([, '’])(?:\d{3}\3)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?(e[+-]?\d+)?$/i,
  ',': /^([+-]?)(\d*|[1-9]\d{0,2}([. '’])(?:\d{3}\3)*\d{3})(?:,(\d*))?(e[+-]?\d+)?$/i,
}

/** A number as programs write it, or NaN. */
export function plainNumber(text: string): number {
  // Up to 15 digits and their power of ten are exact as doubles, so one division rounds just as `Number` does.
  const start = text[0] === '-' ? 1 : 0
  let digits = 0
  let divisor = 0
  let at = start
  for (; at < text.length && at < 15; at++) {
    const code = text.charCodeAt(at)
    if (code >= ZERO && code <= ZERO + 9) {
      digits = 10 * digits + (code - ZERO)
      divisor *= 10
    } else if (code === POINT && divisor === 0 && at > start) divisor = 1
    else break
  }
  if (at === text.length && at > start) return (start ? -digits : digits) / (divisor || 1)
  return NUMERAL.test(text) ? Number(text) : Number.NaN
}

/** A number as people write it, or NaN. */
export function parseNumber(text: string, { decimal, pointMayGroup }: NumberStyle): number | typeof AMBIGUOUS {
  if (decimal === '.' || (!decimal && !pointMayGroup) || !text.includes('.')) {
    const plain = plainNumber(text)
    if (!Number.isNaN(plain)) return plain
  }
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

/** Notices when 1.234 was taken for a fraction among numbers that suggest otherwise. It only ever leads to a warning. */
export class MarkWatch {
  private sawDoubtfulPoint = false
  private sawCommaStyle = false

  get disagree(): boolean {
    return this.sawDoubtfulPoint && this.sawCommaStyle
  }

  /** Takes a number that was read without --decimal. */
  see(text: string): void {
    const mayGroup = text.length > 4 && text[text.length - 4] === '.'
    if (!mayGroup && !text.includes(',')) return
    if (/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) this.sawDoubtfulPoint = true
    else this.sawCommaStyle ||= /^[^,]*(,\d*|\.\d{3}\.\d{3})$/.test(text)
  }
}
