// Records that come one after another, as rows or as batches.
import { typedArrayName } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { isArrowTable, isArrowVector } from './arrow.js'
import { chunkOf } from './column.js'
import { isBytes } from './key-text.js'
import { batchOf, missingColumn, readBatch } from './records.js'
import { columnsOf, type Fill, type Target } from './target.js'

const ROWS_IN_BATCH = 2 ** 16

function isIterable(value: unknown): boolean {
  return typeof value === 'object' && value !== null && (Symbol.asyncIterator in value || Symbol.iterator in value)
}

export function checkNotStream(records: unknown): void {
  if (!isIterable(records) || Array.isArray(records) || ArrayBuffer.isView(records) || isArrowTable(records)) return
  throw invalidInput('add takes one batch of records. For an iterable or a stream, await addAll(source).')
}

export async function addAll(fill: Fill, source: unknown): Promise<void> {
  if (!isIterable(source)) {
    const hint = describeType(source) === 'a Promise' ? 'Await it first.' : 'For one batch of columns, use add.'
    throw invalidInput(`addAll takes an iterable or an async iterable, but got ${describeType(source)}. ${hint}`)
  }
  const items = (isArrowTable(source) ? [source] : source) as Iterable<unknown> | AsyncIterable<unknown>
  await fill(async (target, begin) => {
    const stream = new Stream(target)
    begin()
    // `for await` would wait for a turn of the event loop at every row.
    if (Symbol.asyncIterator in items) for await (const item of items) stream.add(item)
    else for (const item of items) stream.add(item)
    stream.finish()
  })
}

/** Gathers rows into batches. Their fields are copied at once, since a cursor may reuse its row. */
class Stream {
  readonly #names: readonly string[]
  #columns: unknown[][]
  /** The columns that no row has had so far, and the fields of the first row. */
  readonly #unseen: Set<string>
  #fields: readonly string[] = []
  #items = 0
  #waiting = 0
  #holdsBatches = false

  constructor(private readonly target: Target) {
    this.#names = columnsOf(target.needs)
    this.#columns = this.#names.map(() => [])
    this.#unseen = new Set(this.#names)
  }

  add(item: unknown): void {
    const isBatch = holdsBatch(item, this.#items)
    if (this.#items === 0) [this.#holdsBatches, this.#fields] = [isBatch, isBatch ? [] : Object.keys(item as object)]
    // Otherwise one row whose fields were all lists could count as many.
    if (isBatch !== this.#holdsBatches) {
      const [is, are] = isBatch ? ['a batch', 'rows'] : ['a row', 'batches']
      throw invalidInput(`Item ${this.#items} is ${is}, but those before it are ${are}. Give addAll one or the other.`)
    }
    this.#items++
    if (isBatch) this.target.add(readBatch(item, this.#names))
    else this.#addRow(item as Record<string, unknown>)
  }

  finish(): void {
    if (this.#holdsBatches || this.#items === 0) return
    for (const name of this.#unseen) throw missingColumn(name, this.#fields)
    this.#flush()
  }

  #addRow(row: Record<string, unknown>): void {
    for (const [at, name] of this.#names.entries()) {
      // A row may have getters on its prototype, but what every object inherits is no field.
      const has = name in Object.prototype ? Object.hasOwn(row, name) : name in row
      if (has && this.#unseen.size > 0) this.#unseen.delete(name)
      this.#columns[at].push(has ? row[name] : undefined)
    }
    if (++this.#waiting === ROWS_IN_BATCH) this.#flush()
  }

  #flush(): void {
    const columns = new Map(this.#names.map((name, at) => [name, [chunkOf(this.#columns[at])]]))
    if (this.#waiting > 0) this.target.add(batchOf(this.#waiting, columns, this.#items - this.#waiting))
    this.#columns = this.#names.map(() => [])
    this.#waiting = 0
  }
}

/** An object is a batch if all of its fields are columns. */
function holdsBatch(item: unknown, index: number): boolean {
  if (Array.isArray(item) || isArrowTable(item)) return true
  if (typeof item !== 'object' || item === null || ArrayBuffer.isView(item) || item instanceof Promise) {
    const hint = typeof item === 'string' || isBytes(item) ? ' To read a file, use readInto, in laplace-dp/files.' : ''
    throw invalidInput(`Item ${index} must be a row object or a batch, but it is ${describeType(item)}.${hint}`)
  }
  let [fields, bytes] = [0, 0]
  for (const name in item) {
    const field = (item as Record<string, unknown>)[name]
    if (!(Array.isArray(field) || typedArrayName(field) !== undefined || isArrowVector(field))) return false
    fields++
    if (isBytes(field)) bytes++
  }
  if (fields === 0 || bytes < fields) return fields > 0
  throw invalidInput(
    `Every field of item ${index} is a Uint8Array, so it could be a row of bytes or a batch of small integers. ` +
      'Put a row in an array, or give a batch to add.',
  )
}

function invalidInput(message: string): LaplaceError {
  return new LaplaceError('INVALID_INPUT', message)
}
