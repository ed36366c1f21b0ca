import { isBigIntArray, type ResultArray, type TypedArray, viewOf, zeroBytes } from '../base/arrays.js'
import { type Entropy, type EntropyPool, isBuildingSnapshot, poolFor } from '../base/entropy.js'
import { LaplaceError } from '../base/errors.js'
import { oneOf } from '../base/options.js'
import type { Dyadic } from '../exact/dyadic.js'
import { requireKernel, wasmWorkspace, withWorkspace } from './backend/backends.js'
import type { Workspace } from './backend/workspace.js'
import { drawIntegers, integerRung, noiseIntegers, noiseReals } from './ladder.js'
import { addToList, noiseRealList } from './lists.js'
import { IntegerReserve, RealReserve } from './reserve.js'
import type { Rung } from './run-rung.js'
import { ContinuousCell, DiscreteCell, plusNoise } from './rungs/cell.js'

/** Which of the two laws: for integers or for reals. */
export type LawKind = 'discrete' | 'continuous'

/** Where noise comes from. */
export interface NoiseOptions {
  /** `'auto'`, the default, takes the WebAssembly kernel where it can run. Both back ends give exactly the same law. */
  readonly backend?: 'auto' | 'wasm' | 'js' | undefined
  /** The source of random bytes. The default is the platform's secure generator. */
  readonly entropy?: Entropy | undefined
}

type ChunkWork = (workspace: Workspace, rung: Rung | undefined, start: number, count: number) => void

/** Up to this length, taking draws from a reserve costs less than a call to the kernel. */
const SHORT_LENGTH = 128
/** Each real still has to be rounded and tested, so the kernel catches up sooner. */
const SHORT_REAL_LENGTH = 64
/** A reserve is made after this many single values, so that a sampler that is little used pays nothing for one. */
const RESERVE_DEMAND = 2048
/** A short array costs the kernel about as much as this many single values. */
const SHORT_ARRAY_DEMAND = 32

/** Adds the noise of one law at one scale. Callers check the scale and the values. */
export class Sampler {
  readonly kind: LawKind
  readonly scale: number
  readonly pool: EntropyPool
  /** Empty until there have been enough small calls to repay it. */
  readonly reserve: IntegerReserve | RealReserve
  readonly #wantsKernel: boolean
  #discreteCell: DiscreteCell | undefined
  #continuousCell: ContinuousCell | undefined
  #demand = 0

  constructor(kind: LawKind, scale: number, { backend = 'auto', entropy }: NoiseOptions) {
    this.kind = kind
    this.scale = scale
    this.pool = poolFor(entropy)
    this.reserve = kind === 'discrete' ? new IntegerReserve() : new RealReserve()
    this.#wantsKernel = oneOf('backend', backend, ['auto', 'wasm', 'js']) !== 'js'
    if (backend === 'wasm') requireKernel()
  }

  /** The back end for arrays. Single values start the kernel only once there have been enough for a reserve. */
  get backend(): 'wasm' | 'js' {
    return this.#wantsKernel && wasmWorkspace() ? 'wasm' : 'js'
  }

