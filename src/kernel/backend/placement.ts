// Brings values and a kernel together. An ordinary array is copied through the shared memory, a chunk at a time. An
// `allocate` array is noised where it lies, by the instance in its own memory, which is lent the chunk's bits or noise.
import type { NumberArray, TypedArray } from '../../base/arrays.js'
import type { Instance, Kernel } from './instance.js'

export class Placement {
  /** The instance that runs in each `allocate` array's buffer. */
  readonly ownInstances: WeakMap<ArrayBufferLike, Instance> = new WeakMap()
  /** Where values begin, in every memory. */
  readonly valuesAt: number
  readonly #kernel: Kernel
  readonly #padding: number
  readonly #staged: Record<string, NumberArray> = {}
  /** The `allocate` memory that holds bits or noise, until it is wiped. */
  #visited: Instance | undefined
  #lentTable: TypedArray | undefined

  constructor({ kernel, buffer }: Instance) {
    this.valuesAt = kernel.VALUES.value
    this.#kernel = kernel
    this.#padding = kernel.PADDING.value
    for (const type of [Int32Array, Float32Array, Float64Array, BigInt64Array]) {
      this.#staged[type.name] = new type(buffer, this.valuesAt, kernel.CHUNK.value) as NumberArray
    }
  }

  /** The instance that can work on these cells in place. Loops run on to a multiple of the padding, so they must end at one. */
  ownInstance(values: TypedArray, out: TypedArray): Instance | undefined {
    if (values !== out || out.length % this.#padding !== 0 || out.byteOffset < this.valuesAt) return undefined
    return this.ownInstances.get(out.buffer)
  }

  /** Copies `values` into linear memory, as the type of `like`. */
  stage(values: TypedArray, like: TypedArray): NumberArray {
    const whole = this.#staged[like[Symbol.toStringTag]]
    const cells = values.length === whole.length ? whole : whole.subarray(0, values.length)
    cells.set(values as NumberArray)
    return cells
  }

  /** Copies the start of a region of scratch to the same place in an `allocate` memory. */
  lend(own: Instance, region: TypedArray, bytes: number): void {
    this.#visited = own
    new Uint8Array(own.buffer, region.byteOffset, bytes).set(new Uint8Array(region.buffer, region.byteOffset, bytes))
  }

  /** The kernel to run, with this table in its memory. */
  kernelWith(table: TypedArray, own?: Instance): Kernel {
    if (own === undefined) return this.#kernel
    if (this.#lentTable !== table) this.lend(own, table, table.byteLength)
    this.#lentTable = table
    return own.kernel
  }

  /** Whether every value is finite, and whole if it must be. */
  areValid(values: Float32Array | Float64Array, mustBeWhole: boolean): boolean {
    const own = this.ownInstance(values, values)
    const { byteOffset, length } = own ? values : this.stage(values, values)
    // The padding may hold what an earlier chunk, of another type or distribution, left there.
    if (!own) this.#staged[values[Symbol.toStringTag]].fill(0, length, length + this.#padding)
    return !!(own?.kernel ?? this.#kernel).areValid(byteOffset, length, values.BYTES_PER_ELEMENT === 4, mustBeWhole)
  }

  /** Erases whatever was lent, and staged chunks of up to `count` values. */
  wipe(count: number): void {
    this.#lentTable = undefined
    if (this.#visited) new Uint8Array(this.#visited.buffer, 0, this.valuesAt).fill(0)
    this.#visited = undefined
    this.#staged.Float64Array.fill(0, 0, count + this.#padding)
  }
}
