// From a file to checked columns: picks the rows, then reads each field in use as text or as a number.
import { LaplaceError } from '../base/errors.js'
import type { ArrowVector } from '../histogram/records/arrow.js'
import { type ListedKeys, listedSpelling } from './listed-keys.js'
import { isSameColumn, pathsIn } from './names.js'
import type { Batch, Dialect, Table } from './table.js'
import { AMBIGUOUS, hexOf, MarkWatch, type NumberStyle, parseNumber, textOf } from './values.js'
import { type Comparison, type Condition, isOrdering, testOf } from './where.js'

const MOST_PATHS_SUGGESTED = 3
const ZERO = 48
const NINE = 57

/** What the flags say about reading a table. */
export interface ReadOptions {
  readonly dialect: Dialect
  readonly where: readonly Condition[]
  readonly missingMarkers: readonly string[]
  readonly skipMissing: boolean
}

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
  readonly required: boolean
  /** Said when an integer has a fraction. */
  readonly fractionAdvice?: string
}

/** Labels are strings. Keys and units are strings or, where the file stores integers, those. */
export type Column = (string | number | bigint | Date | null)[] | Float64Array | Float32Array

export interface Records {
  /** One for each field. Only keys and units may be Arrow vectors. */
  readonly columns: readonly (Column | ArrowVector)[]
  readonly rows: number
  positionOf(row: number): number
  readonly positionName: string
  /** The error for a field that cannot be used. Without a `fault`, such as "is negative", it is missing. */
  faultAt(column: string, row: number, fault?: string): LaplaceError
}

/** What became of the rows. It is secret. */
export interface Tally {
  read: number
  filteredOut: number
  skipped: number
}

export const NO_ROW_PASSED = 'No row passed --where. Note that = compares text, and minds letter case.'

/** The columns to ask a table for. */
export function columnsOf(fields: Iterable<Field>, { where }: ReadOptions): string[] {
  return [...new Set([...fields, ...where].map(({ column }) => column))]
}

export const isNumeric = ({ type }: Field): boolean => type === 'number' || type === 'integer'

/** The markers that are numbers. */
export function numericMarkers({ missingMarkers }: ReadOptions, style: NumberStyle): number[] {
  return missingMarkers
    .map((marker) => parseNumber(marker, style))
    .filter((value): value is number => Number.isFinite(value))
}

/** Reads a table that was opened with `columnsOf`. */
export async function readRecords(
  table: Table,
  fields: readonly Field[],
  options: ReadOptions,
  warnings: Set<string>,
  take: (records: Records) => void,
): Promise<Tally> {
  const reader = new RecordReader(table, fields, options, warnings)
  for await (const batch of table.batches) take(reader.read(batch))
  const { tally, marks } = reader
  if (marks.disagree) {
    warnings.add(
      'Numbers such as 1.234 were read with a decimal point, though others have a decimal comma or points between ' +
        'thousands. If that is wrong, give --decimal comma.',
    )
  }
  if (tally.read === 0) warnings.add(`${table.name} has no rows.`)
  else if (tally.filteredOut === tally.read) warnings.add(NO_ROW_PASSED)
  return tally
}

class RecordReader {
  readonly tally: Tally = { read: 0, filteredOut: 0, skipped: 0 }
  readonly marks: MarkWatch = new MarkWatch()
  private readonly wanted: readonly string[]
  private readonly style: NumberStyle
  private readonly markers: readonly string[]

  constructor(
    private readonly table: Table,
    private readonly fields: readonly Field[],
    private readonly options: ReadOptions,
    private readonly warnings: Set<string>,
  ) {
    this.wanted = columnsOf(fields, options)
    this.style = { decimal: options.dialect.decimal, pointMayGroup: table.pointMayGroup }
    this.markers = options.missingMarkers.flatMap((marker) => [marker.normalize('NFC'), marker.normalize('NFD')])
  }

  read(all: Batch): Records {
    const picked = this.options.where.reduce((batch, condition) => this.filter(batch, condition), all)
    const required = this.fields.filter((field) => field.required && this.options.skipMissing)
    const batch = required.reduce((rest, field) => this.skipMissing(rest, field), picked)
    this.tally.read += all.rows
    this.tally.filteredOut += all.rows - picked.rows
    this.tally.skipped += picked.rows - batch.rows
    const columns = this.fields.map((field) =>
      isNumeric(field) ? this.numbers(batch, field) : (this.pooledKeys(batch, field) ?? this.keys(batch, field)),
    )
    const { rows, positionOf } = batch
    const faultAt = (column: string, row: number, fault?: string): LaplaceError =>
      fault ? this.fault(column, positionOf(row), fault) : this.missing(column, positionOf(row))
    return { columns, rows, positionOf, positionName: this.table.positionName, faultAt }
  }

