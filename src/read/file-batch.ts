// Some rows of a file as a batch. Each column is read when, and as, a target asks for it.
import { LaplaceError } from '../base/errors.js'
import type { Batch, KeyList } from '../columns/batch.js'
import { type Clock, hoursIn } from '../columns/clock.js'
import { ABSENT, type Column, isFloat32, NULL } from '../columns/column.js'
import { mapRows, pickRows } from '../columns/dictionary.js'
import type { Refuse } from '../columns/numbers.js'
import type { Need } from '../columns/target.js'
import { Fields, NOT_A_NUMBER, type Syntax } from './fields/fields.js'
import { keysOf, unitsOf } from './fields/keys.js'
import { Rematcher } from './fields/rematch.js'
import type { RawFile, RawRows, Request } from './raw.js'
import { isAskedFor } from './totals.js'
import { type Filter, passingRows } from './where.js'

/** What all the batches of a file share. */
export interface BatchContext {
  readonly file: Omit<RawFile, 'parts'>
  readonly request: Request
  readonly needs: readonly Need[]
  readonly syntax: Syntax
  readonly rematchers: WeakMap<KeyList, Rematcher>
}

export class FileBatch implements Batch {
  readonly rows: number
  readonly skipsMissing: boolean
  /** The line that a row starts on, or its number where there are no lines. */
  readonly positionOf: (row: number) => number
  /** Such as "line 7 of a.csv". It keeps none of the rows alive. */
  readonly placeAt: (position: number) => string
  readonly #context: BatchContext
  readonly #raw: RawRows
  readonly #fields: Map<string, Fields> = new Map()
  readonly #numbers: Map<string, Float64Array> = new Map()

  constructor(context: BatchContext, raw: RawRows) {
    this.rows = raw.rows
    this.skipsMissing = Boolean(context.request.settings.skipMissing)
    this.positionOf = raw.positionOf
    this.placeAt = placesIn(context.file)
    this.#context = context
    this.#raw = raw
  }

  /** The rows that pass the filters. */
  picked(filters: readonly Filter[]): FileBatch {
    if (filters.length === 0) return this
    const refuse = (name: string, row: number, problem: string): Error => this.fault(name, row, problem)
    const rows = passingRows(filters, this.rows, (name) => this.#fieldsOf(name), refuse)
    if (rows.length === this.rows) return this
    const { columns, totals = [], positionOf } = this.#raw
    const newRows = new Map(totals.length > 0 ? Array.from(rows, (row, at) => [row, at]) : [])
    return new FileBatch(this.#context, {
      rows: rows.length,
      columns: columns.map((chunk) => pickRows(chunk, rows)),
      totals: totals.flatMap((total) =>
        newRows.has(total.row) ? { ...total, row: newRows.get(total.row) as number } : [],
      ),
      positionOf: (row) => positionOf(rows[row]),
    })
  }

