import { printable } from './terminal.js'

const CHUNK_LENGTH = 65_536
/** A key that already starts with apostrophes gets one more, so that two keys never become one. */
const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r])/
const SIGNED_NUMBER = /^[+-](?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i
/** Some spreadsheets split at semicolons and tabs, which could start a new cell with a formula. */
const NEEDS_QUOTES = /[",;\t\r\n]/

function field(value: unknown, isForTerminal: boolean): string {
  if (typeof value !== 'string') return String(value)
  let text = FORMULA.test(value) && !SIGNED_NUMBER.test(value) ? `'${value}` : value
  if (isForTerminal) text = printable(text)
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** A table as CSV, in pieces. */
export function* csvChunks(
  header: readonly string[],
  rows: Iterable<readonly unknown[]>,
  isForTerminal: boolean,
): Generator<string> {
  let chunk = `${header.map((name) => field(name, isForTerminal)).join(',')}\n`
  for (const row of rows) {
    for (let place = 0; place < row.length; place++) {
      chunk += field(row[place], isForTerminal) + (place === row.length - 1 ? '\n' : ',')
    }
    if (chunk.length >= CHUNK_LENGTH) {
      yield chunk
      chunk = ''
    }
  }
  yield chunk
}
