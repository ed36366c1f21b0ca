import { type ResultArray, type TypedArray, viewOf, zeroBytes } from '../base/arrays.js'
import { type Entropy, type EntropyPool, entropyFailure, poolFor } from '../base/entropy.js'
import { LaplaceError } from '../base/errors.js'
import { oneOf } from '../base/options.js'
import { type Dyadic, toDyadic } from '../exact/dyadic.js'
import { jsWorkspace, ownInstances, requireKernel, wasmWorkspace } from './backend/backends.js'
import { Workspace } from './backend/workspace.js'
import { integerRung, noiseIntegers, noiseReals } from './ladder.js'
import { ContinuousCell, DiscreteCell, storedDouble } from './rungs/cell.js'

/** Which of the two laws: for integers or for reals. */
export type LawKind = 'discrete' | 'continuous'

/** Where noise comes from. */
export interface NoiseOptions {
  /** `'auto'`, the default, takes the WebAssembly kernel where it can run. Both back ends give exactly the same law. */
  readonly backend?: 'auto' | 'wasm' | 'js' | undefined
  /** The source of random bytes. The default is the platform's secure generator. */
  readonly entropy?: Entropy | undefined
}

/** Scratch is shared, and an entropy source is the only outside code that runs while it is in use. */
let isScratchInUse = false
/** A stack overflow can skip a call's wipe. The next call redoes it. */
let unwiped: Workspace | undefined

/** Adds the noise of one law at one scale. Callers check the scale and the values. */
export class Sampler {
  readonly kind: LawKind
  readonly scale: number
  readonly pool: EntropyPool
  readonly #wantsKernel: boolean
  #discreteCell: DiscreteCell | undefined
  #continuousCell: ContinuousCell | undefined

  constructor(kind: LawKind, scale: number, { backend = 'auto', entropy }: NoiseOptions) {
    this.kind = kind
    this.scale = scale
    this.pool = poolFor(entropy)
    this.#wantsKernel = oneOf('backend', backend, ['auto', 'wasm', 'js']) !== 'js'
    if (backend === 'wasm') requireKernel()
  }

  /** The back end for arrays. A single value is noised in JavaScript, so it never starts the kernel. */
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
    const high = this.pool.int32()
    const low = this.pool.int32()
    // Each field is read first, since V8 does not always inline a private getter.
    if (this.kind === 'continuous') return (this.#continuousCell ?? this.#continuous).release(x, high, low)
    const k = (this.#discreteCell ?? this.#discrete).singleNoise(high, low)
    return typeof k === 'number' ? x + k : storedDouble(toDyadic(BigInt(x) + k))
  }

  /** Noises one integer under the discrete law. */
  noiseBigInt(x: bigint): bigint {
    return x + BigInt(this.#discrete.singleNoise(this.pool.int32(), this.pool.int32()))
  }

  /** Noises a value that no double need hold, such as an exact sum, under the continuous law. */
  noiseExact(x: Dyadic): number {
    return this.#continuous.releaseExact(x, this.pool.int32(), this.pool.int32())
  }

  /** The index of the first value that this law cannot noise, or −1. */
  firstInvalid(values: Float32Array | Float64Array): number {
    const mustBeWhole = this.kind === 'discrete'
    const workspace = this.#borrowWorkspace(values)
    try {
      const { chunk } = workspace
      let first = -1
      // From the end, so that the cache still holds the start of the array when the noise is added.
      for (let start = (Math.ceil(values.length / chunk) - 1) * chunk; start >= 0; start -= chunk) {
        if (!workspace.areValid(chunkOf(values, start, chunk), mustBeWhole)) first = start
      }
      const isInvalid = (x: number): boolean => !(mustBeWhole ? Number.isInteger(x) : Number.isFinite(x))
      const index = first < 0 ? -1 : chunkOf(values, first, chunk).findIndex(isInvalid)
      return index < 0 ? -1 : first + index
    } finally {
      this.#returnWorkspace(workspace)
    }
  }

  /** Noises `values` into `out`, which has the same length and is either the same array or wholly apart. */
  noiseArray(values: TypedArray, out: ResultArray): void {
    const { length } = values
    const isInPlace = values === out
    const workspace = this.#borrowWorkspace(isInPlace ? out : undefined)
    let start = 0
    try {
      const rung = this.kind === 'discrete' ? integerRung(workspace, this.scale, length) : undefined
      const { chunk } = workspace
      for (; start < length; start += chunk) {
        const to = chunkOf(out, start, chunk)
        const from = isInPlace ? to : chunkOf(values, start, chunk)
        if (rung) noiseIntegers(workspace, rung, this.#discrete, this.pool, from, to)
        else noiseReals(workspace, this.#continuous, this.pool, from, to)
      }
    } catch (error) {
      if (!(error instanceof LaplaceError) || (start === 0 && !isInPlace)) throw error
      if (!isInPlace) zeroBytes(out)
      const state = isInPlace
        ? 'A typed array noised in place may be partly noised: do not publish it.'
        : 'out is zeroed.'
      throw new LaplaceError(error.code, `${error.message} ${state}`, { cause: error.cause })
    } finally {
      this.#returnWorkspace(workspace)
    }
  }

  /** Takes the scratch in the memory of `cells` if they are a chunk or more of an `allocate` array, or else the shared one. */
  #borrowWorkspace(cells: TypedArray | undefined): Workspace {
    if (isScratchInUse) throw entropyFailure('The entropy source must not draw noise itself.')
    const shared = this.#wantsKernel ? wasmWorkspace() : undefined
    // A view that reaches into that scratch would be noised over the tables that its later chunks need.
    const mayUseOwn = shared && cells && cells.length >= shared.chunk && cells.byteOffset >= +shared.kernel.VALUES
    const own = mayUseOwn ? ownInstances.get(cells.buffer) : undefined
    const workspace = own && shared ? new Workspace(own, shared) : (shared ?? jsWorkspace())
    unwiped?.wipe()
    unwiped = workspace
    isScratchInUse = true
    return workspace
  }

  #returnWorkspace(workspace: Workspace): void {
    isScratchInUse = false
    workspace.wipe()
    this.pool.wipeUsed()
    unwiped = undefined
  }
}

function chunkOf<Cells extends TypedArray>(cells: Cells, start: number, chunk: number): Cells {
  return cells.length <= chunk ? cells : viewOf(cells, start, Math.min(start + chunk, cells.length))
}
