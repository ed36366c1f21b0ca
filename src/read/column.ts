// One column of a batch as keys or as numbers, and the errors for fields that are neither.
import { LaplaceError } from '../base/errors.js'
import type { ArrowVector } from '../columns/arrow.js'
import { type ListedKeys, listedSpelling } from './listed-keys.js'
import { pathsIn } from './names.js'
import type { Batch, Table } from './table.js'
import { AMBIGUOUS, hexOf, type MarkWatch, type NumberStyle, parseNumber, textOf } from './values.js'

const MOST_PATHS_SUGGESTED = 3
const FRACTION_ADVICE = 'For real values give --real. If the point sets off thousands, give --decimal comma.'
const ZERO = 48
const NINE = 57

export interface Field {
  readonly column: string
  /** A `label` is a key in which nothing counts as missing. A `unit` is never shown, so it may be spelled in any way. */
  readonly type: 'key' | 'unit' | 'label' | 'number' | 'integer'
  /** For a key that is public. */
  readonly listed?: ListedKeys | undefined
  /** For a number that is compared with edges. */
  readonly isBinned?: boolean
  /** For a key that is read as a time. A timestamp stays a Date, since its text at midnight is that of a date. */
  readonly isTime?: boolean
  /** Whether a row without it is an error, or is skipped. Otherwise it is given as null, or as NaN for a number. */
  readonly required?: boolean
}

/** Labels are strings. Keys and units are strings or, where the file stores integers, those. */
export type Column = (string | number | bigint | Date | null)[] | Float64Array | Float32Array

/** What all the columns and batches of a file share. */
export interface Reading {
  readonly table: Table
  /** The names of a batch's columns. */
  readonly wanted: readonly string[]
  readonly style: NumberStyle
  readonly markers: readonly string[]
  readonly numericMarkers: readonly number[]
  readonly marks: MarkWatch
  readonly warnings: Set<string>
}

export class BatchColumn {
  readonly style: NumberStyle
  /** Rounds a number from a flag as the column would have stored it. */
  readonly round: (value: number) => number
  private readonly place: number
  private readonly numericMarkers: readonly number[]

  constructor(
    private readonly reading: Reading,
    readonly batch: Batch,
    readonly name: string,
    /** Whether its text stands for numbers. */
    readonly isMeasured: boolean,
  ) {
    this.style = reading.style
    this.place = reading.wanted.indexOf(name)
    this.round = batch.columns[this.place] instanceof Float32Array ? Math.fround : Number
    this.numericMarkers = reading.numericMarkers.map((marker) => this.round(marker))
  }

  /** The fields as the file holds them. */
  values(): ArrayLike<unknown> {
    const { batch, place } = this
    return batch.pools?.[place]?.restored(batch.columns[place]) ?? batch.columns[place]
  }

  isMissing(value: unknown, text: string): boolean {
    if (text === '' || this.reading.markers.length === 0) return text === ''
    if (this.reading.markers.includes(text)) return true
    const { numericMarkers: numbers } = this
    if (!this.isMeasured) return this.round === Math.fround && numbers.includes(value as number)
    return (
      numbers.length > 0 &&
      numbers.includes(typeof value === 'number' ? value : (parseNumber(text, this.style) as number))
    )
  }

