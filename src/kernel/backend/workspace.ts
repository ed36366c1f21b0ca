import { HANDED_BLOCK, type Handed } from '../rungs/handover.js'
import type { Instance, Kernel } from './instance.js'
import { Staging } from './staging.js'
import { type Tables, tablesIn } from './tables.js'

/** A kernel's scratch memory, whose regions assembly/layout.ts describes. */
export class Workspace implements Handed {
  readonly kernel: Kernel
  readonly staging: Staging
  readonly tables: Tables
  /** The most cells in a chunk. */
  readonly chunk: number
  readonly bits: Uint8Array
  readonly words: DataView
  readonly noise: Int32Array
  readonly wideNoise: Float64Array
  readonly noiseBytes: Uint8Array
  readonly undecided: Int32Array
  readonly shortBits: Uint8Array
  readonly shortNoise: Int16Array
  readonly shortUndecided: Int32Array
  readonly handedHalves: Int32Array
  readonly handedBytes: Uint8Array
  readonly handedExponentials: Float64Array
  hasHanded = false
  readonly #isOwn: boolean
  /** The most cells that the short rungs, and the others, have had since the last wipe. */
  #shortCount = 0
  #count = 0

  /**
   * Given the `shared` workspace, it is the scratch of an `allocate` array. A user can write to that memory, so such a
   * workspace serves one release only, and trusts no table that it has not copied in itself.
   */
  constructor(instance: Instance, shared?: Workspace) {
    const { kernel, buffer } = instance
    const chunk: number = +kernel.CHUNK
    this.kernel = kernel
    this.#isOwn = shared !== undefined
    this.staging = new Staging(instance, this.#isOwn)
    this.tables = tablesIn(instance, shared?.tables)
    this.chunk = chunk
    this.bits = new Uint8Array(buffer, +kernel.BITS, 6 * chunk)
    this.words = new DataView(buffer, +kernel.BITS - 8)
    this.noise = new Int32Array(buffer, +kernel.NOISE, chunk)
    this.wideNoise = new Float64Array(buffer, +kernel.NOISE, chunk)
    this.noiseBytes = new Uint8Array(buffer, +kernel.NOISE, chunk)
    this.undecided = new Int32Array(buffer, +kernel.UNDECIDED, chunk)
    this.shortBits = new Uint8Array(buffer, +kernel.SHORT_BITS, 2 * chunk)
    this.shortNoise = new Int16Array(buffer, +kernel.SHORT_NOISE, chunk)
    this.shortUndecided = new Int32Array(buffer, +kernel.SHORT_UNDECIDED, chunk)
    this.handedHalves = shared?.handedHalves ?? new Int32Array(2 * HANDED_BLOCK)
    this.handedBytes = new Uint8Array(this.handedHalves.buffer)
    this.handedExponentials = shared?.handedExponentials ?? new Float64Array(HANDED_BLOCK)
  }

  /** Notes how much scratch is about to be used, so that `wipe` need erase no more than that. */
  reserve(shortCount: number, count: number): void {
    this.#shortCount = Math.max(this.#shortCount, shortCount)
    this.#count = Math.max(this.#count, count)
  }

  /** Whether every value is finite, and whole if it must be. */
  areValid(values: Float32Array | Float64Array, mustBeWhole: boolean): boolean {
    const { byteOffset, length } = this.staging.stage(values, values)
    return Boolean(this.kernel.areValid(byteOffset, length, values.BYTES_PER_ELEMENT === 4, mustBeWhole))
  }

  /** Erases bits, noise and values. */
  wipe(): void {
    this.kernel.wipe(this.#shortCount, this.#count, this.staging.usedBytes)
    this.#shortCount = this.#count = this.staging.usedBytes = 0
    if (this.hasHanded) for (const cells of [this.handedHalves, this.handedExponentials]) cells.fill(0)
    this.hasHanded = false
    if (this.#isOwn) for (const table of Object.values(this.tables)) table.erase()
  }
}
