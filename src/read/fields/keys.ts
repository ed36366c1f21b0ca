// Fields as keys and as units: trimmed, with a null for whatever is missing.
import { type ByteStrings, type Chunk, NULL } from '../../columns/column.js'
import { mapRows } from '../../columns/dictionary.js'
import type { Refuse } from '../../columns/numbers.js'
import { Fields } from './fields.js'
import { textOf } from './text.js'

const ZERO = 0x30
const MINUS = 0x2d
const POINT = 0x2e
const COMMA = 0x2c

export function keysOf(fields: Fields, refuse: Refuse): Chunk {
  const { chunk } = fields
  const isTyped = chunk.type === 'text' || chunk.type === 'time' || ArrayBuffer.isView(chunk.entries)
  return isTyped
    ? withNulls(fields)
    : respelled(fields, refuse, (value) => (value instanceof Uint8Array ? textOf(value) : value))
}

/**
 * pandas, R and Stata save the id 13 as 13.0 once a column has a gap, and a person who is in two such files would be
 * capped twice. So a whole number loses a fraction of zeros. Binary ids are never shown, and are compared byte by byte.
 */
export function unitsOf(fields: Fields, refuse: Refuse): Chunk {
  const { chunk, texts, syntax } = fields
  const mayHaveComma = syntax.style.decimal === ','
  if (texts) {
    const whole = withoutZeroFractions(texts, mayHaveComma)
    if (whole === texts) return withNulls(fields)
    // A marker is looked for in both spellings.
    const { indices, rows } = withNulls(fields)
    return withNulls(new Fields(fields.name, { type: 'text', entries: whole, rows, indices }, syntax))
  }
  if (chunk.type !== 'values' || ArrayBuffer.isView(chunk.entries)) return withNulls(fields)
  const zeroFraction = mayHaveComma ? /^(-?(?:0|[1-9]\d*))[.,]0+$/ : /^(-?(?:0|[1-9]\d*))\.0+$/
  return respelled(fields, refuse, (value) => {
    const whole = typeof value === 'string' && value.endsWith('0') ? zeroFraction.exec(value)?.[1] : undefined
    return whole === undefined ? value : syntax.markers.includes(whole) ? null : whole
  })
}

/** The chunk itself, with a null in each row that is missing. */
function withNulls(fields: Fields): Chunk {
  const { chunk, texts, syntax } = fields
  if (syntax.markers.length === 0 && !texts?.hasEmpty && chunk.type !== 'binary') return chunk
  const indices = mapRows(chunk, new Int32Array(chunk.rows), NULL, (entry) => (fields.isMissing(entry) ? NULL : entry))
  return { ...chunk, indices }
}

/**
 * A chunk of what `spell` makes of each value, once that is trimmed and known not to be missing. It changes no text
 * but one that ends in 0.
 */
function respelled(fields: Fields, refuse: Refuse, spell: (value: unknown) => unknown): Chunk {
  const { chunk } = fields
  const { markers } = fields.syntax
  if (markers.length === 0 && arePlain(chunk.entries as ArrayLike<unknown>, spell)) return chunk
  const entries: unknown[] = []
  const indices = mapRows(chunk, new Int32Array(chunk.rows), NULL, (entry, row) => {
    const value = fields.valueAt(entry)
    if (typeof value === 'string') {
      const text = value.trim()
      return text === '' || (markers.length > 0 && markers.includes(text)) ? NULL : entries.push(spell(text)) - 1
    }
    if (typeof value === 'object' && textOf(value) === undefined) throw refuse(row, fields.whyNoValue(entry))
    return fields.isMissing(entry) ? NULL : entries.push(spell(value)) - 1
  })
  return { type: 'values', entries, rows: chunk.rows, indices }
}

/** Whether each value is a finite number, or text that is its own spelling, as nearly all in JSON are. */
function arePlain(values: ArrayLike<unknown>, spell: (value: unknown) => unknown): boolean {
  for (let entry = 0; entry < values.length; entry++) {
    const value = values[entry]
    if (typeof value !== 'string') {
      if (!Number.isFinite(value)) return false
      continue
    }
    const last = value.charCodeAt(value.length - 1)
    const isTrim =
      (value.charCodeAt(0) > 0x20 && (value.charCodeAt(0) | last) < 0x80 && last > 0x20) || value.trim() === value
    if (value === '' || !isTrim || (last === ZERO && spell(value) !== value)) return false
  }
  return true
}

/** The same as the pattern in `unitsOf`, on bytes. It gives `texts` itself if none has such a fraction. */
function withoutZeroFractions(texts: ByteStrings, mayHaveComma: boolean): ByteStrings {
  const { length, bytes, starts } = texts
  let { ends } = texts
  for (let entry = 0; entry < length; entry++) {
    // Most ids do not start as a number does, and that is the test that the processor guesses best.
    const start = starts[entry]
    if (bytes[start] > ZERO + 9) continue
    const end = ends[entry]
    let mark = end - 1
    while (mark > start && bytes[mark] === ZERO) mark--
    if (mark >= end - 1 || !(bytes[mark] === POINT || (mayHaveComma && bytes[mark] === COMMA))) continue
    const first = bytes[start] === MINUS ? start + 1 : start
    let at = first
    while (at < mark && (bytes[at] - ZERO) >>> 0 <= 9) at++
    if (at < mark || first >= mark || (bytes[first] === ZERO && mark > first + 1)) continue
    if (ends === texts.ends) ends = ends.slice()
    ends[entry] = mark
  }
  return ends === texts.ends ? texts : { length, bytes, starts, ends }
}
