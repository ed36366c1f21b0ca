// Reads the top of a file with the command's own reader, and settles how the rest is to be read.
import { valueAt } from '../../src/columns/column.js'
import { findHeader, type Header } from '../../src/read/delimited/header.js'
import { filledWidth } from '../../src/read/delimited/parser.js'
import { readDelimited } from '../../src/read/delimited/rows.js'
import { type Input, withInput } from '../../src/read/input.js'
import { foldName } from '../../src/read/names.js'
import { contentsOf } from '../../src/read/open.js'
import type { Request } from '../../src/read/raw.js'
import { type Lines, markedEncoding } from '../../src/read/text.js'
import type { Dialect, Opened, Reading } from '../shared/messages.js'
import { dataFileOf, settingsOf } from './input.js'
import { whyNotATable } from './not-a-table.js'

/** The columns in use are held in memory, so that ε can be moved without reading the file again. */
const MOST_BYTES = 256 * 2 ** 20
const MOST_COLUMNS = 1000
/** More than are shown, since the page's questions look at them too. */
const FIRST_ROWS = 50

export const forTheCommand = (what: string): Error => new Error(`It ${what}. The laplace-dp command reads such files.`)

/** Gives a name by its place to a column that has none, or that has an earlier one's. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>()
  return names.map((given, place) => {
    let name = given || `column ${place + 1}`
    while (taken.has(foldName(name))) name += ` (${place + 1})`
    taken.add(foldName(name))
    return name
  })
}

function requestOf(dialect: Dialect): Request {
  return { wanted: [], settings: settingsOf(dialect), findsTotals: false, isOneOfMany: false, warnings: new Set() }
}

/** The line is given to the reader, since the page shows the header and the user can move it. */
function headerOf(text: Lines, given: Dialect): Header {
  return findHeader(
    text,
    requestOf({ ...given, headerLine: given.headerLine ?? findHeader(text, requestOf(given)).line }),
  )
}

function settle(input: Input, text: Lines, reading: Reading, given: Dialect): { dialect: Dialect; names: string[] } {
  const header = headerOf(text, given)
  const hasHeader = reading.header !== 'none'
  const found = hasHeader ? header.names.slice(0, filledWidth(header.names)) : header.names.map(() => '')
  if (found.length > MOST_COLUMNS) throw forTheCommand('has over a thousand columns')
  const names = distinctNames(found)
  const marked = markedEncoding(input.start)
  const dialect = {
    separator: header.separator,
    headerLine: hasHeader ? header.line : undefined,
    columns: names.some((name, place) => name !== found[place]) ? names : undefined,
    encoding: marked === 'utf-8' ? undefined : marked,
    decimal: reading.decimal,
  }
  return { dialect, names }
}

/** Throws an error that says what is wrong with the file, and quotes none of its values. */
export async function openFile(file: File, reading: Reading): Promise<Opened> {
  if (file.size > MOST_BYTES) throw forTheCommand(`is over ${MOST_BYTES / 2 ** 20} MiB`)
  return withInput(dataFileOf(file), undefined, (input) => openInput(input, file.name, reading))
}

async function openInput(input: Input, fileName: string, reading: Reading): Promise<Opened> {
  const { separator, header: line } = reading
  const given = { separator, headerLine: line === 'none' ? 1 : line }
  const contents = await contentsOf(input, settingsOf(given))
  if (contents.format !== 'delimited') throw forTheCommand(contents.format === 'parquet' ? 'is Parquet' : 'is JSON')
  const text = contents.lines
  const cause = separator === undefined ? whyNotATable(text.top) : undefined
  if (cause) throw new Error(cause)

  const { dialect, names } = settle(input, text, reading, given)
  // A short row is shown with blanks. It is a fault only if it lacks a column in use.
  const header = findHeader(text, requestOf(dialect))
  const everyColumn = { ...header, places: [...names.keys()], leastFields: 0 }
  const firstRows: string[][] = []
  for await (const { rows, columns } of readDelimited(text, requestOf(dialect), everyColumn).parts) {
    for (let row = 0; row < rows && firstRows.length < FIRST_ROWS; row++) {
      firstRows.push(columns.map((column) => String(valueAt([column], row) ?? '').trim()))
    }
    if (firstRows.length === FIRST_ROWS) break
  }
  if (firstRows.length === 0) throw new Error('It has no rows below its header.')
  const missingMarkers = reading.missingMarker ? [reading.missingMarker] : []
  return { fileName, names, firstRows, dialect, missingMarkers, linesAbove: header.nextLine - 1 }
}