  keys({ type, required, listed, isTime }: Field): Column | ArrowVector {
    const hasMarkers = this.reading.markers.length > 0
    const pool = this.batch.pools?.[this.place]
    // Most keys are read as they stand, and so need no copy, nor even a string.
    const mayStand = !hasMarkers && !isTime
    if (pool && mayStand && type !== 'label' && !required && !(listed && pool.mayHoldNumbers)) {
      const vector = pool.vectorOf(this.batch.columns[this.place])
      if (vector) return vector
    }
    const values = this.values()
    if (mayStand && areTidyTexts(values, listed !== undefined)) return values
    if (values instanceof Float32Array && type !== 'label') {
      // The library rounds the public keys to 32 bits for such a column.
      return hasMarkers ? values.map((value) => (this.isMissing(value, String(value)) ? Number.NaN : value)) : values
    }
    const respell = listed && listedSpelling(listed, this.style)
    const keepsIntegers = type !== 'label' && !hasMarkers && !listed?.spellings.size
    const keys: (string | number | bigint | Date | null)[] = new Array(values.length)
    for (let row = 0; row < keys.length; row++) {
      const value = values[row]
      if (keepsIntegers && (typeof value === 'bigint' || Number.isSafeInteger(value))) {
        keys[row] = value as number | bigint
        continue
      }
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        throw this.fault(row, 'is a number too large to be told from its neighbours', 'Store it as text.')
      }
      const text = this.textAt(row, value)
      const key = respell ? respell(value, text) : text
      if (type !== 'label' && (this.isMissing(value, text) || (key !== text && this.isMissing(value, key)))) {
        if (required) throw this.missing(row)
        keys[row] = null
      } else if (isTime && value instanceof Date) {
        keys[row] = value
      } else {
        // Text is trimmed, so the space keeps a binary id apart from any id that is text.
        keys[row] = type === 'unit' && value instanceof Uint8Array ? ` ${hexOf(value)}` : key
      }
    }
    const sample = isTime ? Number(keys.find((key) => key !== null && !(key instanceof Date))) : 0
    if (sample > 0 && sample < 1e11) {
      const advice = 'If they are seconds, spreadsheet dates or dates such as 20261201, write them in ISO 8601.'
      this.reading.warnings.add(
        `Numbers in "${this.name}" were read as milliseconds since 1970, so some fell before 1974. ${advice}`,
      )
    }
    return keys
  }

  numbers({ type, required }: Field): Column {
    const values = this.values()
    const numbers = values instanceof Float32Array ? new Float32Array(values.length) : new Float64Array(values.length)
    for (let row = 0; row < numbers.length; row++) {
      const value = this.numberAt(row, values[row])
      if (Number.isNaN(value)) {
        if (required) throw this.missing(row)
      } else if (type === 'integer' && !Number.isSafeInteger(value)) {
        throw Number.isInteger(value)
          ? this.fault(row, 'is beyond the limit of 2^53 for a whole number')
          : this.fault(row, 'is not a whole number', FRACTION_ADVICE)
      }
      numbers[row] = value
    }
    return numbers
  }

  /** NaN if it is missing. */
  private numberAt(row: number, field: unknown): number {
    if (typeof field === 'number') {
      const isMarker = this.reading.markers.length > 0 && this.isMissing(field, String(field))
      return Number.isFinite(field) && !isMarker ? field : Number.NaN
    }
    const text = this.textAt(row, field)
    if (this.isMissing(field, text)) return Number.NaN
    const value = parseNumber(text, this.style)
    if (value === AMBIGUOUS) throw this.ambiguous(row)
    const { decimal } = this.style
    if (Number.isFinite(value)) {
      if (!decimal) this.reading.marks.see(text)
      return value
    }
    throw this.fault(
      row,
      decimal ? `is not a number with a decimal ${decimal === '.' ? 'point' : 'comma'}` : 'is not a number',
      'A number has no unit, brackets or other text, and its sign comes first. If the text stands for a missing value, name it with --missing-marker, and give --skip-missing to leave such rows out.',
    )
  }

  private textAt(row: number, field: unknown): string {
    const text = textOf(field)
    if (text !== undefined) return text
    const paths = pathsIn(field, this.name).slice(0, MOST_PATHS_SUGGESTED)
    const advice = `Give the path to one value in it${paths.length > 0 ? `, such as ${paths.join(' or ')}` : ''}.`
    throw this.fault(row, 'is a list or an object', advice)
  }

  missing(row: number): LaplaceError {
    return this.fault(row, 'is missing', '--skip-missing leaves such rows out.')
  }

  ambiguous(row: number): LaplaceError {
    const fault = 'is ambiguous: the mark before its last three digits may set off thousands or decimals'
    return this.fault(row, fault, 'Give --decimal point or --decimal comma.')
  }

  fault(row: number, fault: string, advice?: string): LaplaceError {
    const { table } = this.reading
    const position = this.batch.positionOf(row)
    const what = `"${this.name}" on ${table.positionName} ${position} of ${table.name} ${fault}.`
    return new LaplaceError(
      'INVALID_VALUE',
      [what, advice, table.hint?.(this.place, position)].filter(Boolean).join(' '),
    )
  }
}

/** Whether each value is text with nothing to trim and, if it `mayBeRespelled`, no number such as 13.0. */
function areTidyTexts(values: ArrayLike<unknown>, mayBeRespelled: boolean): values is string[] {
  for (let row = 0; row < values.length; row++) {
    const value = values[row]
    if (typeof value !== 'string' || value === '') return false
    const first = value.charCodeAt(0)
    const last = value.charCodeAt(value.length - 1)
    if (first <= 32 || first > 126 || last <= 32 || last > 126) return false
    if (mayBeRespelled && first <= NINE && last === ZERO && /[.,]/.test(value)) return false
  }
  return Array.isArray(values)
}
