import { type Command, Option } from 'commander'
import { escapeCharacter, UNPRINTABLE } from './terminal.js'

export type Format = 'csv' | 'json'

export function addFormatFlag(command: Command): void {
  command.addOption(new Option('--format <format>', 'by default csv, unless -o ends in .json').choices(['csv', 'json']))
}

export function formatOf({ format, output }: { readonly format?: Format; readonly output?: string }): Format {
  return format ?? (/\.json$/i.test(output ?? '') ? 'json' : 'csv')
}

/** The library's JSON. `stringify` lets some control codes through; escaped, they mean the same and do no harm. */
export function jsonChunks(release: object): string[] {
  return [JSON.stringify(release).replace(UNPRINTABLE, escapeCharacter), '\n']
}
