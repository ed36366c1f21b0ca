// Reads the top of a file with the command's own reader, and settles how the rest is to be read.
import type { LaplaceError } from 'laplace-dp'
import { readDelimited } from '../../src/read/delimited.js'
import { filledWidth } from '../../src/read/fields.js'
import { formatOf } from '../../src/read/format.js'
import { findHeader, type Header } from '../../src/read/header.js'
import { foldName } from '../../src/read/names.js'
import type { Dialect, Input } from '../../src/read/table.js'
import { encodingOf, openText, type Text } from '../../src/read/text.js'
import type { Opened, Reading } from '../shared/messages.js'
import { inputOf } from './input.js'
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

/** Where the separator splits no line, the file is shown as one column, so that the user sees what is wrong. */
function headerOf(text: Text, given: Dialect): Header {
  try {
    return findHeader(text, [], given, new Set())
  } catch (error) {
    if ((error as LaplaceError).code !== 'MISSING_COLUMN') throw error
    const headerLine = text.top.findIndex((line) => line.trim() !== '') + 1
    return findHeader(text, [], { ...given, headerLine }, new Set())
  }
}

function settle(input: Input, text: Text, reading: Reading, given: Dialect): { dialect: Dialect; names: string[] } {
  const header = headerOf(text, given)
  const hasHeader = reading.header !== 'none'
  const found = hasHeader ? header.names.slice(0, filledWidth(header.names)) : header.names.map(() => '')
  if (found.length > MOST_COLUMNS) throw forTheCommand('has over a thousand columns')
  const names = distinctNames(found)
  const marked = encodingOf(input, {})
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
  const input = await inputOf(file)
  if (formatOf(input) === 'parquet') throw forTheCommand('is Parquet')
  const { separator, header: line } = reading
  const given = { separator, headerLine: line === 'none' ? 1 : line }
  const text = await openText(input, given, new Set())
  if (text.isJson) throw forTheCommand('is JSON')
  const cause = separator === undefined ? whyNotATable(text.top) : undefined
  if (cause) throw new Error(cause)

  const { dialect, names } = settle(input, text, reading, given)
  // A short row is shown with blanks. It is a fault only if it lacks a column in use.
  const header = findHeader(text, [], dialect, new Set())
  const everyColumn = { ...header, places: [...names.keys()], leastFields: 0 }
  const firstRows: string[][] = []
  for await (const { rows, columns } of readDelimited(text, everyColumn, new Set()).batches) {
    for (let row = 0; row < rows && firstRows.length < FIRST_ROWS; row++) {
      firstRows.push(columns.map((column) => String(column[row] ?? '').trim()))
    }
    if (firstRows.length === FIRST_ROWS) break
  }
  if (firstRows.length === 0) throw new Error('It has no rows below its header.')
  const missingMarkers = reading.missingMarker ? [reading.missingMarker] : []
  return { fileName: file.name, names, firstRows, dialect, missingMarkers, linesAbove: header.nextLine - 1 }
}
