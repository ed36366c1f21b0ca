// From flags to the options of the library's `histogram`. No private data is read here.
import { type Command, InvalidArgumentError } from 'commander'
import { listInWords } from '../../base/describe.js'
import type { HistogramOptions } from '../../tables/options.js'
import { usageError } from '../errors.js'
import { chance, finite, once, positive, whole } from '../flags.js'
import { addDimensionFlags, type DimensionFlags } from './dimensions.js'

export type CapFlags = Pick<HistogramOptions, 'maxContributions' | 'maxCells' | 'maxPerCell'>
type PassedOn = Pick<HistogramOptions, 'epsilon' | 'delta' | 'rowIsUnit' | 'unit' | 'hideBelow'>

export interface TermFlags extends CapFlags, PassedOn, DimensionFlags {
  readonly counted?: string
  readonly sensitivity?: number
  readonly sum?: string
  readonly mean?: string
  readonly lower?: number
  readonly upper?: number
  readonly maxTotal?: number
  readonly clip?: 'cellTotal'
  readonly skipMissing?: boolean
}

export function addTermFlags(command: Command): void {
  command
    .optionsGroup('Privacy:')
    .requiredOption('--epsilon <number>', 'the privacy loss: smaller is safer, and noisier', positive)
    .option('--delta <number>', 'allows keys found in the data; a small chance such as 1e-6', chance)
    .optionsGroup('Who is protected (give one of the first three):')
    .option('--row-is-unit', 'each row is one person')
    .option('--unit <column>', 'this column names the person; needs a cap', once)
    .option('--counted <column>', 'rows hold counts that were capped elsewhere; needs --sensitivity', once)
  addCapFlags(command)
  command
    .option('--sensitivity <number>', 'the most that one person adds to all --counted values together', positive)
    .optionsGroup('Cells (each --by column needs public keys, or else --delta):')
  addDimensionFlags(command)
  command
    .option('--hide-below <number>', 'leave out smaller noisy values', finite)
    .optionsGroup('What is measured (default: a count of rows):')
    .option('--sum <column>', 'needs --lower and --upper, or --max-total', once)
    .option('--mean <column>', 'needs --lower and --upper', once)
    .option('--lower <number>', 'smaller values are raised to this', finite)
    .option('--upper <number>', 'larger values are lowered to this', finite)
    .option('--max-total <number>', "scale each person's values down to add up to this at most", positive)
    .option('--clip <what>', "cell-total: with --sum and --max-cells, clip each person's total in a cell", clipping)
}

function clipping(text: string): 'cellTotal' {
  if (text === 'cell-total' || text === 'cellTotal') return 'cellTotal'
  throw new InvalidArgumentError('It must be cell-total. Without the flag, each value is clipped.')
}

export function addCapFlags(command: Command): void {
  command
    .option('--max-contributions <n>', 'cap: the most rows to keep of each person', whole)
    .option('--max-cells <n>', 'cap: the most cells to keep of each person', whole)
    .option('--max-per-cell <n>', 'with --max-cells: the most rows in each of them', whole)
}

/** Every option but `by` and `budget`. The library would refuse the same mistakes, but not in the words of the flags. */
export function termsOf(flags: TermFlags): Omit<HistogramOptions, 'by' | 'budget'> {
  const { epsilon, delta, hideBelow } = flags
  if (flags.clip && [flags.sum, flags.lower, flags.upper, flags.unit, flags.maxCells].includes(undefined)) {
    throw usageError('--clip cell-total needs --sum, --lower and --upper, and --unit with --max-cells.')
  }
  const missing = flags.skipMissing ? 'skip' : 'error'
  return { epsilon, delta, hideBelow, missing, ...protectionOf(flags), ...measureOf(flags) }
}

/** Undefined if no cap is given. */
export function capOf(flags: CapFlags & Pick<TermFlags, 'clip'>): CapFlags | undefined {
  const { maxContributions, maxCells, maxPerCell, clip } = flags
  if (maxCells === undefined && maxPerCell === undefined) return maxContributions ? { maxContributions } : undefined
  if (maxContributions) throw usageError('Give --max-contributions, or --max-cells and --max-per-cell, not both.')
  if (!maxCells || !(maxPerCell || clip)) throw usageError('--max-cells and --max-per-cell go together.')
  return { maxCells, maxPerCell }
}

