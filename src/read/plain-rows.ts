// A short cut past the parser for the commonest text: one row a line, each as wide as the header, with quotes only
// around whole fields. One pattern matches such a line, and makes strings only of the fields in use. Any other block is
// handed over whole, so the result is the parser's either way.
import { escaped, SPACES } from './fields.js'
import type { Header } from './header.js'
import type { Batch } from './table.js'

/** On the columns in use and on the length of the first name, since a pattern's size has a limit. */
const MOST_IN_PATTERN = 200

/** `text` is whole lines, of which the first is `firstLine`. Gives undefined if they are not all plain. */
export function plainRows(text: string, firstLine: number, header: Header): Batch | undefined {
  const { separator, quotes, names, places } = header
  if (separator === SPACES || Math.max(places.length, names[0].length) > MOST_IN_PATTERN) return undefined
  const hasQuotes = quotes !== 'none' && text.includes('"')
  const used = [...new Set(places)].sort((a, b) => a - b)
  const pattern = linePattern(header, used, hasQuotes)
  const fields = used.map((): string[] => [])
  let rows = 0
  for (; pattern.lastIndex < text.length; rows++) {
    const match = pattern.exec(text)
    if (!match) return undefined
    for (let at = 0; at < fields.length; at++) {
      fields[at].push(hasQuotes ? (match[2 * at + 1] ?? match[2 * at + 2]) : match[at + 1])
    }
  }
  return { rows, columns: places.map((place) => fields[used.indexOf(place)]), positionOf: (row) => firstLine + row }
}

/** Each `used` field has a group or, with `hasQuotes`, two: one for text in quotes, and one for bare text. */
function linePattern({ separator, names }: Header, used: readonly number[], hasQuotes: boolean): RegExp {
  const between = escaped(separator)
  const field = (place: number, group: '(' | '(?:'): string => {
    const text = hasQuotes ? `(?:"${group}[^"\\n]*)"|${group}[^"${between}\\n]*))` : `${group}[^${between}\\n]*)`
    return text + (place < names.length - 1 ? between : '\\n')
  }
  // By its first field, the row may be blank or the header again.
  const nothingOrName = `(?:${escaped(names[0])})?[^\\S\\n]*`
  let pattern = `(?!"?\\s|${nothingOrName}${between}|"${nothingOrName}")`
  let next = 0
  for (const place of new Set([...used, names.length - 1])) {
    pattern += `(?:${field(next, '(?:')}){${place - next}}${field(place, used.includes(place) ? '(' : '(?:')}`
    next = place + 1
  }
  return new RegExp(pattern, 'y')
}