  private valuesOf(batch: Batch, column: string): ArrayLike<unknown> {
    const place = this.wanted.indexOf(column)
    return batch.pools?.[place]?.restored(batch.columns[place]) ?? batch.columns[place]
  }

  private comparison(values: ArrayLike<unknown>, isMeasured: boolean): Comparison {
    const { style, markers } = this
    const round = values instanceof Float32Array ? Math.fround : Number
    const numbers = numericMarkers(this.options, style).map((marker) => round(marker))
    const isMissing = (value: unknown, text: string): boolean => {
      if (text === '' || markers.length === 0) return text === ''
      if (markers.includes(text)) return true
      if (!isMeasured) return values instanceof Float32Array && numbers.includes(value as number)
      return (
        numbers.length > 0 && numbers.includes(typeof value === 'number' ? value : (parseNumber(text, style) as number))
      )
    }
    return { style, isMeasured, round, isMissing }
  }

  private filter(batch: Batch, condition: Condition): Batch {
    const { column } = condition
    const values = this.valuesOf(batch, column)
    const isMeasured = this.fields.some((field) => isNumeric(field) && isSameColumn(field.column, column))
    const test = testOf(condition, this.comparison(values, isMeasured))
    let incomparable = false
    const passed = rowsOf(batch, (row) => {
      const verdict = test(values[row])
      if (verdict === AMBIGUOUS) throw this.ambiguous(column, batch.positionOf(row))
      incomparable ||= verdict === 'incomparable'
      return verdict === true
    })
    if (incomparable) {
      const kind = condition.number === undefined ? 'written like the value it is compared with' : 'a number'
      this.warnings.add(`--where left out rows in which "${column}" is not ${kind}.`)
    }
    const mayDiffer = !isMeasured && condition.number !== undefined && !isOrdering(condition.operator)
    if (mayDiffer && Array.prototype.includes.call(values, `${condition.text}.0`)) {
      this.warnings.add(`--where compares "${column}" as text, so ${condition.text}.0 is not ${condition.text}.`)
    }
    return passed
  }

  private skipMissing(batch: Batch, field: Field): Batch {
    const values = this.valuesOf(batch, field.column)
    const { isMissing } = this.comparison(values, isNumeric(field))
    return rowsOf(batch, (row) => {
      const value = values[row]
      if (typeof value === 'number' && !Number.isFinite(value)) return false
      const text = textOf(value)
      return text === undefined || !isMissing(value, text)
    })
  }

  /** Keys that `keys` would leave as they are need never be made into strings. */
  private pooledKeys(batch: Batch, { column, type, required, listed, isTime }: Field): ArrowVector | undefined {
    const place = this.wanted.indexOf(column)
    const pool = batch.pools?.[place]
    if (!pool || type === 'label' || required || isTime || this.markers.length > 0) return undefined
    return listed && pool.mayHoldNumbers ? undefined : pool.vectorOf(batch.columns[place])
  }

  private keys(batch: Batch, { column, type, required, listed, isTime }: Field): Column {
    const values = this.valuesOf(batch, column)
    const { isMissing } = this.comparison(values, false)
    if (values instanceof Float32Array && type !== 'label') {
      // The library rounds the public keys to 32 bits for such a column.
      return this.markers.length === 0
        ? values
        : values.map((value) => (isMissing(value, String(value)) ? Number.NaN : value))
    }
    // Most batches are text that is read as it stands, and need no copy.
    if (this.markers.length === 0 && !isTime && areTidyTexts(values, listed !== undefined)) return values
    const respell = listed && listedSpelling(listed, this.style)
    const keepsIntegers = type !== 'label' && this.markers.length === 0 && !listed?.spellings.size
    const keys: (string | number | bigint | Date | null)[] = new Array(batch.rows)
    for (let row = 0; row < keys.length; row++) {
      const value = values[row]
      if (typeof value !== 'string') {
        if (keepsIntegers && (typeof value === 'bigint' || Number.isSafeInteger(value))) {
          keys[row] = value as number | bigint
          continue
        }
        if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
          const fault = 'is a number too large to be told from its neighbours'
          throw this.fault(column, batch.positionOf(row), fault, 'Store it as text.')
        }
      }
      const text = textOf(value)
      if (text === undefined) throw this.nested(column, batch.positionOf(row), value)
      const key = respell ? respell(value, text) : text
      if (type !== 'label' && (isMissing(value, text) || (key !== text && isMissing(value, key)))) {
        if (required) throw this.missing(column, batch.positionOf(row))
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
      this.warnings.add(
        `Numbers in "${column}" were read as milliseconds since 1970, so some fell before 1974. ${advice}`,
      )
    }
    return keys
  }

