// Numbers as programs and people write them. Each is read by itself: no other row has a say.
import { type ByteStrings, NULL } from '../../columns/column.js'
import { NUMERAL } from '../../columns/numbers.js'

export type DecimalMark = '.' | ','

export interface NumberStyle {
  readonly decimal?: DecimalMark | undefined
  /** Whether 1.234 is in doubt. 1,234 always is. */
  readonly pointMayGroup?: boolean | undefined
}

/** Given for a number such as 1,234, which is one value with a decimal comma and another with a decimal point. */
export const AMBIGUOUS = 'ambiguous'

const ZERO = 48
const POINT = 46
const MINUS = 45
const POWERS_OF_TEN = /* @__PURE__ */ Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`))
const LONGEST_SPELLED = 400
/** Groups are of three digits, or of two before the last, as in India. */
const SPELLINGS: Record<DecimalMark, RegExp> = {
  '.': /^([+-]?)(\d*|[1-9]\d{0,2}([, '’])(?:\d{3}\3)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?(e[+-]?\d+)?$/i,
  ',': /^([+-]?)(\d*|[1-9]\d{0,2}([. '’])(?:\d{3}\3)*\d{3})(?:,(\d*))?(e[+-]?\d+)?$/i,
}

/** A number as programs write it, or NaN. */
export function plainNumber(text: string): number {
  return NUMERAL.test(text) ? Number(text) : Number.NaN
}

/**
 * The commonest numbers, from their bytes: up to 15 digits, with a sign or a decimal `mark` or neither. It gives NaN for
 * all else. The digits and their power of ten are exact as doubles, so one division rounds just as `Number` does.
 */
export function shortNumber(bytes: Uint8Array, start: number, end: number, mark: number = POINT): number {
  const first = bytes[start] === MINUS ? start + 1 : start
  if (first >= end || end - first > 15) return Number.NaN
  let digits = 0
  let markAt = end
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO
    if (digit >>> 0 <= 9) digits = 10 * digits + digit
    else if (bytes[at] === mark && markAt === end && at > first) markAt = at + 1
    else return Number.NaN
  }
  return (first > start ? -digits : digits) / POWERS_OF_TEN[end - markAt]
}

/** Whether a point stands where it could also set off thousands. */
export function hasThreeDecimals(bytes: Uint8Array, start: number, end: number): boolean {
  return end - start > 4 && bytes[end - 4] === POINT
}

/** Sets `out` to each row's `shortNumber`. With `doubtsPoints`, one that `hasThreeDecimals` is NaN. */
export function shortNumbers(
  { bytes, starts, ends }: ByteStrings,
  indices: Int32Array | undefined,
  out: Float64Array,
  mark: number,
  doubtsPoints: boolean,
): void {
  for (let row = 0; row < out.length; row++) {
    const entry = indices === undefined ? row : indices[row]
    const isOdd = entry === NULL || (doubtsPoints && hasThreeDecimals(bytes, starts[entry], ends[entry]))
    out[row] = isOdd ? Number.NaN : shortNumber(bytes, starts[entry], ends[entry], mark)
  }
}

/** Sets `out` to each row's stored number, or to NaN unless that is finite. */
export function finiteNumbers(values: ArrayLike<number>, indices: Int32Array | undefined, out: Float64Array): void {
  for (let row = 0; row < out.length; row++) {
    const entry = indices === undefined ? row : indices[row]
    out[row] = entry !== NULL && Number.isFinite(values[entry]) ? values[entry] : Number.NaN
  }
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

/** Notices 1.234 among numbers which suggest that its point sets off thousands. It can stop a run, and changes no value. */
export class MarkWatch {
  sawDoubtfulPoint = false
  sawCommaStyle = false

  /** Takes a number that was read with no mark given. Returns false once the numbers so far disagree. */
  agrees(text: string): boolean {
    if (/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) this.sawDoubtfulPoint = true
    else this.sawCommaStyle ||= /^[^,]*(,\d*|\.\d{3}\.\d{3})$/.test(text)
    return !(this.sawDoubtfulPoint && this.sawCommaStyle)
  }
}
