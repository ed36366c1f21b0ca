// From the bytes of a CSV file to columns of text.
import Papa from 'papaparse'
import { decode } from './text.js'

export interface Table {
  readonly names: readonly string[]
  /** One for each name. A field is trimmed and in NFC, and null where it is empty. */
  readonly columns: readonly (string | null)[][]
  readonly rows: number
  /** The line of a file that the names were read from, from 1. */
  readonly headerLine?: number
}

/** The page parses and counts on its main thread, which a larger file would hold for too long. */
export const MOST_BYTES: number = 20 * 2 ** 20
const MOST_COLUMNS = 1000
const MOST_FIELDS = 10_000_000
const MOST_LINES = 2_000_000
const LONGEST_LINE = 100_000
const SEARCHED_LINES = 30
const SEPARATORS = [',', ';', '\t', '|']
/** An empty line, a comment, and the line in which Excel is told the separator. A name may begin with # too. */
const NO_HEADER = [/^[\s,;|"]*$/, /^\s*(# |##|\/\/)|^#[^,;|\t]*$/, /^sep=.$/i]

function tooLarge(what: string): Error {
  return new Error(`It has ${what}. The laplace-dp command has room for more.`)
}

function checkLines(text: string): void {
  for (let start = 0, lines = 1; start < text.length; lines++) {
    const end = text.indexOf('\n', start) + 1 || text.length
    if (lines > MOST_LINES) throw tooLarge('over two million lines')
    if (end - start > LONGEST_LINE) throw tooLarge(`over 100,000 characters on line ${lines}`)
    start = end
  }
}

const tidy = (field: string): string => field.trim().normalize('NFC')
const filledWidth = (row: readonly string[]): number => row.findLastIndex((field) => field.trim() !== '') + 1
const fieldsOf = (line: string, delimiter: string): string[] => Papa.parse<string[]>(line, { delimiter }).data[0] ?? []

/** pandas and R leave the first column, of row numbers, without a name. */
function countNames(fields: readonly string[]): number {
  return fields.length === 2 ? filledWidth(fields) : fields.filter(tidy).length
}

/** The first line that has several names, if rows of several fields follow. Titles and comments may stand above it. */
function findHeader(text: string): { start: number; delimiter: string } {
  const lines = text.split('\n', SEARCHED_LINES)
  const starts = [...lines.keys()].filter((at) => !NO_HEADER.some((pattern) => pattern.test(lines[at])))
  if (starts.length === 0) throw new Error(`It has no header in its first ${SEARCHED_LINES} lines.`)
  let header: { start: number; delimiter: string } | undefined
  for (const [rank, start] of starts.entries()) {
    const names = (separator: string): number => countNames(fieldsOf(lines[start], separator))
    const delimiter = SEPARATORS.reduce((best, separator) => (names(separator) > names(best) ? separator : best))
    const below = starts[rank + 1] ?? start
    const next = fieldsOf(lines[below], delimiter)
    // A title may hold a comma. Were any narrow line taken for one, a private row could become the header.
    const isTitle =
      below > start + 1 && (next.length < 2 || filledWidth(next) > filledWidth(fieldsOf(lines[start], delimiter)))
    if (names(delimiter) < 2 || isTitle) continue
    header ??= { start, delimiter }
    if (next.length > 1) return header
  }
  // In a file of one column, a title looks like a header above an empty field.
  const [first, second] = starts
  if (second > first + 1) {
    throw new Error(`Line ${first + 1} or line ${second + 1} could be its header. Remove the title or the empty line.`)
  }
  return { start: first, delimiter: ',' }
}

/** Reads a table, or throws an error that says what is wrong with "it", the file, and quotes none of its values. */
export function readTable(bytes: Uint8Array): Table {
  const text = decode(bytes)
  if (/^\s*(\[\s*)?\{\s*"/.test(text)) throw new Error('It is JSON, and not CSV. The laplace-dp command reads NDJSON.')
  checkLines(text)
  const { start, delimiter } = findHeader(text)
  const above = text.split('\n', start).reduce((length, line) => length + line.length + 1, 0)
  const { data, errors } = Papa.parse<string[]>(text.slice(above), { delimiter, newline: '\n' })
  const lineOf = (row: number): number =>
    data.slice(0, row).reduce((line, fields) => line + fields.join('').split('\n').length, start + 1)
  if (errors.length > 0) {
    throw new Error(`Line ${lineOf(errors[0].row ?? 0)} has a quote that is not closed where its field ends.`)
  }

  const header = data[0].slice(0, filledWidth(data[0])).map(tidy)
  if (header.length > MOST_COLUMNS || header.length * data.length > MOST_FIELDS) {
    throw tooLarge('over a thousand columns or ten million fields')
  }
  const columns = header.map((): (string | null)[] => [])
  for (let row = 1; row < data.length; row++) {
    const fields = data[row].map(tidy)
    const width = filledWidth(fields)
    if (width === 0 || (header.length > 1 && header.every((name, place) => name === fields[place]))) continue
    if (width > header.length || fields.length < header.length) {
      const found = fields.length === 1 ? '1 field' : `${fields.length} fields`
      throw new Error(`Line ${lineOf(row)} has ${found}, but the header on line ${start + 1} has ${header.length}.`)
    }
    for (const [place, column] of columns.entries()) column.push(fields[place] || null)
  }
  if (!columns[0]?.length) throw new Error('It has no rows below its header.')
  const names = header.map((name, place) => name || `column ${place + 1}`)
  return { names, columns, rows: columns[0].length, headerLine: start + 1 }
}
