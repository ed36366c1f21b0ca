import { constants } from 'node:buffer'
import type { Plan } from '../../tables/plan/plan.js'
import { MOST_STORED_VALUES, storedValuesOf } from '../../tables/stored/cells.js'
import type { HtmlOptions } from '../../write/html.js'
import { figure } from '../../write/text.js'
import { usageError } from '../errors.js'
import { paragraph, type Screen } from './terminal.js'

export type Format = 'csv' | 'json' | 'html'

export function formatOf({ format, output }: { readonly format?: Format; readonly output?: string }): Format {
  return format ?? (/\.json$/i.test(output ?? '') ? 'json' : /\.html?$/i.test(output ?? '') ? 'html' : 'csv')
}

/** Refuses the flags of a page for any other output. */
export function checkPageFlags(format: Format, { title, maxRows }: HtmlOptions): void {
  if (format === 'html' || (title === undefined && maxRows === undefined)) return
  throw usageError(
    `${title === undefined ? '--max-rows' : '--title'} is for a page. Give -o a name that ends in .html.`,
  )
}

/** Refuses, before anything is spent, a release that is known to pass the limit of `toJSON`. */
export function checkFitsJson(cells: number, valuesPerCell = 1): void {
  const most = Math.floor(MOST_STORED_VALUES / valuesPerCell)
  if (cells <= most) return
  throw usageError(`The release has ${figure(cells)} cells, but its JSON can hold ${figure(most)} at most. Write CSV.`)
}

/** The same for the tables of a plan whose size is known before any data. */
export function checkPlanFitsJson({ tables }: Plan): void {
  let [cells, values] = [0, 0]
  for (const table of tables) {
    if (!table.domain.isPublic || table.hide) continue
    cells += table.domain.size
    values += table.domain.size * storedValuesOf(table)
  }
  if (cells > 0) checkFitsJson(cells, values / cells)
}

/** Says how to read JSON back, if it has more characters than a string can hold. */
export function warnOfLongJson(length: number, stderr: Screen): void {
  if (length <= constants.MAX_STRING_LENGTH) return
  const text =
    `The JSON is whole, but its ${figure(length)} characters are more than a JavaScript string can hold. ` +
    'Read it with a streaming JSON parser and give parseRelease the object, or read it in another language.'
  stderr.write(paragraph(stderr, 'warning: ', text))
}
