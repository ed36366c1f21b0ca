// Hands rows to DuckDB, which holds them, on disk if need be, until the cap is applied.
//
// Numbers cross to it thousands at a time, but each blob takes a call of its own. So a unit of up to 12 bytes travels as
// four integers, in one table, and only a longer one as a blob, in another.
import { ABSENT } from '../../columns/column.js'
import { PackedKeys, sizeOf, TEXT } from '../../columns/numbering/packed-keys.js'
import { packUnits, type UnitColumn } from '../../columns/units.js'
import type { Label } from '../../sql/dialect.js'
import type { Appender } from './appender.js'
import type { ColumnType, Database } from './database.js'

export const ROWS_VIEW = 'input'

const WORDS = ['unit_0', 'unit_1', 'unit_2', 'unit_3']
const [HIGH, LOW, BYTES] = ['unit_high', 'unit_low', 'unit_bytes']
/** Two rows have the same unit exactly if they agree in all of these. */
export const UNIT_LABELS: readonly Label[] = [
  { name: HIGH, type: 'bigint' },
  { name: LOW, type: 'bigint' },
  { name: BYTES, type: 'bytes' },
]

/** Two words as one 64-bit integer, since fewer columns sort faster. */
const joined = (upper: string, lower: string): string =>
  `${upper}::BIGINT * 4294967296 + (${lower}::BIGINT & 4294967295)`

/** Rows that have a unit, some integers and some doubles. */
export class RowTable {
  readonly #keys = new PackedKeys(0)

  private constructor(
    private readonly short: Appender,
    private readonly long: Appender,
  ) {}

  static async create(database: Database, integers: readonly string[], doubles: readonly string[]): Promise<RowTable> {
    const typed = (names: readonly string[], type: ColumnType): [string, ColumnType][] =>
      names.map((name) => [name, type])
    const others = [...typed(integers, 'INTEGER'), ...typed(doubles, 'DOUBLE')]
    const short = await database.createTable('short_units', [...others, ...typed(WORDS, 'INTEGER')])
    const long = await database.createTable('long_units', [...others, [BYTES, 'BLOB']])
    const values = [...integers, ...doubles.map((name) => `nullif(${name}, 'NaN'::DOUBLE) AS ${name}`)]
    const unit = [
      `${joined(WORDS[0], WORDS[1])} AS ${HIGH}`,
      `${joined(WORDS[2], WORDS[3])} AS ${LOW}`,
      `''::BLOB AS ${BYTES}`,
    ]
    await database.run(`CREATE VIEW ${ROWS_VIEW} AS
      SELECT ${[...values, ...unit]} FROM short_units UNION ALL SELECT ${[...values, 0, 0, BYTES]} FROM long_units`)
    return new RowTable(short, long)
  }

  /** Adds the rows that have a cell. A row that is skipped for having no unit loses its cell. */
  add(units: UnitColumn, cells: Int32Array, integers: readonly Int32Array[], doubles: readonly Float64Array[]): void {
    const keys = this.#keys
    const columns = [...integers, ...doubles]
    let first = 0
    for (const chunk of units.column) {
      packUnits(units, chunk, first, cells, keys, (start, end) => {
        const { words } = keys
        for (let row = start, at = 0; row < end; row++, at += sizeOf(words[at])) {
          if (cells[row] !== ABSENT) this.#addRow(words, at, columns, row)
        }
      })
      first += chunk.rows
    }
  }

  /** No query sees the last rows until this is called. */
  finish(): void {
    this.short.close()
    this.long.close()
  }

  #addRow(words: Int32Array, at: number, columns: readonly ArrayLike<number>[], row: number): void {
    const [tag, end] = [words[at], at + sizeOf(words[at])]
    // A text's tag is moved over its hash, which adds nothing. The tag holds the length, so padding makes no two alike.
    const start = tag >= TEXT ? at + 1 : at
    words[start] = tag
    const table = end - start <= WORDS.length ? this.short : this.long
    for (const column of columns) table.add(column[row])
    if (table === this.long)
      table.add({ bytes: Buffer.from(new Uint8Array(words.buffer, words.byteOffset + 4 * start, 4 * (end - start))) })
    else for (let word = start; word < start + WORDS.length; word++) table.add(word < end ? words[word] : 0)
    table.endRow()
  }
}
