// Checks on what every analysis is given: released values, and the law of their noise.
import type { TypedArray } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { invalidOption } from '../base/options.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import { checkList } from '../sensitivity/vectors.js'

/** The law of a release's noise, of either kind. */
export type Law = LaplaceLaw | DiscreteLaplaceLaw
/** One value for each cell, in a plain or a typed array. */
export type Cells = readonly number[] | TypedArray

/** What an analysis must know about a release. */
export interface AnalysisOptions {
  /** The law of the noise: the `noise` of the mechanism, histogram or answer that gave the values. */
  readonly noise: Law
}

/** Up to here no sum of squares can overflow. */
export const LARGEST_SIZE = 1e100

/** Goes by shape, so that a law from the CommonJS build serves the ES module build too. */
export function readLaw(name: string, noise: unknown): Law {
  const law = noise as Law | null | undefined
  if (typeof law?.errorBound === 'function' && typeof law.variance === 'number') return law
  if (typeof law?.scale === 'number' && (law.kind === 'discrete' || law.kind === 'continuous')) {
    const remake = `${law.kind === 'discrete' ? 'discreteLaplace' : 'laplace'}(${law.scale})`
    throw new LaplaceError('INVALID_OPTION', `${name} is a copy of a law, without its methods. Pass ${remake}.`)
  }
  throw invalidOption(name, "a law, such as a mechanism's noise or laplace(scale)", noise)
}

function faultOf(value: unknown, law: Law | undefined): string | undefined {
  if (typeof value !== 'number' && typeof value !== 'bigint')
    return `must be a number, but it is ${describeType(value)}`
  if (!(Math.abs(Number(value)) <= LARGEST_SIZE)) return `must be finite, and at most ${LARGEST_SIZE} in size`
  if (law?.kind === 'discrete' && !Number.isInteger(Number(value))) {
    return 'is not a whole number, so it was not released with this discrete noise'
  }
  return undefined
}

/** Checks one value, as released under `law` if there is one. */
export function readValue(name: string, value: unknown, law?: Law): number {
  const fault = faultOf(value, law)
  if (fault !== undefined) throw new LaplaceError('INVALID_VALUE', `${name} ${fault}.`)
  return Number(value)
}

/** Checks at least one value, as released under `law` if there is one, and copies them. */
export function readCells(name: string, cells: Cells, law?: Law): Float64Array<ArrayBuffer> {
  checkList(name, cells)
  if (cells.length === 0) throw new LaplaceError('INVALID_INPUT', `${name} is empty.`)
  const copy = new Float64Array(cells.length)
  for (let index = 0; index < copy.length; index++) {
    const value = cells[index]
    const fault = faultOf(value, law)
    if (fault !== undefined) throw new LaplaceError('INVALID_VALUE', `${name}[${index}] ${fault}.`)
    copy[index] = Number(value)
  }
  return copy
}
