// Runs a query, reads its result, and proves that all of it came, once.
import { describeType, listInWords } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { ABSENT } from '../columns/column.js'
import { MOST_KEYS } from '../columns/numbering/key-table.js'
import { MOST_PLACES } from '../exact/run-selection.js'
import { CellNumbers } from '../tables/keys/cell-numbers.js'
import { isCoded } from '../tables/keys/domain.js'
import type { Plan } from '../tables/plan/plan.js'
import { type KeyReader, TrueCells } from '../tables/tally/true-cells.js'
import { namesOf } from './caps.js'
import { NO_KEY } from './cells.js'
import type { Job, SqlRows, SqlSource } from './options.js'
import type { Query } from './query.js'
import { writeQuery } from './query.js'

const PAGE_ROWS = 4096

export interface FetchedCells extends TrueCells {
  /** The counts of all the cells together, even if the plan releases none. */
  readonly records: bigint
}

export function fetchTrueCells(job: Job, run: SqlSource['run']): Promise<FetchedCells> {
  return collectCells(job.plan, writeQuery(job), run)
}

/** With `keyOf`, the labels of a domain that is not dense are codes that it knows, in place of keys. */
export async function collectCells(
  plan: Plan,
  query: Query,
  run: SqlSource['run'],
  keyOf?: KeyReader,
): Promise<FetchedCells> {
  const collector = new CellCollector(plan, query, keyOf)
  for await (const item of itemsOf(query, run)) collector.add(item)
  return collector.finish()
}

/** What the client gives. Only its own errors pass through the `catch`, and leaving the loop early closes it. */
async function* itemsOf({ sql, refusals }: Query, run: SqlSource['run']): AsyncGenerator<unknown> {
  let rows: SqlRows
  try {
    rows = await run(sql)
    if (Symbol.asyncIterator in Object(rows) || (typeof rows === 'object' && Symbol.iterator in Object(rows))) {
      return yield* rows
    }
  } catch (thrown) {
    throw refusals.explain(thrown)
  }
  const message = `run must give an array or an iterable of rows, or a promise of one, but it gave ${describeType(rows)}.`
  throw new LaplaceError('INVALID_OPTION', message)
}

/** Takes in the rows of a `Query`. */
class CellCollector {
  readonly #columns: readonly string[]
  readonly #numbers: CellNumbers
  readonly #cells: TrueCells
  /** A bit a cell where that tells the rows apart, and otherwise the labels of each row. */
  readonly #seen: Uint8Array | Set<string>
  /** For each dimension, the keys so far and the code of each. */
  readonly #keys: readonly { list: (string | number)[]; codes: Map<string | number, number> }[]
  /** Rows that wait to be added together. */
  readonly #page: { codes: number[]; points: number[]; totals: bigint[] }[] = []
  #received: readonly bigint[]
  #stated: readonly bigint[] | undefined

  constructor(
    private readonly plan: Plan,
    private readonly query: Query,
    private readonly keyOf: KeyReader | undefined,
  ) {
    const { domain } = plan
    this.#columns = [...namesOf(query.labels), ...query.totals]
    this.#numbers = new CellNumbers(domain)
    this.#keys = domain.dimensions.map(() => ({ list: [], codes: new Map() }))
    this.#cells = new TrueCells(plan, this.#numbers, keyOf ?? ((axis, code) => this.#keys[axis].list[code] ?? code))
    this.#seen = domain.isDense && query.points === 0 ? new Uint8Array(Math.ceil(domain.size / 8)) : new Set()
    this.#received = query.totals.map(() => 0n)
  }

  /** Takes in a row, or an array of them. */
  add(item: unknown): void {
    const isPage = Array.isArray(item) && (item.length === 0 || (typeof item[0] === 'object' && item[0] !== null))
    if (isPage) for (const row of item) this.#addRow(row)
    else this.#addRow(item)
  }

