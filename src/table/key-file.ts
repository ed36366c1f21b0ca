// Public keys from a file: one a line, or columns of a table.
import { MOST_KEYS } from '../histogram/keys/domain.js'
import type { Field } from './column.js'
import { invalidFile, pastLimit } from './errors.js'
import { formatOf } from './format.js'
import { foldName } from './names.js'
import { openTable, textTable } from './open.js'
import { readRecords } from './records.js'
import type { Input, Reporter } from './table.js'
import { type Block, openText } from './text.js'
import { composed } from './values.js'

/** How far down a header is looked for. */
const SEARCHED_LINES = 10

export async function readKeyFile(
  input: Input,
  columns: readonly string[],
  encoding: string | undefined,
  reporter: Reporter,
): Promise<string[][]> {
  const list = new KeyList(input.name)
  const dialect = { encoding }
  const text = formatOf(input) === 'text' ? await openText(input, dialect, reporter.warnings) : undefined
  const { namesColumn } = await import('./header.js')
  if (text && columns.length === 1 && !text.isJson && !namesColumn(text, columns[0], SEARCHED_LINES)) {
    await readLines(text.from(1), columns[0], reporter, list)
    return list.done()
  }
  const table = await (text
    ? textTable(text, columns, dialect, reporter)
    : openTable(input, columns, dialect, reporter))
  const fields = columns.map((column): Field => ({ column, type: 'label', required: false }))
  const options = { dialect, where: [], missingMarkers: [], skipMissing: false }
  await readRecords(table, fields, options, reporter.warnings, (records) => {
    for (let row = 0; row < records.rows; row++) {
      const tuple = records.columns.map((column) => (column as string[])[row])
      if (tuple.includes('')) throw records.faultAt(columns[tuple.indexOf('')], row, 'is empty, so it is no key')
      list.add(tuple, records.positionOf(row))
    }
  })
  return list.done()
}

function unquoted(padded: string): string {
  const text = padded.trim()
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"').trim() : text
}

/** One key a line. A spreadsheet may have added quotes, and the column's name on top. */
async function readLines(
  blocks: AsyncIterable<Block>,
  column: string,
  { warnings }: Reporter,
  list: KeyList,
): Promise<void> {
  let isFirst = true
  for await (const { text, line } of blocks) {
    for (const [offset, padded] of text.split('\n').entries()) {
      const key = unquoted(padded)
      if (key === '') continue
      if (isFirst && foldName(key) === foldName(column)) {
        warnings.add(`The first line of ${list.path} is the column's name, so it was not taken for a key.`)
      } else list.add([key], line + offset)
      isFirst = false
    }
  }
}

class KeyList {
  private readonly tuples: string[][] = []
  private readonly lines = new Map<string, number>()

  constructor(readonly path: string) {}

  add(tuple: string[], line: number): void {
    const text = composed(tuple.length === 1 ? tuple[0] : JSON.stringify(tuple))
    const earlier = this.lines.get(text)
    if (earlier) throw invalidFile(`The key on line ${earlier} of ${this.path} is repeated on line ${line}.`)
    if (this.tuples.length === MOST_KEYS) {
      throw pastLimit(`${this.path} lists more than the limit of ${MOST_KEYS} keys.`)
    }
    this.lines.set(text, line)
    this.tuples.push(tuple)
  }

  done(): string[][] {
    if (this.tuples.length === 0) throw invalidFile(`${this.path} lists no keys.`)
    return this.tuples
  }
}
