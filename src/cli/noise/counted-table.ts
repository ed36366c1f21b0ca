// Reads a table with one row for each key, and sorts it: the order it came in may be its true ranking.

import { getHeapStatistics } from 'node:v8'
import { LaplaceError } from '../../base/errors.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import type { Need } from '../../columns/target.js'
import type { FileBatch } from '../../read/file-batch.js'
import type { RowCounts } from '../../read/read-files.js'
import { figure } from '../../write/text.js'
import { readSource, type Source } from '../input/source.js'
import type { Session } from '../session.js'

/** Keys and values together. The whole table is held in memory. */
const MAX_FIELDS = 20_000_000
/** Bounds on the heap taken by a row, by each of its fields and by a distinct key, in bytes, until all is written. */
const [ROW_BYTES, FIELD_BYTES, KEY_BYTES] = [100, 30, 150]
/** What the young generation and the program take of the heap. */
const RESERVED_BYTES = 64 * 2 ** 20

export interface CountedTable {
  readonly rowCount: number
  /** One array for each key column, in NFC, with the rows in code-unit order. */
  readonly keys: readonly (readonly string[])[]
  /** Row after row. */
  readonly values: Float64Array
  readonly tally: RowCounts & { readonly skipped: number }
}

export function needsOf(by: readonly string[], measured: readonly string[]): Need[] {
  return [
    ...by.map((column): Need => ({ column, as: 'key' })),
    ...measured.map((column): Need => ({ column, as: 'total', least: Number.NEGATIVE_INFINITY, skipsMissing: false })),
  ]
}

export async function readCountedTable(
  source: Source,
  by: readonly string[],
  measured: readonly string[],
  real: boolean,
  session: Session,
): Promise<CountedTable> {
  const file = source.files.length === 1 ? source.files[0].name : 'the input'
  const needs = needsOf(by, measured)
  const tables = by.map(() => new KeyTable(MOST_KEYS, `${file} has too many distinct keys.`))
  const ids: number[][] = by.map(() => [])
  const values: number[] = []
  const positions: number[] = []
  /** The first row that each batch gave, and how it names a position. */
  const origins: { first: number; placeAt: FileBatch['placeAt'] }[] = []
  let skipped = 0
  let room = getHeapStatistics().heap_size_limit - RESERVED_BYTES

  function add(batch: FileBatch): void {
    const labels = by.map((column) => batch.labels(column))
    const numbers = measured.map((column) => checkedValues(batch, column, real))
    origins.push({ first: positions.length, placeAt: batch.placeAt })
    for (let row = 0; row < batch.rows; row++) {
      if (numbers.some((column) => Number.isNaN(column[row]))) {
        skipped++
        continue
      }
      positions.push(batch.positionOf(row))
      for (const column of numbers) values.push(column[row])
      for (const [place, table] of tables.entries()) {
        const known = table.size
        ids[place].push(table.idOf(labels[place][row], true))
        if (table.size > known) room -= KEY_BYTES + 4 * labels[place][row].length
      }
    }
    room -= batch.rows * (ROW_BYTES + FIELD_BYTES * needs.length)
    if (room < 0 || positions.length * needs.length > MAX_FIELDS) {
      const limit =
        room < 0
          ? "what fits Node's heap, which NODE_OPTIONS=--max-old-space-size=MB raises"
          : `${figure(MAX_FIELDS)} keys and values`
      throw new LaplaceError(
        'LIMIT_EXCEEDED',
        `noise holds its table in memory, and ${file} is past the limit of ${limit}. ` +
          'histogram --counted streams a table of any length.',
      )
    }
  }
  const tally = { ...(await readSource(source, { needs, add }, session)), skipped }

  const texts = tables.map((table) => Array.from({ length: table.size }, (_, id) => table.textOf(id)))
  // Each pass is stable, so sorting by the last column first leaves the rows sorted by all.
  const order = ids.reduceRight(
    (rows, column, place) => sortedBy(rows, column, texts[place]),
    positions.map((_, row) => row),
  )
  const repeat = order.findIndex((row, at) => at > 0 && ids.every((column) => column[row] === column[order[at - 1]]))
  if (repeat > 0) {
    const [first, second] = [order[repeat - 1], order[repeat]].map((row) =>
      origins.findLast((origin) => origin.first <= row)?.placeAt(positions[row]),
    )
    throw new LaplaceError(
      'INVALID_VALUE',
      `The key on ${first} is repeated on ${second}. --by must name every column that tells rows apart. ` +
        'To add such rows up, use histogram --counted.',
    )
  }
  if (texts.some((column) => column.includes(''))) {
    session.warnings.add(
      'A key is empty. If its row is a total, leave it out with --where, or count it in --sensitivity.',
    )
  }
  if (tally.skipped > 0) {
    session.warnings.add('--skip-missing left keys out. If they were blanked for being small, their absence tells so.')
  }

  const width = measured.length
  const sorted = new Float64Array(values.length)
  for (let cell = 0; cell < sorted.length; cell++) {
    sorted[cell] = values[order[Math.floor(cell / width)] * width + (cell % width)]
  }
  const keys = ids.map((column, place) => order.map((row) => texts[place][column[row]]))
  return { rowCount: order.length, keys, values: sorted, tally }
}

/** NaN where a row is skipped for a missing value. */
function checkedValues(batch: FileBatch, column: string, real: boolean): Float64Array {
  const values = batch.numbers(column)
  for (const [row, value] of values.entries()) {
    if (Number.isNaN(value)) {
      if (!batch.skipsMissing) throw batch.fault(column, row, 'is missing.', true)
    } else if (!real && !Number.isSafeInteger(value)) {
      throw batch.fault(column, row, 'is not a whole number within 2^53 of 0. For values with fractions, give --real.')
    }
  }
  return values
}

/** A stable counting sort of rows by the text of their ids, so that only distinct keys are ever compared. */
function sortedBy(rows: readonly number[], ids: readonly number[], texts: readonly string[]): number[] {
  const next = new Int32Array(texts.length)
  for (const id of ids) next[id]++
  let start = 0
  for (const id of texts.map((_, id) => id).sort((a, b) => (texts[a] < texts[b] ? -1 : 1))) {
    const count = next[id]
    next[id] = start
    start += count
  }
  const sorted = rows.slice()
  for (const row of rows) sorted[next[ids[row]]++] = row
  return sorted
}
