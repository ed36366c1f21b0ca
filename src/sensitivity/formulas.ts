import { LaplaceError } from '../base/errors.js'
import { checkOptions, finiteNumber, invalidOption, oneOf, positiveNumber, wholeNumber } from '../base/options.js'
import { multiply, subtract, toDouble, toDyadic } from '../exact/dyadic.js'
import { multiplyUp } from '../exact/rounding.js'

/** How two neighbouring databases differ: one has a unit more, or one unit is swapped for another. */
export type Neighbours = 'add-remove' | 'replace'

/** What one protected unit, such as a person, can do to a database. */
export interface UnitOptions {
  /** The most records that one unit has. The default is 1. */
  readonly maxContributions?: number | undefined
  /** The default is `'add-remove'`. */
  readonly neighbours?: Neighbours | undefined
}

/** The options of `sensitivity.sum`. */
export interface SumSensitivityOptions extends UnitOptions {
  /** The least value of a record. */
  readonly lower: number
  /** The greatest value of a record. */
  readonly upper: number
}

/** The options of `sensitivity.vectorSum`. */
export interface VectorSumSensitivityOptions extends UnitOptions {
  /** The greatest L1 norm of a record's vector. */
  readonly norm: number
}

/** The options of `sensitivity.histogram`: `maxContributions`, or else `maxCells` with `maxPerCell`. */
export interface HistogramSensitivityOptions extends UnitOptions {
  /** The most cells that one unit has records in. */
  readonly maxCells?: number | undefined
  /** The most records that one unit has in one cell. */
  readonly maxPerCell?: number | undefined
}

export function readNeighbours(neighbours: unknown = 'add-remove'): Neighbours {
  return oneOf('neighbours', neighbours, ['add-remove', 'replace'])
}

export function readMaxContributions(maxContributions: unknown = 1): number {
  return wholeNumber('maxContributions', maxContributions, 1)
}

/** The most records that can come or go between neighbours: to replace a unit is to remove one and add another. */
export function recordsChanged({ maxContributions, neighbours }: UnitOptions): number {
  return multiplyUp(readMaxContributions(maxContributions), readNeighbours(neighbours) === 'replace' ? 2 : 1)
}

export function finiteSensitivity(sensitivity: number): number {
  if (Number.isFinite(sensitivity)) return sensitivity
  throw new LaplaceError('LIMIT_EXCEEDED', 'The sensitivity is too large for a number. Use tighter bounds.')
}

export function countSensitivity(options: UnitOptions = {}): number {
  checkOptions('sensitivity.count', options, ['maxContributions', 'neighbours'])
  readNeighbours(options.neighbours)
  return readMaxContributions(options.maxContributions)
}

export function sumSensitivity(options: SumSensitivityOptions): number {
  checkOptions('sensitivity.sum', options, ['lower', 'upper', 'maxContributions', 'neighbours'])
  const lower = finiteNumber('lower', options.lower)
  const upper = finiteNumber('upper', options.upper)
  if (upper < lower) throw invalidOption('upper', `at least lower (${lower})`, upper)
  const records = readMaxContributions(options.maxContributions)
  if (readNeighbours(options.neighbours) === 'add-remove') {
    return finiteSensitivity(multiplyUp(Math.max(-lower, upper), records))
  }
  // The two units need not have as many records as each other, so this can pass records · (upper − lower).
  const greatestTotal = multiply(toDyadic(upper), toDyadic(upper > 0 ? records : 1))
  const leastTotal = multiply(toDyadic(lower), toDyadic(lower < 0 ? records : 1))
  return finiteSensitivity(toDouble(subtract(greatestTotal, leastTotal), 'up'))
}

export function vectorSumSensitivity(options: VectorSumSensitivityOptions): number {
  checkOptions('sensitivity.vectorSum', options, ['norm', 'maxContributions', 'neighbours'])
  return finiteSensitivity(multiplyUp(positiveNumber('norm', options.norm), recordsChanged(options)))
}

export function histogramSensitivity(options: HistogramSensitivityOptions = {}): number {
  checkOptions('sensitivity.histogram', options, ['maxContributions', 'maxCells', 'maxPerCell', 'neighbours'])
  const { maxContributions, maxCells, maxPerCell } = options
  if (maxCells === undefined && maxPerCell === undefined) return recordsChanged(options)
  if (maxContributions !== undefined) {
    throw new LaplaceError('INVALID_OPTION', 'Give either maxContributions, or maxCells and maxPerCell, but not both.')
  }
  const records = multiplyUp(wholeNumber('maxCells', maxCells, 1), wholeNumber('maxPerCell', maxPerCell, 1))
  return records * recordsChanged(options)
}

export function groupSensitivity(sensitivity: number, size: number): number {
  if (finiteNumber('sensitivity', sensitivity) < 0) throw invalidOption('sensitivity', 'at least 0', sensitivity)
  return finiteSensitivity(multiplyUp(sensitivity, wholeNumber('size', size, 1)))
}
