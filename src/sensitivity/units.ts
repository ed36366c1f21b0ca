// What one privacy unit can change, for the formulas and the query server.
import { LaplaceError } from '../base/errors.js'
import { oneOf, wholeNumber } from '../base/options.js'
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
