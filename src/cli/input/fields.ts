// Splits delimited text into fields, with papaparse.
import Papa from 'papaparse'
import type { Quotes } from './table.js'

/** Stands for any run of spaces and tabs. */
export const SPACES = ' '
/** For a file of one column, whose lines are not split. */
export const NO_SEPARATOR = '\x1f'

const QUOTED = '"[^"]*(?:""[^"]*)*"?'
const QUOTED_OR_SPACES = new RegExp(`(?<![^ \\t\\n])${QUOTED}|[ \\t]+`, 'g')

export interface Split {
  readonly rows: string[][]
  /** The start of a row whose quote is still open at the end of the text. */
  readonly rest: string
  /** The first row that has text after a closing quote. */
  readonly badRow: number | undefined
}

/** Makes a function that splits whole lines. */
export function splitter(separator: string, quotes?: Quotes): (lines: string) => Split {
  // The parser's fast mode is the one that takes no notice of quotes.
  const parser = new Papa.Parser({ delimiter: separator, newline: '\n', fastMode: quotes === 'none' || undefined })
  const tidy = tidier(separator, quotes)
  return (lines) => {
    const text = tidy(lines)
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, true)
    return { rows: data, rest: text.slice(meta.cursor), badRow: errors[0]?.row }
  }
}

function tidier(separator: string, quotes: Quotes | undefined): (lines: string) => string {
  if (quotes === 'none') return separator === SPACES ? withSingleSpaces : (lines) => lines
  return separator === SPACES ? withSingleSpacesOutsideQuotes : paddingRemover(separator)
}

function withSingleSpaces(lines: string): string {
  return lines.replace(/[ \t]{2,}|\t/g, SPACES).replace(/(?<![^\n]) | (?=\n)/g, '')
}

function withSingleSpacesOutsideQuotes(lines: string): string {
  if (!lines.includes('"')) return withSingleSpaces(lines)
  return lines.replace(QUOTED_OR_SPACES, (match: string, at: number) => {
    if (match[0] === '"') return match
    return at === 0 || lines[at - 1] === '\n' || lines[at + match.length] === '\n' ? '' : SPACES
  })
}

/** In `a, "b, c"` the parser would take the quote for text, because a space comes first. */
function paddingRemover(separator: string): (lines: string) => string {
  const escaped = `\\u${separator.charCodeAt(0).toString(16).padStart(4, '0')}`
  const fieldStart = `(?<![^${escaped}\\n])`
  const quotedField = new RegExp(`${fieldStart} *(${QUOTED})`, 'g')
  return (lines) => (lines.includes('"') && lines.includes(' "') ? lines.replace(quotedField, '$1') : lines)
}

export function isBlank(row: readonly string[]): boolean {
  return row.every((field) => field.trim() === '')
}

/** How many fields there are up to the last that holds anything. */
export function filledWidth(row: readonly string[]): number {
  return row.findLastIndex((field) => field.trim() !== '') + 1
}

/** Whether there is a field for each of the names, and no more. */
export function fillsNames(fields: readonly string[], names: readonly string[]): boolean {
  return fields.length >= filledWidth(names) && filledWidth(fields) <= names.length
}
