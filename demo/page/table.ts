// From the bytes of a CSV file to columns of text, with the command's own reader.
import { readDelimited } from '../../src/table/delimited.js'
import { filledWidth } from '../../src/table/fields.js'
import { formatOf } from '../../src/table/format.js'
import { findHeader } from '../../src/table/header.js'
import { openText } from '../../src/table/text.js'

export interface Table {
  readonly names: readonly string[]
  /** One for each name. A field is trimmed, and null where it is empty. */
  readonly columns: readonly (string | null)[][]
  readonly rows: number
  /** The line of a file that the names were read from, from 1. */
  readonly headerLine?: number | undefined
}

/** The page parses and counts on its main thread, which a larger file would hold for too long. */
export const MOST_BYTES: number = 20 * 2 ** 20
const MOST_COLUMNS = 1000
const MOST_ROWS = 2_000_000
const CHUNK_BYTES = 65_536

function* chunksOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES)
}

/** Reads a table, or throws an error that says what is wrong with the file, and quotes none of its values. */
export async function readTable(name: string, bytes: Uint8Array): Promise<Table> {
  const input = { name, start: bytes.subarray(0, 16), chunks: chunksOf(bytes) }
  const forTheCommand = (what: string): Error => new Error(`It ${what}. The laplace-dp command reads such files.`)
  const warnings = new Set<string>()
  if (formatOf(input) === 'parquet') throw forTheCommand('is Parquet')
  const text = await openText({ ...input, name: 'the file' }, {}, warnings)
  if (text.isJson) throw forTheCommand('is JSON')
  const header = findHeader(text, [], {}, warnings)
  const names = header.names.slice(0, filledWidth(header.names)).map((name, place) => name || `column ${place + 1}`)
  if (names.length > MOST_COLUMNS) throw forTheCommand('has over a thousand columns')

  const columns = names.map((): (string | null)[] => [])
  const everyColumn = { ...header, places: [...names.keys()], leastFields: names.length }
  for await (const batch of readDelimited(text, everyColumn, warnings).batches) {
    for (const [place, fields] of batch.columns.entries()) {
      for (const field of fields as string[]) columns[place].push(field.trim() || null)
    }
    if (columns[0].length > MOST_ROWS) throw forTheCommand('has over two million rows')
  }
  if (columns[0].length === 0) throw new Error('It has no rows below its header.')
  return { names, columns, rows: columns[0].length, headerLine: header.line }
}
