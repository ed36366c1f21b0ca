import { type TypedArray, typedArrayName } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import type { LawKind } from '../kernel/sampler.js'

/** One value, or one for each coordinate. */
export type Point = number | bigint | readonly number[] | TypedArray

/** How well true values explain a release. The points given to one call have the same number of coordinates. */
export interface Likelihood {
  /** The log density, or log probability, of the noise `released − candidate`, over all of its coordinates. */
  logLikelihood(released: Point, candidate: Point): number
  /** `logLikelihood` at `a` minus that at `b`. Its size is at most ‖a − b‖₁/λ, whatever was released. */
  privacyLoss(released: Point, a: Point, b: Point): number
}

type Coordinate = number | bigint

/** Checks a point. Candidates may be private, so no value is quoted. */
function coordinatesOf(name: string, point: Point, length?: number): ArrayLike<Coordinate> {
  const isList = Array.isArray(point) || typedArrayName(point) !== undefined
  const list = (isList ? point : [point]) as ArrayLike<Coordinate>
  for (let index = 0; index < list.length; index++) {
    const value = list[index]
    if (Number.isFinite(value) || typeof value === 'bigint') continue
    const fault = typeof value === 'number' ? 'not finite' : describeType(value)
    throw new LaplaceError(
      'INVALID_VALUE',
      `${name}${isList ? `[${index}]` : ''} must be a number, but it is ${fault}.`,
    )
  }
  if (length === undefined || list.length === length) return list
  throw new LaplaceError('INVALID_INPUT', `${name} has ${list.length} values, but released has ${length}.`)
}

function isWhole(x: Coordinate): boolean {
  return typeof x === 'bigint' || Number.isInteger(x)
}

/** |x − y|. Bigints are subtracted first, since doubles cannot tell large ones apart. */
function distance(x: Coordinate, y: Coordinate): number {
  const isBig = (typeof x === 'bigint' || typeof y === 'bigint') && isWhole(x) && isWhole(y)
  return Math.abs(isBig ? Number(BigInt(x) - BigInt(y)) : Number(x) - Number(y))
}

export function likelihoodOf(kind: LawKind, scale: number, logDensity: (y: number) => number): Likelihood {
  return {
    logLikelihood(released, candidate) {
      const seen = coordinatesOf('released', released)
      const guess = coordinatesOf('candidate', candidate, seen.length)
      let sum = 0
      for (let index = 0; index < seen.length; index++) sum += logDensity(distance(seen[index], guess[index]))
      return sum
    },
    privacyLoss(released, a, b) {
      const seen = coordinatesOf('released', released)
      const first = coordinatesOf('a', a, seen.length)
      const second = coordinatesOf('b', b, seen.length)
      let sum = 0
      for (let index = 0; index < seen.length; index++) {
        const y = seen[index]
        const x = first[index]
        const z = second[index]
        if (kind === 'discrete' && !(isWhole(y) && isWhole(x) && isWhole(z))) {
          throw new LaplaceError(
            'INVALID_VALUE',
            `released, a and b must be whole numbers, but one is not at ${index}.`,
          )
        }
        // The loss is constant beyond either candidate. Saying so avoids subtracting two long distances.
        if (y < x === y < z) sum += (y < x === x < z ? 1 : -1) * distance(x, z)
        else sum += distance(y, z) - distance(y, x)
      }
      return sum / scale
    },
  }
}
