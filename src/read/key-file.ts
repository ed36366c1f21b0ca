// Public keys from a file: one a line, or columns of a table.
import { MOST_KEYS } from '../columns/numbering/key-table.js'
import { invalidFile, pastLimit } from './errors.js'
import { Syntax } from './fields/fields.js'
import { FileBatch } from './file-batch.js'
import type { Input } from './input.js'
import { composed, foldName } from './names.js'
import { type Contents, contentsOf, readContents } from './open.js'
import type { Settings } from './options.js'
import type { Lines } from './text.js'

/** How far down a header is looked for. */
const SEARCHED_LINES = 10

/** `place` is such as "line 7 of keys.txt". */
type AddKey = (tuple: string[], place: () => string) => void

/** The options of a reading describe the data alone, so a file of keys has none. */
export async function readKeyFile(
  input: Input,
  columns: readonly string[],
  spell: Settings['spell'],
  warnings: Set<string>,
): Promise<string[][]> {
  const { name } = input
  const tuples: string[][] = []
  const seen = new Set<string>()
  const add: AddKey = (tuple, place) => {
    const text = composed(tuple.length === 1 ? tuple[0] : JSON.stringify(tuple))
    if (seen.has(text)) throw invalidFile(`The key on ${place()} is repeated: it was listed before.`)
    if (tuples.length === MOST_KEYS) throw pastLimit(`${name} lists more than the limit of ${MOST_KEYS} keys.`)
    seen.add(text)
    tuples.push(tuple)
  }
  // The file is public, so nobody can hide a row in it between quotes.
  const settings: Settings = {
    where: [],
    missingMarkers: [],
    quotes: 'double',
    spell,
    encodingAdvice: 'Save a file of keys as UTF-8.',
  }
  const contents = await contentsOf(input, settings)
  if (
    contents.format === 'delimited' &&
    columns.length === 1 &&
    !(await import('./delimited/header.js')).namesColumn(contents.lines, columns[0], SEARCHED_LINES, settings)
  ) {
    await readLines(contents.lines, columns[0], warnings, add)
  } else await readTable(contents, columns, settings, warnings, add)
  if (tuples.length === 0) throw invalidFile(`${name} lists no keys.`)
  return tuples
}

async function readTable(
  contents: Contents,
  wanted: readonly string[],
  settings: Settings,
  warnings: Set<string>,
  add: AddKey,
): Promise<void> {
  const request = { wanted, settings, findsTotals: false, isOneOfMany: false, warnings }
  const file = await readContents(contents, request)
  const context = { file, request, needs: [], syntax: new Syntax(settings, false), rematchers: new WeakMap() }
  for await (const raw of file.parts) {
    const batch = new FileBatch(context, raw)
    const labels = wanted.map((column) => batch.labels(column))
    for (let row = 0; row < batch.rows; row++) {
      const tuple = labels.map((column) => column[row])
      if (tuple.includes('')) throw batch.fault(wanted[tuple.indexOf('')], row, 'is empty, so it is no key.')
      add(tuple, () => batch.placeOf(row))
    }
  }
}

function unquoted(padded: string): string {
  const text = padded.trim()
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"').trim() : text
}

/** One key a line. A spreadsheet may have added quotes, and the column's name on top, perhaps below a title. */
async function readLines(lines: Lines, column: string, warnings: Set<string>, add: AddKey): Promise<void> {
  const headerLine =
    lines.top.slice(0, SEARCHED_LINES).findIndex((line) => foldName(unquoted(line)) === foldName(column)) + 1
  if (headerLine > 0)
    warnings.add(`Line ${headerLine} of ${lines.name} is the column's name, so the keys are the lines below it.`)
  for await (const block of lines.from(headerLine + 1)) {
    const first = lines.line
    for (const [offset, padded] of lines.decode(block).split('\n').entries()) {
      const key = unquoted(padded)
      if (key !== '') add([key], () => `line ${first + offset} of ${lines.name}`)
    }
  }
}
