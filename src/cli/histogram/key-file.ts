// Public keys from a file: one a line, or columns of a table.
import { LaplaceError } from '../../base/errors.js'
import { MOST_KEYS } from '../../histogram/keys/domain.js'
import { invalidFile } from '../errors.js'
import { type Bytes, openBytes } from '../input/bytes.js'
import { foldName } from '../input/names.js'
import { isParquet } from '../input/open.js'
import { type Field, readOpenRecords } from '../input/records.js'
import { type Block, readText } from '../input/text.js'
import type { Session } from '../session.js'

/** How far down a header is looked for. */
const SEARCHED_LINES = 10

export async function readKeyFile(
  path: string,
  columns: readonly string[],
  encoding: string | undefined,
  session: Session,
): Promise<string[][]> {
  const list = new KeyList(path)
  const opened = await openBytes(path, session)
  try {
    const { top, bytes } = await withTop(opened, encoding)
    if (columns.length === 1 && !isParquet(bytes.start) && !isTable(top, columns[0])) {
      await readLines(readText(bytes, encoding, session.warnings), columns[0], session, list)
      return list.done()
    }
    const fields = columns.map((column): Field => ({ column, type: 'label', required: false }))
    const source = { path, dialect: { encoding }, where: [], missingMarkers: [], skipMissing: false }
    await readOpenRecords(bytes, source, fields, session, (records) => {
      for (const [row, position] of records.positions.entries()) {
        const tuple = records.columns.map((column) => column[row] as string)
        if (tuple.includes('')) throw records.faultAt(columns[tuple.indexOf('')], row, 'is empty, so it is no key')
        list.add(tuple, position)
      }
    })
    return list.done()
  } finally {
    opened.close()
  }
}

/** The first lines, and the bytes from their start again: the file may be a pipe, which can be read only once. */
async function withTop(bytes: Bytes, encoding: string | undefined): Promise<{ top: string[]; bytes: Bytes }> {
  if (isParquet(bytes.start)) return { top: [], bytes }
  const rest = bytes.chunks[Symbol.asyncIterator]()
  const seen: Buffer[] = []
  async function* noted(): AsyncGenerator<Buffer> {
    for (let next = await rest.next(); !next.done; next = await rest.next()) {
      seen.push(next.value)
      yield next.value
    }
  }
  async function* again(): AsyncGenerator<Buffer> {
    yield* seen
    yield* { [Symbol.asyncIterator]: () => rest }
  }
  const top: string[] = []
  for await (const { text } of readText({ ...bytes, chunks: noted() }, encoding, new Set())) {
    top.push(...text.slice(0, -1).split('\n', SEARCHED_LINES - top.length))
    if (top.length === SEARCHED_LINES) break
  }
  return { top, bytes: { ...bytes, chunks: again() } }
}

/** Whether a line is a JSON record, or a header in which a separator sets this column off. */
function isTable(lines: readonly string[], column: string): boolean {
  const name = foldName(column)
  return lines.some(
    (line) =>
      /^\s*\{\s*"/.test(line) ||
      [',', ';', '\t', '|'].some(
        (separator) =>
          line.includes(separator) && line.split(separator).some((field) => foldName(unquoted(field)) === name),
      ),
  )
}

function unquoted(padded: string): string {
  const text = padded.trim()
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"').trim() : text
}

/** One key a line. A spreadsheet may have added quotes, and the column's name on top. */
async function readLines(blocks: AsyncIterable<Block>, column: string, session: Session, list: KeyList): Promise<void> {
  let isFirst = true
  for await (const { text, line } of blocks) {
    for (const [offset, padded] of text.split('\n').entries()) {
      const key = unquoted(padded)
      if (key === '') continue
      if (isFirst && foldName(key) === foldName(column)) {
        session.warnings.add(`The first line of ${list.path} is the column's name, so it was not taken for a key.`)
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
    const text = (tuple.length === 1 ? tuple[0] : JSON.stringify(tuple)).normalize('NFC')
    const earlier = this.lines.get(text)
    if (earlier) throw invalidFile(`The key on line ${earlier} of ${this.path} is repeated on line ${line}.`)
    if (this.tuples.length === MOST_KEYS) {
      throw new LaplaceError('LIMIT_EXCEEDED', `${this.path} lists more than the limit of ${MOST_KEYS} keys.`)
    }
    this.lines.set(text, line)
    this.tuples.push(tuple)
  }

  done(): string[][] {
    if (this.tuples.length === 0) throw invalidFile(`${this.path} lists no keys.`)
    return this.tuples
  }
}
