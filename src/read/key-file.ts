// Public keys from a file: one a line, or columns of a table.
import { MOST_KEYS } from '../columns/numbering/key-table.js'
import { invalidFile, pastLimit } from './errors.js'
import { formatOf } from './format.js'
import { foldName } from './names.js'
import { openTable, textTable } from './open.js'
import { type Field, readRecords } from './records.js'
import type { Input, Reporter, Table } from './table.js'
import { openText, type Text } from './text.js'
import { composed } from './values.js'

/** How far down a header is looked for. */
const SEARCHED_LINES = 10

type AddKey = (tuple: string[], line: number) => void

export async function readKeyFile(
  input: Input,
  columns: readonly string[],
  encoding: string | undefined,
  reporter: Reporter,
): Promise<string[][]> {
  const { name } = input
  const tuples: string[][] = []
  const lines = new Map<string, number>()
  const add: AddKey = (tuple, line) => {
    const text = composed(tuple.length === 1 ? tuple[0] : JSON.stringify(tuple))
    const earlier = lines.get(text)
    if (earlier) throw invalidFile(`The key on line ${earlier} of ${name} is repeated on line ${line}.`)
    if (tuples.length === MOST_KEYS) throw pastLimit(`${name} lists more than the limit of ${MOST_KEYS} keys.`)
    lines.set(text, line)
    tuples.push(tuple)
  }
  const dialect = { encoding }
  const text = formatOf(input) === 'text' ? await openText(input, dialect, reporter.warnings) : undefined
  const { namesColumn } = await import('./header.js')
  if (text && columns.length === 1 && !text.isJson && !namesColumn(text, columns[0], SEARCHED_LINES)) {
    await readLines(text, columns[0], reporter, add)
  } else {
    const table = text ? textTable(text, columns, dialect, reporter) : openTable(input, columns, dialect, reporter)
    await readRows(await table, columns, reporter, add)
  }
  if (tuples.length === 0) throw invalidFile(`${name} lists no keys.`)
  return tuples
}

async function readRows(table: Table, columns: readonly string[], { warnings }: Reporter, add: AddKey): Promise<void> {
  const fields = columns.map((column): Field => ({ column, type: 'label' }))
  const options = { dialect: {}, where: [], missingMarkers: [], skipMissing: false }
  await readRecords(table, fields, options, warnings, (records) => {
    for (let row = 0; row < records.rows; row++) {
      const tuple = records.columns.map((column) => (column as string[])[row])
      if (tuple.includes('')) throw records.faultAt(columns[tuple.indexOf('')], row, 'is empty, so it is no key')
      add(tuple, records.positionOf(row))
    }
  })
}

function unquoted(padded: string): string {
  const text = padded.trim()
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"').trim() : text
}

/** One key a line. A spreadsheet may have added quotes, and the column's name on top. */
async function readLines(file: Text, column: string, { warnings }: Reporter, add: AddKey): Promise<void> {
  let isFirst = true
  for await (const { text, line } of file.from(1)) {
    for (const [offset, padded] of text.split('\n').entries()) {
      const key = unquoted(padded)
      if (key === '') continue
      if (isFirst && foldName(key) === foldName(column)) {
        warnings.add(`The first line of ${file.name} is the column's name, so it was not taken for a key.`)
      } else add([key], line + offset)
      isFirst = false
    }
  }
}
