// Reads the result of a query, and proves that all of it came, once.
import { describeType, listInWords } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { withRoom } from '../base/growth.js'
import { MOST_KEYS } from '../histogram/keys/domain.js'
import type { Plan } from '../histogram/plan/plan.js'
import { emptyCells, type TrueCells } from '../histogram/release/noising.js'
import { namesOf } from './caps.js'
import type { Label } from './dialect.js'

interface Totals {
  cells: bigint
  records: bigint
  steps: bigint
}

const TOTALS = ['cells', 'records', 'steps'] as const

export interface FetchedCells extends TrueCells {
  /** The counts of all the cells together, even if the plan releases none. */
  readonly records: bigint
}

/** Takes in the rows of a `Query`. */
export class CellCollector {
  readonly #plan: Plan
  readonly #labels: readonly Label[]
  readonly #columns: readonly string[]
  readonly #cells: { -readonly [Field in keyof TrueCells]: TrueCells[Field] }
  /** For public keys, a bit a cell. For unknown ones, the labels of each cell. */
  readonly #seen: Uint8Array | Set<string>
  readonly #received: Totals = { cells: 0n, records: 0n, steps: 0n }
  #stated: Totals | undefined

  constructor(plan: Plan, labels: readonly Label[]) {
    const { domain } = plan
    this.#plan = plan
    this.#labels = labels
    this.#columns = [...namesOf(labels), ...TOTALS]
    this.#cells = domain.isPublic
      ? emptyCells(plan, domain.size)
      : { ...emptyCells(plan, 0), keys: labels.map(() => []) }
    this.#seen = domain.isPublic ? new Uint8Array(Math.ceil(domain.size / 8)) : new Set()
  }

  /** Takes in a row, or an array of them. */
  add(item: unknown): void {
    const isPage = Array.isArray(item) && (item.length === 0 || (typeof item[0] === 'object' && item[0] !== null))
    if (isPage) for (const row of item) this.#addRow(row)
    else this.#addRow(item)
  }

  /** The true cells, if the rows add up to the engine's own totals. */
  finish(): FetchedCells {
    const stated = this.#stated
    if (stated !== undefined && TOTALS.every((total) => stated[total] === this.#received[total])) {
      return { ...this.#cells, records: stated.records }
    }
    throw damaged(
      'is incomplete',
      'run must give every row of every page, and throw if the engine reports an error, even in a later page.',
    )
  }

  #addRow(row: unknown): void {
    const fields = this.#fieldsOf(row)
    const labels = fields.slice(0, this.#labels.length)
    const [cells, records, steps] = fields.slice(labels.length).map(integerOf)
    if (labels.every((label) => label === null)) {
      if (this.#stated !== undefined) throw repeated()
      this.#stated = { cells, records, steps }
      return
    }
    if (cells !== 1n || records < 0n) throw foreign()
    const seen = this.#seen
    const cell = seen instanceof Set ? this.#foundCell(seen, labels) : this.#publicCell(seen, labels[0])
    // A count stops at 2⁵³ − 1, as it does in memory.
    if (this.#cells.counts) this.#cells.counts[cell] = Math.min(Number(records), Number.MAX_SAFE_INTEGER)
    this.#cells.sums?.set(cell, steps)
    this.#received.cells++
    this.#received.records += records
    this.#received.steps += steps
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

  #publicCell(seen: Uint8Array, label: unknown): number {
    const cell = indexOf(label, (this.#plan.domain as { size: number }).size)
    if (seen[cell >> 3] & (1 << (cell & 7))) throw repeated()
    seen[cell >> 3] |= 1 << (cell & 7)
    return cell
  }

  #foundCell(seen: Set<string>, labels: readonly unknown[]): number {
    const cell = seen.size
    if (cell === MOST_KEYS) {
      throw new LaplaceError(
        'LIMIT_EXCEEDED',
        `There are more than ${MOST_KEYS} distinct unknown keys. Use coarser keys.`,
      )
    }
    if (seen.add(labels.join()).size === cell) throw repeated()
    for (const [axis, dimension] of this.#plan.domain.dimensions.entries()) {
      const key = dimension.kind === 'unknown' ? textOf(labels[axis]) : indexOf(labels[axis], dimension.size)
      ;(this.#cells.keys as (string | number)[][])[axis].push(key)
    }
    this.#cells.counts = withRoom(this.#cells.counts as Float64Array, cell + 1)
    this.#cells.sums?.reserve(cell + 1)
    return cell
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
