// One column of some rows, whose entries are each read as the type that is asked for. The functions on JavaScript values
// are the definition. Text that is still bytes takes a short cut where it is plain, and is otherwise handed to them.

import type { Spell } from '../../base/options.js'
import type { TimeRules } from '../../columns/clock.js'
import { type Chunk, entryAt, isFloat32 } from '../../columns/column.js'
import { holdsNumbers, numberOf } from '../../columns/numbers.js'
import { countingOf, type Epoch, Form } from '../../columns/time/time.js'
import { readAscii, readTime, type TimeReader, timeReaderOf, whyNoTime } from '../../columns/time-reader.js'
import { pathsIn } from '../names.js'
import {
  AMBIGUOUS,
  type DecimalMark,
  finiteNumbers,
  hasThreeDecimals,
  MarkWatch,
  type NumberStyle,
  parseNumber,
  shortNumber,
  shortNumbers,
} from './numbers.js'
import { type TrimmedTexts, textOf, textReaderOf, trimmed } from './text.js'
import { readFormatted, readSpelled } from './times.js'

/** What `numberAt` gives for a field that is not a number. `whyNoNumber` says why. */
export const NOT_A_NUMBER: number = Number.POSITIVE_INFINITY

const MOST_PATHS_SUGGESTED = 3

/** The options that bear on how a field is read. */
export interface FieldSettings {
  readonly missingMarkers: readonly string[]
  readonly decimal?: DecimalMark | undefined
  readonly timeFormat?: RegExp | undefined
  /** Names an option in a message. */
  readonly spell: Spell
}

/** How the fields of one file are written. */
export class Syntax {
  readonly style: NumberStyle
  /** The missing markers, in both normal forms, and the same as bytes. */
  readonly markers: readonly string[]
  readonly markerBytes: readonly Uint8Array[]
  /** Those that are numbers. */
  readonly numericMarkers: readonly number[]
  readonly marks: MarkWatch = new MarkWatch()
  /** A dictionary serves many batches, and is trimmed only once. */
  readonly dictionaries: WeakMap<object, TrimmedTexts> = new WeakMap()

  constructor(
    readonly settings: FieldSettings,
    pointMayGroup: boolean | undefined,
  ) {
    const { missingMarkers, decimal } = settings
    this.style = { decimal, pointMayGroup }
    this.markers = [...new Set(missingMarkers.flatMap((marker) => [marker.normalize('NFC'), marker.normalize('NFD')]))]
    this.markerBytes = this.markers.map((marker) => new TextEncoder().encode(marker))
    const numbers = missingMarkers.map((marker) => parseNumber(marker, this.style))
    this.numericMarkers = numbers.filter((value): value is number => Number.isFinite(value))
  }
}

export class Fields {
  /** As the file holds it, but with its text trimmed if that is still bytes. */
  readonly chunk: Chunk
  readonly texts: TrimmedTexts | undefined
  /** Rounds a number from an option as the column would have stored it. */
  readonly round: (value: number) => number
  readonly #numericMarkers: readonly number[]
  readonly #textAt: ((entry: number) => string) | undefined
  readonly #mark: number

  constructor(
    readonly name: string,
    raw: Chunk,
    readonly syntax: Syntax,
  ) {
    if (raw.type === 'text') {
      this.texts = syntax.dictionaries.get(raw.entries) ?? trimmed(raw.entries)
      if (raw.indices) syntax.dictionaries.set(raw.entries, this.texts)
    }
    this.chunk = this.texts ? { type: 'text', entries: this.texts, rows: raw.rows, indices: raw.indices } : raw
    this.#textAt = this.texts && textReaderOf(this.texts)
    this.round = isFloat32([raw]) ? Math.fround : Number
    this.#numericMarkers = syntax.numericMarkers.map((marker) => this.round(marker))
    this.#mark = (syntax.style.decimal ?? '.').charCodeAt(0)
  }

  valueAt(entry: number): unknown {
    return this.#textAt ? this.#textAt(entry) : entryAt(this.chunk, entry)
  }

  /** As `textOf`. */
  textAt(entry: number): string | undefined {
    return this.#textAt ? this.#textAt(entry) : textOf(entryAt(this.chunk, entry))
  }