  /** The true cells, if the rows add up to the engine's own totals. */
  finish(): FetchedCells {
    this.#addPage()
    if (this.#received.every((total, at) => total === this.#stated?.[at])) {
      return Object.assign(this.#cells, { records: this.#received[1] })
    }
    throw damaged(
      'is incomplete',
      'run must give every row of every page, and throw if the engine reports an error, even in a later page.',
    )
  }

  #addRow(row: unknown): void {
    const fields = this.#fieldsOf(row)
    const labels = fields.slice(0, this.query.labels.length)
    const totals = fields.slice(labels.length).map(integerOf)
    if (labels.every((label) => label === null)) {
      if (this.#stated !== undefined) throw repeated()
      this.#stated = totals
      return
    }
    if (totals[0] !== 1n || totals[1] < 0n) throw foreign()
    const codes = this.#codesOf(labels)
    const points = labels.slice(codes.length).map((point) => (point === null ? ABSENT : indexOf(point, MOST_PLACES)))
    this.#markSeen(codes[0], labels)
    this.#received = this.#received.map((total, at) => total + totals[at])
    if (this.#page.push({ codes, points, totals }) === PAGE_ROWS) this.#addPage()
  }

  #addPage(): void {
    const page = this.#page.splice(0)
    const codesIn = (axis: number): Int32Array => Int32Array.from(page, ({ codes }) => codes[axis])
    const cells = this.plan.domain.isDense ? codesIn(0) : this.#numbers.find(page.length, codesIn)
    this.#cells.addTotals(cells, (part) => {
      const column = this.query.columnOf.get(part) as number
      if (!part.countsPoints) return { totals: page.map(({ totals }) => totals[column]) }
      return { totals: page.map(({ totals }) => totals[1]), points: page.map(({ points }) => points[column]) }
    })
  }

  #fieldsOf(row: unknown): unknown[] {
    const columns = this.#columns
    if (Array.isArray(row)) {
      if (row.length === columns.length) return row
    } else if (typeof row === 'object' && row !== null && columns.every((name) => name in row)) {
      return columns.map((name) => (row as Record<string, unknown>)[name])
    }
    throw damaged(
      `holds ${describeType(row)} that is not one of its rows`,
      `run must give each row as an array or an object, with the columns ${listInWords(columns)}.`,
    )
  }

  #markSeen(cell: number, labels: readonly unknown[]): void {
    const seen = this.#seen
    if (seen instanceof Set) {
      const before = seen.size
      if (before === MOST_KEYS) {
        const message = `The query gives more than ${MOST_KEYS} rows. Use coarser keys, or a larger step for a quantile.`
        throw new LaplaceError('LIMIT_EXCEEDED', message)
      }
      if (seen.add(labels.join()).size === before) throw repeated()
    } else {
      if (seen[cell >> 3] & (1 << (cell & 7))) throw repeated()
      seen[cell >> 3] |= 1 << (cell & 7)
    }
  }

  /** The cell of a dense domain, or else a code for each dimension. */
  #codesOf(labels: readonly unknown[]): number[] {
    const { domain } = this.plan
    if (domain.isDense) return [indexOf(labels[0], domain.size)]
    if (this.keyOf) return domain.dimensions.map((_, axis) => indexOf(labels[axis], 2 ** 31))
    return domain.dimensions.map((dimension, axis) => {
      const [label, raised] = [labels[axis], dimension.isOptional ? 1 : 0]
      const isUnknown = dimension.kind === 'unknown'
      if (raised && (isUnknown ? String(label).toUpperCase() === NO_KEY : integerOf(label) === 0n)) return 0
      const key = isUnknown ? textOf(label) : indexOf(label, dimension.size) - raised
      if (!isCoded(dimension)) return (key as number) + raised
      const { list, codes } = this.#keys[axis]
      const code = codes.get(key) ?? list.push(key) - 1
      codes.set(key, code)
      return code + raised
    })
  }
}

/** Some clients turn text into numbers. One that may have been rounded on the way is refused. */
function integerOf(field: unknown): bigint {
  const isExact =
    typeof field === 'string' ? /^-?\d{1,39}$/.test(field) : typeof field === 'bigint' || Number.isSafeInteger(field)
  if (isExact) return BigInt(field as string)
  throw foreign()
}

function indexOf(field: unknown, size: number): number {
  const index = Number(integerOf(field))
  if (index >= 0 && index < size) return index
  throw foreign()
}

/** Keys travel in hexadecimal because clients alter text: some drop a leading BOM, or all that follows a NUL. */
function textOf(field: unknown): string {
  if (typeof field !== 'string' || !/^[\da-f]*$/i.test(field) || field.length % 2 === 1) throw foreign()
  try {
    return decodeURIComponent(field.replace(/../g, '%$&'))
  } catch {
    throw foreign()
  }
}

function repeated(): LaplaceError {
  return damaged('repeats a row', 'run must give each page once, and must not start again after it has given some.')
}

function foreign(): LaplaceError {
  return damaged('holds a field that the query cannot give', 'run must pass each field on as the text that it is.')
}

function damaged(fault: string, remedy: string): LaplaceError {
  return new LaplaceError('ENGINE_FAILED', `The result of the query ${fault}, so nothing was released. ${remedy}`)
}
