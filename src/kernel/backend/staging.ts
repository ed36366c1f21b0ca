import type { NumberArray, TypedArray } from '../../base/arrays.js'
import type { Instance } from './instance.js'

/** Puts a chunk of values where a kernel can reach it. */
export class Staging {
  /** How much must be wiped. */
  usedBytes = 0
  readonly #buffer: ArrayBuffer | undefined
  readonly #valuesAt: number
  readonly #padding: number
  readonly #views: Record<string, NumberArray> = {}
  readonly #bytes: Uint8Array
  /** The last view given out. Making one costs as much as noising a hundred cells, and lengths tend to repeat. */
  #last: NumberArray

  /** `holdsValues` is true if the memory belongs to an `allocate` array. */
  constructor({ kernel, buffer }: Instance, holdsValues: boolean) {
    this.#buffer = holdsValues ? buffer : undefined
    this.#valuesAt = +kernel.VALUES
    this.#padding = +kernel.PADDING
    this.#bytes = new Uint8Array(buffer, +kernel.STAGED)
    for (const type of [Int32Array, Float32Array, Float64Array, BigInt64Array]) {
      this.#views[type.name] = new type(buffer, +kernel.STAGED, +kernel.CHUNK) as NumberArray
    }
    this.#last = this.#views.Int32Array
  }

  /** Whether the kernel can work on these cells where they lie. Its loops would overrun a length that needs padding. */
  #reaches(cells: TypedArray): boolean {
    const isOwn = this.#buffer !== undefined && cells.buffer === this.#buffer
    return isOwn && cells.byteOffset >= this.#valuesAt && cells.length % this.#padding === 0
  }

  /** Gives `out` itself if the kernel reaches it, and otherwise a copy of `values` in the type of `out`, padded with zeros. */
  stage(values: TypedArray, out: TypedArray): NumberArray {
    if (values === out && this.#reaches(out)) return out as NumberArray
    const cells = this.cells(out[Symbol.toStringTag], out.length)
    if (cells !== values) cells.set(values as NumberArray)
    return cells
  }

  /** Cells that the kernel reaches, padded with zeros, for the caller to fill. They overlap all that were given out before. */
  cells(type: string, length: number): NumberArray {
    if (this.#last.length !== length || this.#last[Symbol.toStringTag] !== type) {
      this.#last = this.#views[type].subarray(0, length)
    }
    const size = this.#last.BYTES_PER_ELEMENT
    const end = size * Math.ceil(length / this.#padding) * this.#padding
    if (size * length < Math.min(end, this.usedBytes)) this.#bytes.fill(0, size * length, end)
    this.usedBytes = Math.max(this.usedBytes, end)
    return this.#last
  }
}
