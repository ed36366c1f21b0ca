// --intervals: a lower and an upper column after each value.

import { foldName } from '../../read/names.js'
import { withEnds } from '../../write/csv.js'
import type { Line } from '../../write/in-words.js'
import { confidence } from '../../write/text.js'
import { usageError } from '../errors.js'
import type { Format } from './format.js'

/** Refuses --intervals where they cannot be written. `columns` are all the others, and `values` those that get one. */
export function checkIntervals(format: Format, columns: readonly string[], values: readonly string[], at = ''): void {
  if (format === 'html') return
  if (format === 'json') {
    throw usageError('--intervals adds columns to CSV. The JSON states its noise, from which parseRelease gives them.')
  }
  const taken = new Map(columns.map((name) => [foldName(name), name]))
  for (const [value, ...ends] of values.map(withEnds)) {
    for (const end of ends) {
      const other = taken.get(foldName(end))
      if (other !== undefined) {
        throw usageError(`--intervals adds the column "${end}" for "${value}", but there is "${other}"${at} already.`)
      }
      taken.set(foldName(end), end)
    }
  }
}

export function intervalsInWords(beta: number, arePicked: boolean): Line {
  const picked = ' Rows that were picked by their noise, for reaching a threshold, miss more often.'
  return [
    'Intervals',
    `Each pair of _lower and _upper holds its true value, after any cap or clipping, with ${confidence(beta)} ` +
      `confidence.${arePicked ? picked : ''}`,
  ]
}