  keys(name: string): Column {
    return [keysOf(this.#fieldsOf(name), this.#refusing(name))]
  }

  units(name: string): Column {
    return [unitsOf(this.#fieldsOf(name), this.#refusing(name))]
  }

  /** Keys as text, in which nothing counts as missing. */
  labels(name: string): string[] {
    const fields = this.#fieldsOf(name)
    const texts: string[] = []
    const places = mapRows(fields.chunk, new Int32Array(this.rows), ABSENT, (entry, row) => {
      const value = fields.valueAt(entry)
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        throw this.fault(name, row, 'is a number too large to be told from its neighbours. Store it as text.')
      }
      const text = fields.textAt(entry)
      if (text === undefined) throw this.fault(name, row, fields.whyNoValue(entry))
      return texts.push(text) - 1
    })
    return Array.from(places, (place) => texts[place] ?? '')
  }

  numbers(name: string, among?: Int32Array): Float64Array {
    if (this.#context.request.findsTotals) this.#refuseTotals(among)
    return this.#numbersOf(name)
  }

  binned(name: string): ArrayLike<number> {
    const fields = this.#fieldsOf(name)
    const numbers = this.#numbersOf(name)
    return isFloat32([fields.chunk]) ? new Float32Array(numbers) : numbers
  }

  hours(name: string, clock: Clock): Int32Array {
    const fields = this.#fieldsOf(name)
    const { epoch, assumeUtc, timeFormat, missingMarkers } = this.#context.request.settings
    const own = { ...clock, epoch: clock.epoch ?? epoch, assumeUtc: clock.assumeUtc || Boolean(assumeUtc) }
    return hoursIn([fields.chunk], this.rows, own, {
      readerOf: () => fields.timeReader(own.epoch),
      isLiteral: !timeFormat && !missingMarkers.some((marker) => /\d-\d/.test(marker)),
      refuse: (row, form) => this.fault(name, row, fields.whyNoTime(form, own)),
    })
  }

  readonly rematch = (name: string, list: KeyList, ids: Int32Array | Float64Array): void => {
    if (!ids.includes(ABSENT)) return
    const { rematchers, request } = this.#context
    const rematcher = rematchers.get(list) ?? new Rematcher(list, request.warnings)
    rematchers.set(list, rematcher)
    rematcher.rematch(this.#fieldsOf(name), ids)
  }

  placeOf(row: number): string {
    return this.placeAt(this.positionOf(row))
  }

  fault(name: string, row: number, problem: string, isMissing = false): LaplaceError {
    const { file, request } = this.#context
    const own = isMissing
      ? `is missing. ${request.settings.spell('skipMissing', true)} leaves such rows out of whatever needs it.`
      : problem
    const hint = file.hint?.(request.wanted.indexOf(name), this.#raw.positionOf(row))
    return new LaplaceError('INVALID_VALUE', `"${name}" on ${this.placeOf(row)} ${own}${hint ? ` ${hint}` : ''}`)
  }

  #numbersOf(name: string): Float64Array {
    const known = this.#numbers.get(name)
    if (known) return known
    const fields = this.#fieldsOf(name)
    const numbers = fields.plainNumbers()
    const { indices } = fields.chunk
    for (let row = nextNaN(numbers, 0); row < numbers.length; row = nextNaN(numbers, row + 1)) {
      const entry = indices ? indices[row] : row
      if (entry === NULL) continue
      numbers[row] = fields.numberAt(entry)
      if (numbers[row] === NOT_A_NUMBER) throw this.fault(name, row, fields.whyNoNumber(entry))
    }
    this.#numbers.set(name, numbers)
    return numbers
  }

  #fieldsOf(name: string): Fields {
    const { request, syntax } = this.#context
    const fields = this.#fields.get(name) ?? new Fields(name, this.#raw.columns[request.wanted.indexOf(name)], syntax)
    this.#fields.set(name, fields)
    return fields
  }

  #refusing(name: string): Refuse {
    return (row, problem) => this.fault(name, row, problem)
  }

  /** A row of totals counts people a second time, which doubles the sensitivity. One that has no cell does no harm. */
  #refuseTotals(among: Int32Array | undefined): void {
    const { needs, request } = this.#context
    const { settings } = request
    const total = this.#raw.totals?.find(
      (label) => among?.[label.row] !== ABSENT && !isAskedFor(label, needs, settings),
    )
    if (total === undefined) return
    const condition = `${total.column}!=${total.text}`
    const advice =
      total.column === '' ? 'Remove it, or leave it out with' : `Leave it out with the condition '${condition}' in`
    throw new LaplaceError(
      'INVALID_VALUE',
      `The row on ${this.placeOf(total.row)} looks like a total, and would count people twice. ${advice} ${settings.spell('where')}.`,
    )
  }
}

function placesIn({ positionName, name }: BatchContext['file']): (position: number) => string {
  return (position) => `${positionName} ${position} of ${name}`
}

function nextNaN(numbers: Float64Array, start: number): number {
  let row = start
  while (row < numbers.length && !Number.isNaN(numbers[row])) row++
  return row
}
