// Report noisy max, for the top k (Ding, Wang, Zhang and Kifer, 2019). docs/privacy-proofs.md has the proof.
//
// The kernel draws the noise by itself, a slice at a time, since its sums would saturate or round. A pass in doubles
// skips the values that cannot win, and the rest are added to their noise and compared exactly.
import {
  checkAttached,
  isBigIntArray,
  isFloatArray,
  type TypedArray,
  typedArrayName,
  viewOf,
} from '../../base/arrays.js'
import { describeType } from '../../base/describe.js'
import { entropyFailure } from '../../base/entropy.js'
import { LaplaceError } from '../../base/errors.js'
import { invalidOption, wholeNumber } from '../../base/options.js'
import { LARGEST_INT32_SCALE } from '../../kernel/ladder.js'
import type { Sampler } from '../../kernel/sampler.js'
import { planBatch } from '../batch.js'
import type { DiscreteValues } from '../mechanisms.js'
import { Leaders } from './leaders.js'
import { readSelection, type SelectionOptions } from './settings.js'

/** The settings of `noisyMax`. */
export interface NoisyMaxOptions extends SelectionOptions {
  /** How many indices to give, up to the number of values and to 2²⁰. The noise grows with it. The default is 1. */
  readonly top?: number | undefined
}

const MOST_TOP = 2 ** 20
/** Long enough for the kernel's table at any scale, and short enough for the noise to stay in cache. */
const SLICE = 2 ** 16

/** Checks that there are values and that all are whole. A plain array is copied, so that each is read once. */
function readValues(sampler: Sampler, values: DiscreteValues): TypedArray {
  if (!Array.isArray(values) && !/^(Int|Uint|Big|Float(32|64))/.test(typedArrayName(values) ?? '')) {
    const message = `values must be an array of whole numbers or a typed array, but it is ${describeType(values)}.`
    throw new LaplaceError('INVALID_INPUT', message)
  }
  const cells = Array.isArray(values) ? planBatch(sampler, values, undefined).values : (values as TypedArray)
  checkAttached('values', cells)
  if (cells.length === 0) throw new LaplaceError('INVALID_INPUT', 'values is empty, so there is nothing to pick.')
  const index = isFloatArray(cells) ? sampler.firstInvalid(cells) : -1
  if (index < 0) return cells
  throw new LaplaceError(
    'INVALID_VALUE',
    `values[${index}] must be a whole number, but it is a fraction or not finite.`,
  )
}

/** Takes slices from both ends in turn. If they were taken in order, every value of a rising run would enter the heap. */
function sliceStarts(length: number): number[] {
  const slices = Math.ceil(length / SLICE)
  return Array.from({ length: slices }, (_, turn) => SLICE * (turn % 2 === 0 ? slices - 1 - turn / 2 : (turn - 1) / 2))
}

/**
 * Stored noise is exact while it is smaller than `limit`. At the limit it may have been saturated or rounded, and shows
 * only that the draw reached so far. The excess is then geometric, like a fresh draw that is not negative.
 */
function exactNoise(sampler: Sampler, stored: number, limit: number): bigint {
  if (Math.abs(stored) < limit) return BigInt(stored)
  // Fair bits give this many negative draws in a row with probability below 2⁻¹⁰⁰⁰.
  for (let trial = 0; trial < 1000; trial++) {
    const excess = sampler.noiseBigInt(0n)
    if (excess >= 0n) return BigInt(Math.sign(stored)) * (BigInt(limit) + excess)
  }
  throw entropyFailure('The entropy source is not random: its noise is always negative.')
}

/** The first cell from `from` on whose noisy value may reach `cutoff`, or the length if there is none. */
function nextContender(
  values: ArrayLike<number>,
  noise: Int32Array | Float64Array,
  from: number,
  cutoff: number,
  limit: number,
): number {
  const { length } = noise
  let at = from
  while (at < length && values[at] + noise[at] < cutoff && noise[at] < limit && noise[at] > -limit) at++
  return at
}

/** Offers the leaders every cell of a slice that may take a place. `start` is the index of its first cell. */
function offerSlice(
  leaders: Leaders,
  sampler: Sampler,
  values: TypedArray,
  noise: Int32Array | Float64Array,
  start: number,
): void {
  const limit = noise.BYTES_PER_ELEMENT === 4 ? 2 ** 31 - 1 : 2 ** 53
  // A double may not hold a bigint value, so those have no pass in doubles.
  const numbers = isBigIntArray(values) ? undefined : values
  for (let at = 0; at < noise.length; at++) {
    if (numbers) at = nextContender(numbers, noise, at, leaders.cutoff, limit)
    if (at === noise.length) return
    const sum = Number(values[at]) + noise[at]
    const isExact = Number.isSafeInteger(Number(values[at])) && Number.isSafeInteger(sum) && Math.abs(noise[at]) < limit
    leaders.offer(start + at, isExact ? sum : BigInt(values[at]) + exactNoise(sampler, noise[at], limit))
  }
}

/**
 * Gives the indices of the `top` largest whole numbers after noise, best first, and never the noisy values. The whole
 * list is ε-differentially private, however many values there are. Every call spends ε anew.
 *
 * @example noisyMax(counts, { epsilon: 1, sensitivity: 1, monotone: true, top: 3 })
 */
export function noisyMax(values: DiscreteValues, options: NoisyMaxOptions): number[] {
  const { epsilon, gapFactor, samplerFor, charge } = readSelection('noisyMax', options, ['top'])
  const { top = 1 } = options
  if (wholeNumber('top', top, 1) > MOST_TOP) {
    throw new LaplaceError('LIMIT_EXCEEDED', `top is ${top}, but the limit is ${MOST_TOP}.`)
  }
  const sampler = samplerFor(gapFactor * top, epsilon)
  const cells = readValues(sampler, values)
  if (top > cells.length) throw invalidOption('top', `at most the number of values, ${cells.length}`, top)
  const scratch = new (sampler.scale > LARGEST_INT32_SCALE ? Float64Array : Int32Array)(Math.min(cells.length, SLICE))
  const leaders = new Leaders(top, sampler.pool)
  charge(sampler)
  try {
    for (const start of sliceStarts(cells.length)) {
      const slice = viewOf(cells, start, Math.min(start + SLICE, cells.length))
      const noise = slice.length < scratch.length ? scratch.subarray(0, slice.length) : scratch
      noise.fill(0)
      sampler.noiseArray(noise, noise)
      offerSlice(leaders, sampler, slice, noise, start)
    }
    return leaders.ranking()
  } finally {
    scratch.fill(0)
    leaders.wipe()
    if (cells !== values) (cells as Float64Array).fill(0)
  }
}
