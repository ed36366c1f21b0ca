import { checkAttached, isFloatArray, type ResultArray, viewOf, zeroBytes } from '../base/arrays.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, invalidOption } from '../base/options.js'
import { CHARGE, type ChargeableBudget } from '../base/spending.js'
import { IntegerReserve, type RealReserve } from '../kernel/reserve.js'
import type { Sampler } from '../kernel/sampler.js'
import {
  checkOut,
  checkValues,
  copyIntegerList,
  copyRealList,
  deliver,
  invalidOut,
  invalidValue,
  type NoiseJob,
  overlaps,
  planBatch,
} from './batch.js'
import { checkNotAborted, inSlices } from './slices.js'

/** The options of `release` on an array. */
export interface ReleaseOptions<Out> {
  /** Where to write, in place of a new array. It may be the input itself, but must not partly overlap it. */
  readonly out?: Out | undefined
}

/** The options of `releaseAsync`. */
export interface AsyncReleaseOptions<Out> {
  /** Where to write, in place of a new array. It must share no cell with the input. */
  readonly out?: Out | undefined
  /** Stops the release and zeroes `out`. A budget that was charged stays charged. */
  readonly signal?: AbortSignal | undefined
  /** Told how many values are finished, after each slice. */
  readonly onProgress?: ((done: number, total: number) => void) | undefined
}

type Released = number | bigint | ResultArray | number[]
type Release = (input: unknown, options?: ReleaseOptions<unknown>) => Released

const RELEASE_OPTIONS = ['out']
const ASYNC_RELEASE_OPTIONS = ['out', 'signal', 'onProgress']

/** Checks the input and charges the budget before any noise reaches an array or a value that the caller holds. */
export class Releaser {
  readonly #sampler: Sampler
  readonly #isDiscrete: boolean
  readonly #epsilon: number
  readonly #budget: ChargeableBudget | undefined

  constructor(sampler: Sampler, epsilon: number, budget: ChargeableBudget | undefined) {
    this.#sampler = sampler
    this.#isDiscrete = sampler.kind === 'discrete'
    this.#epsilon = epsilon
    this.#budget = budget
  }

  release(input: unknown, options: ReleaseOptions<unknown> | undefined): Released {
    if (options !== undefined) checkOptions('release', options, RELEASE_OPTIONS)
    const out = options?.out
    if (Array.isArray(input) && (out === undefined || Array.isArray(out))) return this.#releaseList(input, out)
    if (typeof input === 'number') {
      if (!(this.#isDiscrete ? Number.isInteger(input) : Number.isFinite(input))) throw invalidValue('The value', input)
      this.#chargeOneValue(out)
      return this.#sampler.noiseNumber(input)
    }
    if (typeof input === 'bigint' && this.#isDiscrete) {
      this.#chargeOneValue(out)
      return this.#sampler.noiseBigInt(input)
    }
    const batch = planBatch(this.#sampler, input, out)
    // With nothing to charge and no `out` to protect, floats need not be read once more just to be checked.
    const isOnePass = out === undefined && this.#budget === undefined
    if (isOnePass && isFloatArray(batch.values) && this.#sampler.noiseIfValid(batch.values, batch.out))
      return batch.result
    checkValues(this.#sampler, batch.values)
    this.#charge()
    this.#sampler.noiseArray(batch.values, batch.out)
    return deliver(batch)
  }

  #releaseList(values: unknown[], out: number[] | undefined): number[] {
    if (out !== undefined) checkOut(values, out, 'array')
    const list = this.#isDiscrete ? copyIntegerList(values) : copyRealList(values)
    this.#charge()
    this.#sampler.noiseList(list)
    if (out === undefined) return list
    for (let index = 0; index < list.length; index++) out[index] = list[index]
    return out
  }

  async releaseAsync(input: unknown, options: AsyncReleaseOptions<unknown> = {}): Promise<ResultArray | number[]> {
    const { batch, signal, onProgress } = this.#planAsync(input, options)
    const { values, out } = batch
    const { length } = values
    const checkedSlice = (start: number, end: number): typeof values => {
      checkAttached('values', values)
      checkAttached('out', out)
      if (values.length !== length || out.length !== length) {
        throw new LaplaceError('DETACHED_BUFFER', 'The buffer of values or out was resized during the release.')
      }
      const slice = viewOf(values, start, end)
      checkValues(this.#sampler, slice, start)
      return slice
    }

    let hasWritten = false
    try {
      checkNotAborted(signal)
      if (isFloatArray(values)) await inSlices(length, signal, checkedSlice)
      this.#charge()
      await inSlices(length, signal, (start, end) => {
        // Other code has run since the first check.
        const slice = checkedSlice(start, end)
        hasWritten = true
        this.#sampler.noiseArray(slice, viewOf(out, start, end))
        onProgress?.(end, length)
      })
    } catch (error) {
      if (hasWritten || signal?.aborted) zero(batch)
      throw error
    }
    return deliver(batch)
  }

  #planAsync(input: unknown, options: AsyncReleaseOptions<unknown>): AsyncReleaseOptions<never> & { batch: NoiseJob } {
    checkOptions('releaseAsync', options, ASYNC_RELEASE_OPTIONS)
    const { out, signal, onProgress } = options
    if (signal !== undefined && typeof signal?.aborted !== 'boolean')
      throw invalidOption('signal', 'an AbortSignal', signal)
    if (onProgress !== undefined && typeof onProgress !== 'function') {
      throw invalidOption('onProgress', 'a function', onProgress)
    }
    if (typeof input === 'number' || typeof input === 'bigint') {
      throw new LaplaceError('INVALID_INPUT', 'releaseAsync takes an array. For one value, use release.')
    }
    const batch = planBatch(this.#sampler, input, out)
    if (out === input || (!Array.isArray(input) && overlaps(batch.values, batch.out))) {
      throw invalidOut('releaseAsync cannot work in place, because an abort zeroes out. Pass another array as out.')
    }
    return { batch, signal, onProgress }
  }

  #chargeOneValue(out: unknown): void {
    if (out !== undefined) throw invalidOut('out is for arrays, but one value was given.')
    this.#charge()
  }

  #charge(): void {
    if (this.#budget === undefined) return
    this.#sampler.pool.check()
    this.#budget[CHARGE](this.#epsilon, 0)
  }
}

/**
 * `release` for a mechanism with no budget. One valid number goes straight to a reserve that has a draw, which halves the
 * time of the call. Each law has its own function, so that V8 can inline the one that a caller uses.
 */
export function unbudgetedRelease(general: Release, reserve: IntegerReserve | RealReserve): Release {
  if (reserve instanceof IntegerReserve) {
    return (input, options) =>
      options === undefined && Number.isInteger(input) && reserve.left > 0
        ? reserve.release(input as number)
        : general(input, options)
  }
  return (input, options) => {
    if (options !== undefined || typeof input !== 'number') return general(input, options)
    // The plus sign tells V8 that both results are numbers, so that it allocates neither.
    return Number.isFinite(input) && reserve.left > 0 ? reserve.release(input) : +(general(input) as number)
  }
}

function zero({ out, result }: NoiseJob): void {
  zeroBytes(out)
  if (Array.isArray(result)) result.fill(0)
}
