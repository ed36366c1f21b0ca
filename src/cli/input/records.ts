// From a file to checked columns: picks the rows, then reads each field in use as text or as a number.
import { LaplaceError } from '../../base/errors.js'
import type { Session } from '../session.js'
import { type Bytes, openBytes } from './bytes.js'
import { pathsIn } from './names.js'
import { openTable } from './open.js'
import type { Batch, Dialect, Table } from './table.js'
import { AMBIGUOUS, MarkWatch, type NumberStyle, parseNumber, textOf } from './values.js'
import { type Condition, testOf } from './where.js'

const MOST_PATHS_SUGGESTED = 3

/** A file, and what the flags say about reading it. */
export interface Source {
  readonly path: string
  readonly dialect: Dialect
  readonly where: readonly Condition[]
  readonly missingMarkers: readonly string[]
  readonly skipMissing: boolean
}

export interface Field {
  readonly column: string
  /** A `label` is text in which nothing counts as missing. */
  readonly type: 'text' | 'label' | 'number' | 'integer'
  /** Whether a row without it is an error, or is skipped. Otherwise it is given as null, or as NaN for a number. */
  readonly required: boolean
  /** Said when an integer has a fraction. */
  readonly fractionAdvice?: string
}

export type Column = (string | null)[] | Float64Array

export interface Records {
  /** One for each field. */
  readonly columns: readonly Column[]
  readonly positions: readonly number[]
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

export async function readRecords(
  source: Source,
  fields: readonly Field[],
  session: Session,
  take: (records: Records) => void,
): Promise<Tally> {
  return readOpenRecords(await openBytes(source.path, session), source, fields, session, take)
}

/** The same for a file that is open already. It closes the file. */
export async function readOpenRecords(
  bytes: Bytes,
  source: Source,
  fields: readonly Field[],
  session: Session,
  take: (records: Records) => void,
): Promise<Tally> {
  const wanted = [...new Set([...fields, ...source.where].map(({ column }) => column))]
  try {
    const table = await openTable(bytes, wanted, source.dialect, session)
    const reader = new RecordReader(source, bytes.name, table, wanted, session.warnings)
    for await (const batch of table.batches) take(reader.read(batch, fields))
    const { tally, marks } = reader
    if (marks.disagree) {
      session.warnings.add(
        'Numbers such as 1.234 were read with a decimal point, though others have a decimal comma or points between ' +
          'thousands. If that is wrong, give --decimal comma.',
      )
    }
    if (tally.read === 0) session.warnings.add(`${bytes.name} has no rows.`)
    else if (tally.filteredOut === tally.read) {
      session.warnings.add('No row passed --where. Note that = compares text, and minds letter case.')
    }
    return tally
  } finally {
    bytes.close()
    session.progress.clear()
  }
}

class RecordReader {
  readonly tally: Tally = { read: 0, filteredOut: 0, skipped: 0 }
  readonly marks: MarkWatch = new MarkWatch()
  private readonly style: NumberStyle
  private readonly markers: readonly string[]

  constructor(
    private readonly source: Source,
    private readonly file: string,
    private readonly table: Table,
    private readonly wanted: readonly string[],
    private readonly warnings: Set<string>,
  ) {
    this.style = { decimal: source.dialect.decimal, pointMayGroup: table.pointMayGroup }
    this.markers = source.missingMarkers.flatMap((marker) => [marker.normalize('NFC'), marker.normalize('NFD')])
  }

  read(all: Batch, fields: readonly Field[]): Records {
    const picked = this.source.where.reduce((batch, condition) => this.filter(batch, condition), all)
    const batch = this.source.skipMissing
      ? fields.reduce((rest, field) => this.skipMissing(rest, field), picked)
      : picked
    this.tally.read += all.positions.length
    this.tally.filteredOut += all.positions.length - picked.positions.length
    this.tally.skipped += picked.positions.length - batch.positions.length
    const columns = fields.map((field) =>
      field.type === 'text' || field.type === 'label' ? this.texts(batch, field) : this.numbers(batch, field),
    )
    const { positions } = batch
    const faultAt = (column: string, row: number, fault?: string): LaplaceError =>
      fault ? this.fault(column, positions[row], fault) : this.missing(column, positions[row])
    return { columns, positions, positionName: this.table.positionName, faultAt }
  }

