// Reads a table with one row for each key, and sorts it: the order it came in may be its true ranking.
import { getHeapStatistics } from 'node:v8'
import { LaplaceError } from '../../base/errors.js'
import { KeyTable, MOST_KEYS } from '../../columns/numbering/key-table.js'
import type { Column, Field, Tally } from '../../read/records.js'
import { looksLikeTotal } from '../../read/values.js'
import { nameOf } from '../input/bytes.js'
import { readSource, type Source } from '../input/source.js'
import { figure } from '../output/terminal.js'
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
  readonly tally: Tally
}

export async function readCountedTable(
  source: Source,
  by: readonly string[],
  measured: readonly string[],
  real: boolean,
  session: Session,
): Promise<CountedTable> {
  const file = nameOf(source.path)
  const fields: Field[] = [
    ...by.map((column): Field => ({ column, type: 'label' })),
    ...measured.map((column): Field => ({ column, type: real ? 'number' : 'integer', required: true })),
  ]
  const tables = by.map(() => new KeyTable(MOST_KEYS, `${file} has too many distinct keys.`))
  const ids: number[][] = by.map(() => [])
  const values: number[] = []
  const positions: number[] = []
  let positionName = ''
  let room = getHeapStatistics().heap_size_limit - RESERVED_BYTES

  const tally = await readSource(source, fields, session, (records) => {
    const columns = records.columns as readonly Column[]
    positionName = records.positionName
    for (let row = 0; row < records.rows; row++) {
      positions.push(records.positionOf(row))
      for (let place = 0; place < columns.length; place++) {
        const field = columns[place][row]
        if (place >= by.length) {
          values.push(field as number)
          continue
        }
        const known = tables[place].size
        ids[place].push(tables[place].idOf(field, true))
        if (tables[place].size > known) room -= KEY_BYTES + 4 * (field as string).length
      }
    }
    room -= records.rows * (ROW_BYTES + FIELD_BYTES * fields.length)
    if (room < 0 || positions.length * fields.length > MAX_FIELDS) {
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
  })

  const texts = tables.map((table) => Array.from({ length: table.size }, (_, id) => table.textOf(id)))
  // Each pass is stable, so sorting by the last column first leaves the rows sorted by all.
  const order = ids.reduceRight(
    (rows, column, place) => sortedBy(rows, column, texts[place]),
    positions.map((_, row) => row),
  )
  const repeat = order.findIndex((row, at) => at > 0 && ids.every((column) => column[row] === column[order[at - 1]]))
  if (repeat > 0) {
    const [first, second] = [order[repeat - 1], order[repeat]].map((row) => `${positionName} ${positions[row]}`)
    throw new LaplaceError(
      'INVALID_VALUE',
      `The key on ${first} of ${file} is repeated on ${second}. --by must name every column that tells rows apart. ` +
        'To add such rows up, use histogram --counted.',
    )
  }
  if (texts.some((column) => column.some(looksLikeTotal))) {
    session.warnings.add('A key looks like a total. Leave it out with --where, or count it in --sensitivity.')
  } else if (texts.some((column) => column.includes(''))) {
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
