// Reads a table with one row for each key, and sorts it: the order it came in may be its true ranking.
import { LaplaceError } from '../../base/errors.js'
import { nameOf } from '../input/bytes.js'
import { type Field, readRecords, type Source, type Tally } from '../input/records.js'
import { looksLikeTotal } from '../input/values.js'
import { figure } from '../output/terminal.js'
import type { Session } from '../session.js'

/** Keys and values together. The whole table is held in memory. */
const MAX_FIELDS = 30_000_000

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
  const fractionAdvice = 'For real values give --real. If the point sets off thousands, give --decimal comma.'
  const fields: Field[] = [
    ...by.map((column): Field => ({ column, type: 'label', required: false })),
    ...measured.map((column): Field => ({ column, type: real ? 'number' : 'integer', required: true, fractionAdvice })),
  ]
  const keys: string[][] = by.map(() => [])
  const values: number[] = []
  const positions: number[] = []
  let positionName = ''

  const tally = await readRecords(source, fields, session, (records) => {
    const { columns } = records
    positionName = records.positionName
    for (let row = 0; row < records.positions.length; row++) {
      positions.push(records.positions[row])
      for (let place = 0; place < columns.length; place++) {
        const field = columns[place][row]
        if (place < by.length) keys[place].push((field as string).normalize('NFC'))
        else values.push(field as number)
      }
    }
    if (positions.length * fields.length > MAX_FIELDS) {
      throw new LaplaceError(
        'LIMIT_EXCEEDED',
        `${file} is past the limit of ${figure(MAX_FIELDS)} keys and values that noise holds in memory. ` +
          'histogram --counted streams a table of any length.',
      )
    }
  })

  const compare = (a: number, b: number): number => {
    for (const column of keys) if (column[a] !== column[b]) return column[a] < column[b] ? -1 : 1
    return 0
  }
  const order = positions.map((_, row) => row).sort(compare)
  const repeat = order.findIndex((row, place) => place > 0 && compare(order[place - 1], row) === 0)
  if (repeat > 0) {
    const [first, second] = [order[repeat - 1], order[repeat]].map((row) => `${positionName} ${positions[row]}`)
    throw new LaplaceError(
      'INVALID_VALUE',
      `The key on ${first} of ${file} is repeated on ${second}. --by must name every column that tells rows apart. ` +
        'To add such rows up, use histogram --counted.',
    )
  }
  if (keys.some((column) => column.some(looksLikeTotal))) {
    session.warnings.add('A key looks like a total. Leave it out with --where, or count it in --sensitivity.')
  }

  const width = measured.length
  const sorted = new Float64Array(values.length)
  for (let cell = 0; cell < sorted.length; cell++) {
    sorted[cell] = values[order[Math.floor(cell / width)] * width + (cell % width)]
  }
  return { rowCount: order.length, keys: keys.map((column) => order.map((row) => column[row])), values: sorted, tally }
}
