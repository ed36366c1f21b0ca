// A short cut past the parser for the commonest text: one row a line, each as wide as the header, with quotes only
// around whole fields. It makes strings only of the fields in use. Any other block is handed over whole, so the result
// is the parser's either way.
import { SPACES } from './fields.js'
import type { Header } from './header.js'
import type { Batch } from './table.js'

const QUOTE = 34

/** `text` is whole lines, of which the first is `firstLine`. Gives undefined if they are not all plain. */
export function plainRows(text: string, firstLine: number, header: Header): Batch | undefined {
  const { separator, quotes, names, places } = header
  // With one column, the search for a separator would run to the end of the text on every line.
  if (separator === SPACES || names.length < 2) return undefined
  const hasQuotes = quotes !== 'none' && text.includes('"')
  if (hasQuotes && text.includes(' "')) return undefined
  const columnAt = names.map((_, place): string[] | undefined => (places.includes(place) ? [] : undefined))
  let rows = 0
  const last = names.length - 1
  const separatorCode = separator.charCodeAt(0)

  for (let start = 0; start < text.length; ) {
    const lineEnd = text.indexOf('\n', start)
    for (let place = 0; place <= last; place++) {
      let end: number
      let after: number
      if (hasQuotes && text.charCodeAt(start) === QUOTE) {
        end = text.indexOf('"', ++start)
        after = end + 1
        if (end < 0 || (after !== lineEnd && text.charCodeAt(after) !== separatorCode)) return undefined
      } else {
        const next = text.indexOf(separator, start)
        end = after = next < 0 || next > lineEnd ? lineEnd : next
      }
      if (place === last ? after !== lineEnd : after >= lineEnd) return undefined
      if (place === 0 && mayBeBlankOrHeader(text, start, end, names[0])) return undefined
      columnAt[place]?.push(text.slice(start, end))
      start = after + 1
    }
    rows++
  }
  return { rows, columns: places.map((place) => columnAt[place] as string[]), positionOf: (row) => firstLine + row }
}

/** Judges a row by its first field. */
function mayBeBlankOrHeader(text: string, start: number, end: number, firstName: string): boolean {
  const lead = text.charCodeAt(start)
  if (start === end || lead <= 32 || (lead > 126 && text[start].trim() === '')) return true
  return lead === firstName.charCodeAt(0) && text.slice(start, end).trimEnd() === firstName
}
