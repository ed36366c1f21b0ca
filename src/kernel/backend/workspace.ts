import { HANDED_BLOCK, type Handed } from '../rungs/handover.js'
import { Tables } from '../rungs/table.js'
import type { Instance, Kernel } from './instance.js'
import { Placement } from './placement.js'

/** The scratch memory of one back end. */
export class Workspace implements Handed {
  readonly kernel: Kernel
  readonly placement: Placement
  readonly tables: Tables
  /** The most cells in a chunk. */
  readonly chunk: number
  /** Each cell's random word, little-endian. */
  readonly bits: Uint8Array
  /** Each cell's discrete noise: `noise` at scales up to 2²⁴, and `wideNoise` above. */
  readonly noise: Int32Array
  readonly wideNoise: Float64Array
  readonly words: DataView
  readonly undecided: Int32Array
  readonly handedHalves: Int32Array = new Int32Array(2 * HANDED_BLOCK)
  readonly handedBytes: Uint8Array = new Uint8Array(this.handedHalves.buffer)
  readonly handedExponentials: Float64Array = new Float64Array(HANDED_BLOCK)

  constructor({ kernel, buffer }: Instance) {
    this.kernel = kernel
    this.placement = new Placement({ kernel, buffer })
    this.tables = new Tables(buffer, kernel.TABLE.value, kernel.LOGS.value, kernel.EDGES?.value)
    this.chunk = kernel.CHUNK.value
    this.bits = new Uint8Array(buffer, kernel.BITS.value, 8 * this.chunk)
    this.noise = new Int32Array(buffer, kernel.NOISE.value, this.chunk)
    this.wideNoise = new Float64Array(buffer, kernel.NOISE.value, this.chunk)
    this.words = new DataView(buffer, kernel.BITS.value - 8, 8 * this.chunk + 8)
    this.undecided = new Int32Array(buffer, kernel.UNDECIDED.value, this.chunk)
  }

  /** Erases the bits, noise and values of chunks of up to `count` cells. */
  wipe(count: number): void {
    this.placement.wipe(count)
    this.handedHalves.fill(0)
    this.handedExponentials.fill(0)
    this.kernel.wipe(count)
  }
}