  private numbers(batch: Batch, field: Field): Column {
    const { column } = field
    const values = this.valuesOf(batch, column)
    const { isMissing } = this.comparison(values, true)
    const numbers = values instanceof Float32Array ? new Float32Array(batch.rows) : new Float64Array(batch.rows)
    for (let row = 0; row < numbers.length; row++) {
      const value = this.number(values[row], isMissing, column, batch, row)
      if (Number.isNaN(value)) {
        if (field.required) throw this.missing(column, batch.positionOf(row))
      } else if (field.type === 'integer' && !Number.isSafeInteger(value)) {
        throw Number.isInteger(value)
          ? this.fault(column, batch.positionOf(row), 'is beyond the limit of 2^53 for a whole number')
          : this.fault(column, batch.positionOf(row), 'is not a whole number', field.fractionAdvice)
      }
      numbers[row] = value
    }
    return numbers
  }

  /** NaN if it is missing. */
  private number(
    field: unknown,
    isMissing: Comparison['isMissing'],
    column: string,
    batch: Batch,
    row: number,
  ): number {
    if (typeof field === 'number') {
      return Number.isFinite(field) && !(this.markers.length > 0 && isMissing(field, String(field)))
        ? field
        : Number.NaN
    }
    const text = textOf(field)
    if (text === undefined) throw this.nested(column, batch.positionOf(row), field)
    if (isMissing(field, text)) return Number.NaN
    const value = parseNumber(text, this.style)
    if (value === AMBIGUOUS) throw this.ambiguous(column, batch.positionOf(row))
    const { decimal } = this.style
    if (Number.isFinite(value)) {
      if (!decimal) this.marks.see(text)
      return value
    }
    throw this.fault(
      column,
      batch.positionOf(row),
      decimal ? `is not a number with a decimal ${decimal === '.' ? 'point' : 'comma'}` : 'is not a number',
      'A number has no unit, brackets or other text, and its sign comes first. If the text stands for a missing value, name it with --missing-marker, and give --skip-missing to leave such rows out.',
    )
  }

  private missing(column: string, position: number): LaplaceError {
    return this.fault(column, position, 'is missing', '--skip-missing leaves such rows out.')
  }

  private nested(column: string, position: number, field: unknown): LaplaceError {
    const paths = pathsIn(field, column).slice(0, MOST_PATHS_SUGGESTED)
    const advice = `Give the path to one value in it${paths.length > 0 ? `, such as ${paths.join(' or ')}` : ''}.`
    return this.fault(column, position, 'is a list or an object', advice)
  }

  private ambiguous(column: string, position: number): LaplaceError {
    const fault = 'is ambiguous: the mark before its last three digits may set off thousands or decimals'
    return this.fault(column, position, fault, 'Give --decimal point or --decimal comma.')
  }

  private fault(column: string, position: number, fault: string, advice?: string): LaplaceError {
    const hint = this.table.hint?.(this.wanted.indexOf(column), position)
    const sentences = [
      `"${column}" on ${this.table.positionName} ${position} of ${this.table.name} ${fault}.`,
      advice,
      hint,
    ]
    return new LaplaceError('INVALID_VALUE', sentences.filter(Boolean).join(' '))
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

function rowsOf(batch: Batch, keep: (row: number) => boolean): Batch {
  const rows: number[] = []
  for (let row = 0; row < batch.rows; row++) if (keep(row)) rows.push(row)
  if (rows.length === batch.rows) return batch
  const columns = batch.columns.map((column) => {
    const kept = rows.map((row) => column[row])
    return column instanceof Float32Array ? new Float32Array(kept as number[]) : kept
  })
  return { rows: rows.length, columns, pools: batch.pools, positionOf: (row) => batch.positionOf(rows[row]) }
}