  private isMissing(text: string): boolean {
    return text === '' || (this.markers.length > 0 && this.markers.includes(text))
  }

  private fieldsOf(batch: Batch, column: string): ArrayLike<unknown> {
    return batch.columns[this.wanted.indexOf(column)]
  }

  private filter(batch: Batch, condition: Condition): Batch {
    const { column } = condition
    const test = testOf(condition, this.style, (text) => this.isMissing(text))
    const fields = this.fieldsOf(batch, column)
    let incomparable = false
    const passed = rowsOf(batch, (row) => {
      const verdict = test(fields[row])
      if (verdict === AMBIGUOUS) throw this.ambiguous(column, batch.positions[row])
      incomparable ||= verdict === 'incomparable'
      return verdict === true
    })
    if (incomparable) {
      const kind = condition.number === undefined ? 'written like the value it is compared with' : 'a number'
      this.warnings.add(`--where left out rows in which "${column}" is not ${kind}.`)
    }
    return passed
  }

  private skipMissing(batch: Batch, { column, required, type }: Field): Batch {
    if (!required) return batch
    const fields = this.fieldsOf(batch, column)
    return rowsOf(batch, (row) => {
      const field = fields[row]
      if (typeof field === 'number' && type !== 'text' && !Number.isFinite(field)) return false
      const text = textOf(field)
      return text === undefined || !this.isMissing(text)
    })
  }

  private texts(batch: Batch, { column, type, required }: Field): (string | null)[] {
    const fields = this.fieldsOf(batch, column)
    return batch.positions.map((position, row) => {
      const field = fields[row]
      const text = textOf(field)
      if (text === undefined) throw this.nested(column, position, field)
      if (typeof field === 'number' && Math.abs(field) > Number.MAX_SAFE_INTEGER) {
        throw this.fault(column, position, 'is a number too large to be told from its neighbours', 'Store it as text.')
      }
      if (type === 'label' || !this.isMissing(text)) return text
      if (required) throw this.missing(column, position)
      return null
    })
  }

  private numbers(batch: Batch, field: Field): Float64Array {
    const { column } = field
    const fields = this.fieldsOf(batch, column)
    const numbers = new Float64Array(fields.length)
    for (let row = 0; row < numbers.length; row++) {
      const position = batch.positions[row]
      const value = this.number(fields[row], column, position)
      if (Number.isNaN(value)) {
        if (field.required) throw this.missing(column, position)
      } else if (field.type === 'integer' && !Number.isSafeInteger(value)) {
        throw Number.isInteger(value)
          ? this.fault(column, position, 'is beyond the limit of 2^53 for a whole number')
          : this.fault(column, position, 'is not a whole number', field.fractionAdvice)
      }
      numbers[row] = value
    }
    return numbers
  }

  /** NaN if it is missing. */
  private number(field: unknown, column: string, position: number): number {
    if (typeof field === 'number') {
      return Number.isFinite(field) && !(this.markers.length > 0 && this.isMissing(String(field))) ? field : Number.NaN
    }
    const text = textOf(field)
    if (text === undefined) throw this.nested(column, position, field)
    if (this.isMissing(text)) return Number.NaN
    const value = parseNumber(text, this.style)
    if (value === AMBIGUOUS) throw this.ambiguous(column, position)
    const { decimal } = this.style
    if (Number.isFinite(value)) {
      if (!decimal) this.marks.see(text)
      return value
    }
    throw this.fault(
      column,
      position,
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
    const sentences = [`"${column}" on ${this.table.positionName} ${position} of ${this.file} ${fault}.`, advice, hint]
    return new LaplaceError('INVALID_VALUE', sentences.filter(Boolean).join(' '))
  }
}

function rowsOf(batch: Batch, keep: (row: number) => boolean): Batch {
  const rows: number[] = []
  for (let row = 0; row < batch.positions.length; row++) if (keep(row)) rows.push(row)
  if (rows.length === batch.positions.length) return batch
  return {
    columns: batch.columns.map((column) => rows.map((row) => column[row])),
    positions: rows.map((row) => batch.positions[row]),
  }
}
