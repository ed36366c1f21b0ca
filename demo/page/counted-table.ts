// Tells from its first rows whether a table may be counted already. It only raises a question, and decides nothing.
import type { Opened } from '../shared/messages.js'

const NAMES_A_COUNT =
  /^(n|num|number|total)$|(^|[^a-z])(counts?|cnt|freq|frequency|population|people|persons|users|visitors)($|[^a-z])/i
const NAMES_A_PERSON = /(^|[^a-z])(id|user|e?mail|name|person|patient|customer)/i
const NAMES_A_PERIOD = /(^|[^a-z])(year|quarter|month|week|day|date|hour)($|[^a-z])/i

export interface Counts {
  /** The column that would hold the counts. */
  readonly column: string | undefined
  /** Whether it is named as a count, or no two rows agree in the other columns and none of those names a person. */
  readonly isLikely: boolean
}

export function countsIn({ names, firstRows }: Pick<Opened, 'names' | 'firstRows'>): Counts {
  const isWhole = (place: number): boolean => firstRows.some((row) => /^\d[\d,. ]*$/.test(row[place]))
  // A table may hide a small count behind a mark, or leave it empty.
  const hasWords = (place: number): boolean => firstRows.some((row) => /\p{L}{5}/u.test(row[place]))
  const whole = names.filter((_, place) => isWhole(place) && !hasWords(place))
  const named = whole.find((name) => NAMES_A_COUNT.test(name))
  const column = named ?? whole.findLast((name) => !NAMES_A_PERIOD.test(name))
  if (named !== undefined || column === undefined) return { column, isLikely: named !== undefined }
  const keys = new Set(firstRows.map((row) => JSON.stringify(row.filter((_, place) => names[place] !== column))))
  const hasDistinctKeys = names.length > 1 && keys.size === firstRows.length
  return { column, isLikely: hasDistinctKeys && !names.some((name) => NAMES_A_PERSON.test(name)) }
}