  get #discrete(): DiscreteCell {
    this.#discreteCell ??= new DiscreteCell(this.scale, this.pool)
    return this.#discreteCell
  }

  get #continuous(): ContinuousCell {
    this.#continuousCell ??= new ContinuousCell(this.scale, this.pool)
    return this.#continuousCell
  }

  /** Noises one finite number, a whole one under the discrete law. */
  noiseNumber(x: number): number {
    if (this.kind === 'discrete') return plusNoise(x, this.#drawInteger())
    if (this.#hasDraws(1, 1)) return this.reserve.release(x)
    return this.#continuous.release(x, this.pool.int32(), this.pool.int32())
  }

  /** Noises one integer under the discrete law. */
  noiseBigInt(x: bigint): bigint {
    return x + BigInt(this.#drawInteger())
  }

  #drawInteger(): number | bigint {
    if (this.#hasDraws(1, 1)) return (this.reserve as IntegerReserve).take()
    return this.#discrete.noise(this.pool.int32(), this.pool.int32())
  }

  /** Noises a value that no double need hold, such as an exact sum, under the continuous law. */
  noiseExact(x: Dyadic): number {
    return this.#continuous.releaseExact(x, this.pool.int32(), this.pool.int32())
  }

  /** The index of the first value that this law cannot noise, or −1. */
  firstInvalid(values: Float32Array | Float64Array): number {
    const mustBeWhole = this.kind === 'discrete'
    const { length } = values
    for (let index = length > SHORT_LENGTH ? this.#firstInvalidChunk(values) : 0; index < length; index++) {
      if (!(mustBeWhole ? Number.isInteger(values[index]) : Number.isFinite(values[index]))) return index
    }
    return -1
  }

  /** Where the first chunk with an invalid value starts, or the length if there is none. */
  #firstInvalidChunk(values: Float32Array | Float64Array): number {
    let first = values.length
    this.#withWorkspace(values, (workspace) => {
      const { chunk } = workspace
      // From the end, so that the cache still holds the start of the array when the noise is added.
      for (let start = (Math.ceil(values.length / chunk) - 1) * chunk; start >= 0; start -= chunk) {
        if (!workspace.areValid(chunkOf(values, start, chunk), this.kind === 'discrete')) first = start
      }
    })
    return first
  }

  /** Noises `values` into `out`, which has the same length and is either the same array or wholly apart. */
  noiseArray(values: TypedArray, out: ResultArray): void {
    const isInPlace = values === out
    let done = 0
    try {
      if (this.#hasDrawsForArray(values.length) && !isBigIntArray(values)) {
        const { reserve } = this
        const isInt32 = out[Symbol.toStringTag] === 'Int32Array'
        if (isInt32 && (reserve as IntegerReserve).releaseInt32(values, out as Int32Array)) return
        for (; done < values.length; done++) {
          const y = this.noiseNumber(values[done])
          out[done] = isInt32 ? Math.max(-(2 ** 31), Math.min(y, 2 ** 31 - 1)) : y
        }
        return
      }
      this.#inChunks(values.length, isInPlace ? out : undefined, (workspace, rung, start, count) => {
        const to = chunkOf(out, start, count)
        this.#noiseChunk(workspace, rung, isInPlace ? to : chunkOf(values, start, count), to)
        done += count
      })
    } catch (error) {
      if (!(error instanceof LaplaceError) || (done === 0 && !isInPlace)) throw error
      if (!isInPlace) zeroBytes(out)
      const state = isInPlace
        ? 'A typed array noised in place may be partly noised: do not publish it.'
        : 'out is zeroed.'
      throw new LaplaceError(error.code, `${error.message} ${state}`, { cause: error.cause })
    }
  }

  /**
   * Checks and noises a long array of floats in one pass, and tells whether all were valid. If not, `out` is partly
   * written, so it must be a new array that nobody else holds. A short array is left alone, and gives false too.
   */
  noiseIfValid(values: Float32Array | Float64Array, out: ResultArray): boolean {
    if (values.length <= SHORT_LENGTH) return false
    let areValid = true
    this.#inChunks(values.length, undefined, (workspace, rung, start, count) => {
      const to = chunkOf(out, start, count)
      const cells = workspace.staging.stage(chunkOf(values, start, count), to) as typeof values
      areValid &&= workspace.areValid(cells, this.kind === 'discrete')
      if (areValid) this.#noiseChunk(workspace, rung, cells, to)
    })
    return areValid
  }

  #noiseChunk(workspace: Workspace, rung: Rung | undefined, values: TypedArray, out: ResultArray): void {
    if (rung) noiseIntegers(workspace, rung, this.#discrete, this.pool, values, out)
    else noiseReals(workspace, this.#continuous, this.pool, values, out)
  }

  /** Noises a plain array in place. After an error it is partly noised, so it must be a copy that nobody else holds. */
  noiseList(list: number[]): void {
    const { reserve } = this
    if (!this.#hasDrawsForArray(list.length)) this.#noiseListAfresh(list)
    else if (this.kind === 'continuous' || !(reserve as IntegerReserve).releaseList(list)) {
      for (let index = 0; index < list.length; index++) list[index] = this.noiseNumber(list[index])
    }
  }

  #noiseListAfresh(list: number[]): void {
    this.#inChunks(list.length, undefined, (workspace, rung, start, count) => {
      if (rung) addToList(drawIntegers(workspace, rung, this.#discrete, this.pool, count), list, start)
      else noiseRealList(workspace, this.#continuous, this.pool, list, start, count)
    })
  }

  #hasDrawsForArray(length: number): boolean {
    const most = this.kind === 'discrete' ? SHORT_LENGTH : SHORT_REAL_LENGTH
    return length > 0 && length <= most && this.#hasDraws(length, SHORT_ARRAY_DEMAND)
  }

  /** Whether the reserve has `count` draws, after a refill if that pays. `demand` is what the call costs without it. */
  #hasDraws(count: number, demand: number): boolean {
    return this.reserve.left >= count || this.#refill(demand)
  }

  #refill(demand: number): boolean {
    this.#demand = Math.min(this.#demand + demand, RESERVE_DEMAND)
    if (this.#demand < RESERVE_DEMAND || isBuildingSnapshot()) return false
    const { reserve, pool } = this
    this.#withWorkspace(undefined, (workspace) => {
      if (reserve instanceof IntegerReserve) reserve.refill(workspace, this.#discrete, pool)
      else reserve.refill(workspace, this.#continuous, pool)
    })
    return true
  }

  /** Calls `work` for each chunk of a batch. Only integers have a choice of first rung. */
  #inChunks(length: number, inPlace: TypedArray | undefined, work: ChunkWork): void {
    this.#withWorkspace(inPlace, (workspace) => {
      const rung = this.kind === 'discrete' ? integerRung(workspace, this.scale, length) : undefined
      const { chunk } = workspace
      for (let start = 0; start < length; start += chunk) work(workspace, rung, start, Math.min(chunk, length - start))
    })
  }

  #withWorkspace(cells: TypedArray | undefined, work: (workspace: Workspace) => void): void {
    try {
      withWorkspace(this.#wantsKernel, cells, work)
    } finally {
      this.pool.wipeUsed()
    }
  }
}

function chunkOf<Cells extends TypedArray>(cells: Cells, start: number, chunk: number): Cells {
  return cells.length <= chunk ? cells : viewOf(cells, start, Math.min(start + chunk, cells.length))
}
