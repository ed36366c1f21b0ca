// Picks the reader for a file. Each parser is loaded only when its format is met.
import { formatOf } from './format.js'
import { readNdjson } from './ndjson.js'
import type { Dialect, Input, Reporter, Table } from './table.js'
import { openText, type Text } from './text.js'

/** The `wanted` columns of a file in any format. */
export async function openTable(
  input: Input,
  wanted: readonly string[],
  dialect: Dialect,
  reporter: Reporter,
): Promise<Table> {
  if (formatOf(input) === 'parquet') return (await import('./parquet.js')).readParquet(input, wanted, reporter)
  return textTable(await openText(input, dialect, reporter.warnings), wanted, dialect, reporter)
}

export async function textTable(
  text: Text,
  wanted: readonly string[],
  dialect: Dialect,
  { warnings }: Reporter,
): Promise<Table> {
  if (text.isJson) return readNdjson(text.from(1), text.name, wanted)
  const [{ findHeader }, { readDelimited }] = await Promise.all([import('./header.js'), import('./delimited.js')])
  return readDelimited(text, findHeader(text, wanted, dialect, warnings), warnings)
}