  /** Whether it is empty, or has the text of a marker. */
  isMissing(entry: number): boolean {
    const { texts } = this
    const { markers, markerBytes } = this.syntax
    if (texts) {
      const [start, length] = [texts.starts[entry], texts.ends[entry] - texts.starts[entry]]
      for (const marker of markerBytes) {
        if (marker.length === length && marker.every((byte, at) => byte === texts.bytes[start + at])) return true
      }
      return length === 0
    }
    const value = entryAt(this.chunk, entry)
    if (typeof value === 'number' && markers.length === 0) return Number.isNaN(value)
    if (this.round === Math.fround && this.#numericMarkers.includes(value as number)) return true
    const text = textOf(value)
    return text === '' || markers.includes(text as string)
  }

  /** NaN if it is missing, and otherwise as `parsedAt`. As a number, the marker 99 also matches 99.0. */
  numberAt(entry: number): number {
    const number = this.parsedAt(entry)
    if (number === NOT_A_NUMBER) return this.isMissing(entry) ? Number.NaN : number
    const { markers } = this.syntax
    return markers.length > 0 && (this.#numericMarkers.includes(number) || this.isMissing(entry)) ? Number.NaN : number
  }

  /** `numberAt` for each row, where that is plain to see. The other rows are left NaN. */
  plainNumbers(): Float64Array {
    const { chunk, texts } = this
    const numbers = new Float64Array(chunk.rows)
    if (texts) shortNumbers(texts, chunk.indices, numbers, this.#mark, this.#watchesPoints())
    else if (chunk.type === 'values' && holdsNumbers(chunk.entries))
      finiteNumbers(chunk.entries, chunk.indices, numbers)
    else return numbers.fill(Number.NaN)
    for (const marker of this.#numericMarkers) {
      for (let row = 0; row < numbers.length; row++) if (numbers[row] === marker) numbers[row] = Number.NaN
    }
    return numbers
  }

  /** The number that an entry stores or spells, with no thought for markers, or NaN, or `NOT_A_NUMBER`. */
  parsedAt(entry: number): number {
    const { texts } = this
    if (texts !== undefined) {
      const start = texts.starts[entry]
      const end = texts.ends[entry]
      const number = shortNumber(texts.bytes, start, end, this.#mark)
      if (!Number.isNaN(number) && !(hasThreeDecimals(texts.bytes, start, end) && this.#watchesPoints())) return number
    }
    const value = this.valueAt(entry)
    if (typeof value === 'number') return Number.isFinite(value) ? value : Number.NaN
    if (typeof value === 'bigint' || typeof value === 'boolean') return numberOf(value)
    const text = textOf(value) ?? '?'
    const { style, marks } = this.syntax
    const number = parseNumber(text, style)
    if (!Number.isFinite(number)) return /^true$/i.test(text) ? 1 : /^false$/i.test(text) ? 0 : NOT_A_NUMBER
    return style.decimal || marks.agrees(text) ? (number as number) : NOT_A_NUMBER
  }

  /** Whether a number such as 1.234 needs a closer look. */
  #watchesPoints(): boolean {
    const { style, marks } = this.syntax
    return !style.decimal && (Boolean(style.pointMayGroup) || marks.sawCommaStyle || !marks.sawDoubtfulPoint)
  }

  /** Finishes a sentence about an entry that is `NOT_A_NUMBER`. */
  whyNoNumber(entry: number): string {
    const text = this.textAt(entry)
    if (text === undefined) return this.whyNoValue(entry)
    const { style, settings } = this.syntax
    const { spell } = settings
    const number = parseNumber(text, style)
    const choice = `Give ${spell('decimal', 'point')} or ${spell('decimal', 'comma')}.`
    if (number === AMBIGUOUS)
      return `is ambiguous: the mark before its last three digits may set off thousands or decimals. ${choice}`
    if (Number.isFinite(number)) {
      return `is ambiguous: numbers such as 1.234 stand beside others with a decimal comma, or with points between thousands. ${choice}`
    }
    const mark = style.decimal ? ` with a decimal ${style.decimal === '.' ? 'point' : 'comma'}` : ''
    return (
      `is not a number${mark}. A number has no unit, brackets or other text, and its sign comes first. If the text ` +
      `stands for a missing value, name it with ${spell('missingMarkers')}.`
    )
  }

  /** Finishes a sentence about an entry that has no text. */
  whyNoValue(entry: number): string {
    const paths = pathsIn(this.valueAt(entry), this.name).slice(0, MOST_PATHS_SUGGESTED)
    return `is a list or an object. Give the path to one value in it${paths.length > 0 ? `, such as ${paths.join(' or ')}` : ''}.`
  }

  /** Finishes a sentence about an entry that has this form, and so could not be used as a time. */
  whyNoTime(form: Form, rules: TimeRules): string {
    const { spell, timeFormat } = this.syntax.settings
    const marker = `If it stands for a missing value, name it with ${spell('missingMarkers')}.`
    if (form === Form.BadNumber) {
      return `is ${whyNoTime(form, rules, spell)} If its digits spell a date, say how, as with ${spell('timeFormat', '%Y%m%d')}.`
    }
    if (form !== Form.BadText) return `is ${whyNoTime(form, rules, spell)}`
    if (timeFormat) return `is text that is not a time, as ${spell('timeFormat')} describes one. ${marker}`
    const example = spell('timeFormat', '%m/%d/%Y %H:%M')
    return `is text that is not a time, or has two meanings. Say how times are written, as with ${example}. ${marker}`
  }

  timeReader(epoch: Epoch | undefined): TimeReader {
    const { chunk, texts } = this
    const { markers, settings } = this.syntax
    const { timeFormat } = settings
    const counting = countingOf(epoch)

    const fromValue: TimeReader = (entry, time) => {
      const value = this.valueAt(entry)
      const text = value instanceof Date || typeof value === 'boolean' ? undefined : textOf(value)
      if (text === undefined) return readTime(value, counting, time)
      const formatted = timeFormat && readFormatted(text.replace(/^(\d+)\.0+$/, '$1'), timeFormat, time)
      if (formatted !== undefined) return formatted
      const form = readTime(typeof value === 'number' ? value : text, counting, time)
      // Under a format, digits that do not fit it count from 1970 only if their unit was given too.
      if (form === Form.Instant && timeFormat && !epoch && Number.isFinite(Number(text))) return Form.BadText
      return form === Form.BadText ? readSpelled(text, time) : form
    }
    let read = fromValue
    if (chunk.type === 'time' || (!timeFormat && ArrayBuffer.isView(chunk.entries))) read = timeReaderOf(chunk, epoch)
    else if (texts && !timeFormat) {
      const { bytes, starts, ends } = texts
      read = (entry, time) => {
        const form = readAscii(bytes, starts[entry], ends[entry], counting, time)
        return form === Form.BadText ? fromValue(entry, time) : form
      }
    }
    return markers.length === 0 ? read : (entry, time) => (this.isMissing(entry) ? Form.Missing : read(entry, time))
  }
}
