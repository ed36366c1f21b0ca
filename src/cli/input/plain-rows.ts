// A short cut past the parser for the commonest text: no quotes, and every row as wide as the header. It makes strings
// only of the fields in use. Anything else is handed over whole, so the result is the parser's either way.
import { NO_SEPARATOR, SPACES } from './fields.js'
import type { Header } from './header.js'
import type { Batch } from './table.js'

/** `text` is whole lines, of which the first is `firstLine`. Gives undefined if they are not all plain. */
export function plainRows(text: string, firstLine: number, { separator, names, places }: Header): Batch | undefined {
  if (separator === SPACES || separator === NO_SEPARATOR || text.includes('"')) return undefined
  const columnAt = names.map((_, place): string[] | undefined => (places.includes(place) ? [] : undefined))
  const positions: number[] = []
  const [firstName] = names
  const last = names.length - 1
  const separatorCode = separator.charCodeAt(0)
  const nameCode = last > 0 ? firstName.charCodeAt(0) : Number.NaN
  let next = text.indexOf(separator)

  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start)
    const lead = text.charCodeAt(start)
    // The row may be blank, or the header again.
    if (lead <= 32 || lead === separatorCode || (lead > 126 && text[start].trim() === '')) return undefined
    if (lead === nameCode && text.slice(start, next).trimEnd() === firstName) return undefined
    for (let place = 0; place < last; place++) {
      if (next < 0 || next > end) return undefined
      columnAt[place]?.push(text.slice(start, next))
      start = next + 1
      next = text.indexOf(separator, start)
    }
    if (next >= 0 && next < end) return undefined
    columnAt[last]?.push(text.slice(start, end))
    positions.push(firstLine + positions.length)
    start = end + 1
  }
  return { columns: places.map((place) => columnAt[place] as string[]), positions }
}
