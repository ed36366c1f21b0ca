// Parses delimited text with papaparse, which is the definition of what its fields are.
import Papa from 'papaparse'
import type { ReadOptions } from '../options.js'
import { countLineEnds } from '../text.js'

export type Quotes = ReadOptions['quotes']

/** The separators that are looked for. */
export const SEPARATORS: readonly string[] = [',', ';', '\t', '|']
/** Stands for any run of spaces and tabs. */
export const SPACES = ' '
/** For a file of one column, whose lines are not split. */
export const NO_SEPARATOR = '\x1f'

const QUOTED = '"[^"]*(?:""[^"]*)*"?'
const QUOTED_OR_SPACES = new RegExp(`(?<![^ \\t\\n])${QUOTED}|[ \\t]+`, 'g')

export interface Parsed {
  readonly rows: string[][]
  /** The start of a row whose quote is still open at the end of the text. */
  readonly rest: string
  /** The first row that has text after a closing quote. */
  readonly badRow: number | undefined
}

/** Takes whole lines. */
export type Parser = (lines: string) => Parsed

export function parserFor(separator: string, quotes?: Quotes): Parser {
  // The parser's fast mode is the one that takes no notice of quotes.
  const config = { delimiter: separator, newline: '\n', fastMode: quotes === 'none' || undefined } as const
  const tidy = tidier(separator, quotes)
  return (lines) => {
    // The parser drops a BOM at the very start, and no row may be read differently for starting a block.
    const { data, errors } = Papa.parse<string[]>(`\n${tidy(lines)}`, config)
    // The last row is either the nothing after the last line end, or the one whose quote is open.
    const rows = data.slice(1, -1)
    const [error] = errors
    if (error?.code !== 'MissingQuotes') return { rows, rest: '', badRow: error && (error.row as number) - 1 }
    const closedLines = rows.reduce((count, row) => count + 1 + countLineEnds(row.join('')), 0)
    let start = 0
    for (let line = 0; line < closedLines; line++) start = lines.indexOf('\n', start) + 1
    return { rows, rest: lines.slice(start), badRow: undefined }
  }
}

function tidier(separator: string, quotes: Quotes): (lines: string) => string {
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
  const fieldStart = `(?<![^${escaped(separator)}\\n])`
  const quotedField = new RegExp(`${fieldStart} *(${QUOTED})`, 'g')
  return (lines) => (lines.includes('"') && lines.includes(' "') ? lines.replace(quotedField, '$1') : lines)
}

/** The pattern that matches this text. */
function escaped(text: string): string {
  return text.replace(/./gs, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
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
