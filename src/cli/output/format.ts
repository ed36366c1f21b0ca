import { type Command, Option } from 'commander'
import { mostStoredCells } from '../../histogram/release/format.js'
import { usageError } from '../errors.js'
import { escapeCharacter, figure, UNPRINTABLE } from './terminal.js'

export type Format = 'csv' | 'json'

export function addFormatFlag(command: Command): void {
  command.addOption(new Option('--format <format>', 'by default csv, unless -o ends in .json').choices(['csv', 'json']))
}

export function formatOf({ format, output }: { readonly format?: Format; readonly output?: string }): Format {
  return format ?? (/\.json$/i.test(output ?? '') ? 'json' : 'csv')
}

/** The library can enforce its limit only once the release has been paid for. */
export function checkFitsJson(cells: number, isMean: boolean): void {
  const most = mostStoredCells(isMean)
  if (cells <= most) return
  throw usageError(`The release has ${figure(cells)} cells, but its JSON can hold ${figure(most)} at most. Write CSV.`)
}

/** The library's JSON. `stringify` lets some control codes through; escaped, they mean the same and do no harm. */
export function jsonChunks(release: object): string[] {
  return [JSON.stringify(release).replace(UNPRINTABLE, escapeCharacter), '\n']
}
