// The command knows a table by the columns that it is asked for. The page is given no names, so to it any text would
// pass for a table of one column. These checks only refuse: they have no say in how a table is read.
import { parserFor, SEPARATORS, SPACES } from '../../src/read/delimited/parser.js'

const JUDGED_LINES = 20
const MARKUP = /^\s*<(!--|(!doctype|\?xml|html|head|meta|body|div|table|script|style|title)\b)/i
const WORDS_IN_A_SENTENCE = 6

/** Sentences have many words, and a space after each comma. */
const isSentence = (line: string): boolean =>
  !/\t|[,;|][^\s\d"'”’]/.test(line) && (line.match(/\p{L}\S*/gu)?.length ?? 0) >= WORDS_IN_A_SENTENCE

/** The lines of a table have equally many fields, and those of prose do not. */
function hasEvenRows(lines: readonly string[], separator: string): boolean {
  const { rows } = parserFor(separator)(`${lines.join('\n')}\n`)
  const lower = rows.slice(Math.floor(rows.length / 4))
  const endsInStop = lines[0].trimEnd().endsWith('.')
  return !endsInStop && lower.length > 1 && lower.every(({ length }) => length > 1 && length === lower[0].length)
}

/** Says what a file is, from its first lines, if it is plainly no table. */
export function whyNotATable(top: readonly string[]): string | undefined {
  const lines = top.filter((line) => line.trim() !== '').slice(0, JUDGED_LINES)
  if (lines.length === 0) return undefined
  if (MARKUP.test(lines[0])) {
    return 'The file is a web page or XML, not a table. If you saved it from a link, open the link and download the CSV itself.'
  }
  if (lines[0].startsWith('%PDF-')) return 'The file is a PDF, not a table. Export the data as CSV.'
  if (lines.slice(0, 3).some((line) => line.includes('\0'))) return 'The file is not text. Export the data as CSV.'
  const isMostlySentences = 2 * lines.filter(isSentence).length > lines.length
  if (!isMostlySentences || [...SEPARATORS, SPACES].some((separator) => hasEvenRows(lines, separator))) return undefined
  return 'The file reads as prose, not as a table with a row for each record. If it is a table, choose its separator.'
}