function protectionOf(flags: TermFlags): Partial<HistogramOptions> {
  const { rowIsUnit, unit, counted, sensitivity } = flags
  const ways = given({ '--row-is-unit': rowIsUnit, '--unit': unit, '--counted': counted })
  if (ways.length > 1) throw usageError(`Say who is protected in one way only, not with ${listInWords(ways)}.`)
  if (ways.length === 0) {
    throw usageError(
      'Say who is protected: --unit COLUMN with a cap if a column names the person, --row-is-unit if each row is a ' +
        'different person, or --counted COLUMN if the rows hold counts.',
    )
  }
  if ((counted === undefined) !== (sensitivity === undefined)) {
    throw usageError('--counted and --sensitivity go together. For other input, the cap sets the sensitivity.')
  }
  const cap = capOf(flags)
  if (unit !== undefined) {
    if (cap || flags.maxTotal) return { unit, ...cap }
    throw usageError(
      '--unit needs a cap on each person: --max-contributions, or --max-cells and --max-per-cell. Do not read one off ' +
        'the data: laplace-dp choose-cap finds one privately.',
    )
  }
  if (cap) throw usageError('A cap needs --unit, the column that names the person.')
  return counted !== undefined && sensitivity ? { counted: { column: counted, sensitivity } } : { rowIsUnit }
}

function measureOf({ sum, mean, counted, lower, upper, maxTotal, clip }: TermFlags): Partial<HistogramOptions> {
  const measures = given({ '--sum': sum, '--mean': mean, '--counted': counted })
  if (measures.length > 1) throw usageError(`Give only one of ${listInWords(measures)}.`)
  const bounds = given({ '--lower': lower, '--upper': upper, '--max-total': maxTotal })
  const column = sum ?? mean
  if (column === undefined) {
    if (bounds.length > 0) throw usageError(`${bounds[0]} needs a column to bound: give --sum or --mean.`)
    return {}
  }
  if (sum !== undefined && maxTotal !== undefined && bounds.length === 1) return { sum: { column, maxTotal } }
  if (lower === undefined || upper === undefined || maxTotal !== undefined) {
    const other = sum === undefined ? '' : ', or else --max-total alone'
    throw usageError(
      `${measures[0]} needs --lower and --upper${other}. Do not read bounds off the data: ` +
        'laplace-dp choose-bounds finds them privately.',
    )
  }
  if (lower > upper) throw usageError('--upper must be above --lower.')
  if (lower === 0 && upper === 0) {
    throw usageError('--lower and --upper are both 0, which would clip every value to 0. Give the range of the values.')
  }
  return { [sum === undefined ? 'mean' : 'sum']: { column, lower, upper, ...(clip && { clip }) } }
}

function given(flags: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(flags).filter((name) => flags[name] !== undefined)
}

/** Refuses what only public keys allow. `unknown` is the first column that has none. */
export function checkUnknownKeys(unknown: string, flags: TermFlags): void {
  const remedy = `List them with --keys ${unknown}=FILE, --count, --edges or --time`
  if (flags.counted !== undefined) {
    throw usageError(`--counted needs public keys for "${unknown}". ${remedy}, or use the noise command.`)
  }
  if (flags.delta === undefined) {
    throw usageError(
      `"${unknown}" has no public keys, and a key found in the data can give a person away. ${remedy}. ` +
        'Or give --delta 1e-6, to release only the keys that many people share.',
    )
  }
  if (flags.clip && flags.maxPerCell === undefined) {
    throw usageError('With keys found in the data, --clip cell-total needs --max-per-cell too.')
  }
  if (flags.unit !== undefined && !capOf(flags)) {
    throw usageError('With keys found in the data, --max-total needs a cap too, such as --max-contributions.')
  }
}
