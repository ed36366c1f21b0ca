// Moves one chunk at a time through a kernel. An ordinary array passes through the shared memory. An `allocate` array
// is noised where it lies, by the instance that runs in its own memory, which is lent only the chunk's bits or noise.
import type { NumberArray, ResultArray, TypedArray } from '../base/arrays.js'
import type { Instance, Kernel } from './instance.js'
import { batchSpreadOf, type DoubleMargins, singleMargins } from './margins.js'
import { Tables } from './table.js'

/** The first rung of a batch, and how many random bytes it reads for each cell. */
export interface Rung {
  readonly name: 'edges' | 'table' | 'single' | 'double'
  readonly wordBytes: number
}

/** Noises the first `listed` undecided of `cells`, which a rung has left alone. */
export type Finish = (listed: number, cells: NumberArray) => void

/** The undecided cells that are finished together. */
export const HANDED_BLOCK = 128

export class Workspace {
  /** The instance that runs in each `allocate` array's buffer. */
  readonly ownInstances: WeakMap<ArrayBufferLike, Instance> = new WeakMap()
  /** The most cells in a chunk. */
  readonly chunk: number
  /** Each cell's random word, little-endian. */
  readonly bits: Uint8Array
  /** The same bytes from 8 before their start, so that 8 bytes can be read that end with any word. */
  readonly words: DataView
  /** The cells that the last rung handed over, in order. */
  readonly undecided: Int32Array
  /** Each cell's discrete noise, at scales up to 2²⁴. */
  readonly noise: Int32Array
  /** Each cell's discrete noise, at larger scales. */
  readonly wideNoise: Float64Array
  /** The first 64 bits of each of a block of undecided cells, upper half first. */
  readonly handedHalves: Int32Array = new Int32Array(2 * HANDED_BLOCK)
  readonly handedBytes: Uint8Array = new Uint8Array(this.handedHalves.buffer)
  /** Their −ln U. */
  readonly handedExponentials: Float64Array = new Float64Array(HANDED_BLOCK)
  /** Where values begin, in every memory. */
  readonly valuesAt: number
  readonly #kernel: Kernel
  readonly #padding: number
  readonly #staged: Record<string, TypedArray>
  readonly #tables: Tables
  /** The `allocate` memory that holds bits or noise, until it is wiped. */
  #visited: Instance | undefined
  /** The table that it has been lent. */
  #lentTable: TypedArray | undefined

  constructor(instance: Instance) {
    const { kernel, buffer } = instance
    const chunk: number = kernel.CHUNK.value
    this.chunk = chunk
    this.bits = new Uint8Array(buffer, kernel.BITS.value, 8 * chunk)
    this.words = new DataView(buffer, kernel.BITS.value - 8, 8 * chunk + 8)
    this.undecided = new Int32Array(buffer, kernel.UNDECIDED.value, chunk)
    this.noise = new Int32Array(buffer, kernel.NOISE.value, chunk)
    this.wideNoise = new Float64Array(buffer, kernel.NOISE.value, chunk)
    this.valuesAt = kernel.VALUES.value
    this.#kernel = kernel
    this.#padding = kernel.PADDING.value
    this.#tables = new Tables(instance)
    this.#staged = {}
    for (const type of [Int32Array, Float32Array, Float64Array, BigInt64Array]) {
      this.#staged[type.name] = new type(buffer, this.valuesAt, chunk)
    }
  }

  /** Turns `bits` into noise, and gives the number of cells that are undecided. */
  sampleIntegers(rung: Rung, margins: DoubleMargins, count: number, isWide: boolean): number {
    return this.#withoutPadding(this.#runIntegerRung(rung, margins, count, isWide), count)
  }

  #runIntegerRung(rung: Rung, margins: DoubleMargins, count: number, isWide: boolean): number {
    const { name, wordBytes } = rung
    if (wordBytes === 2) {
      this.noise.fill(0, 0, count)
      return this.#runShortRung(rung, margins, undefined, this.noise.byteOffset, count)
    }
    if (name === 'single' && this.#kernel.singleRung) {
      const { scale, offset, room, drift } = singleMargins(margins)
      return this.#kernel.singleRung(count, scale, offset, room, drift)
    }
    const { scale, offset, room } = margins
    const spread = batchSpreadOf(margins, wordBytes)
    return this.#kernelWith(this.#tables.logs(), undefined).doubleRungIntegers(
      count,
      wordBytes,
      isWide,
      scale,
      offset,
      room,
      spread,
    )
  }

  #runShortRung(rung: Rung, margins: DoubleMargins, own: Instance | undefined, at: number, count: number): number {
    const edges = rung.name === 'edges' ? this.#tables.edges(margins) : undefined
    const kernel = this.#kernelWith(edges ?? this.#tables.sizes(margins), own)
    return edges && kernel.edgeRung ? kernel.edgeRung(at, count) : kernel.tableRung(at, count)
  }

  /** The kernel to run, with this table in its memory. */
  #kernelWith(table: TypedArray, own: Instance | undefined): Kernel {
    if (own === undefined) return this.#kernel
    if (this.#lentTable !== table) this.#lend(own, table, table.byteLength)
    this.#lentTable = table
    return own.kernel
  }

  /** Samples and adds in one pass, on the 16-bit rung. */
  noiseInt32(rung: Rung, margins: DoubleMargins, values: TypedArray, out: Int32Array, finish: Finish): void {
    this.#noiseInOnePass(rung, values, out, finish, (own, at) => this.#runShortRung(rung, margins, own, at, out.length))
  }

  /** Stores `values` plus the noise in `out`, saturating. It does not take bigints into a `Float64Array`. */
  addNoise(values: TypedArray, out: ResultArray, isWide: boolean): void {
    const count = out.length
    const own = this.#ownInstance(values, out)
    if (own) this.#lend(own, isWide ? this.wideNoise : this.noise, count * (isWide ? 8 : 4))
    const cells = own ? out : this.#stage(values, out)
    const kernel = own?.kernel ?? this.#kernel
    const type = out[Symbol.toStringTag]
    if (type === 'Int32Array') kernel.addToInt32(cells.byteOffset, count)
    else if (type === 'Float64Array') kernel.addToFloat64(cells.byteOffset, count, isWide)
    else kernel.addToInt64(cells.byteOffset, count, isWide, values[Symbol.toStringTag] === 'BigUint64Array')
    if (!own) (out as NumberArray).set(cells as NumberArray)
  }

  noiseReals(rung: Rung, margins: DoubleMargins, values: TypedArray, out: ResultArray, finish: Finish): void {
    const { scale, step, room } = margins
    const isSingle = out.BYTES_PER_ELEMENT === 4
    const spread = batchSpreadOf(margins, rung.wordBytes)
    this.#noiseInOnePass(rung, values, out, finish, (own, at) =>
      this.#kernelWith(this.#tables.logs(), own).doubleRungReals(
        at,
        out.length,
        rung.wordBytes,
        isSingle,
        scale,
        step,
        room,
        spread,
      ),
    )
  }

  /** Brings bits and values together for a rung that adds in place, then finishes the cells that it left alone. */
  #noiseInOnePass(
    { wordBytes }: Rung,
    values: TypedArray,
    out: ResultArray,
    finish: Finish,
    runRung: (own: Instance | undefined, valuesAt: number) => number,
  ): void {
    const own = this.#ownInstance(values, out)
    if (own) this.#lend(own, this.bits, out.length * wordBytes)
    const cells = (own ? out : this.#stage(values, out)) as NumberArray
    const listed = runRung(own, cells.byteOffset)
    if (own) this.undecided.set(new Int32Array(own.buffer, this.undecided.byteOffset, listed))
    finish(this.#withoutPadding(listed, out.length), cells)
    if (!own) (out as NumberArray).set(cells)
  }

  /** Whether every value is finite, and whole if it must be. */
  areValid(values: Float32Array | Float64Array, mustBeWhole: boolean): boolean {
    const own = this.#ownInstance(values, values)
    const cells = own ? values : this.#stage(values, values)
    // The padding may hold what an earlier chunk, of another type or law, left there.
    if (!own)
      (this.#staged[values[Symbol.toStringTag]] as NumberArray).fill(0, cells.length, cells.length + this.#padding)
    const kernel = own?.kernel ?? this.#kernel
    return Boolean(kernel.areValid(cells.byteOffset, cells.length, values.BYTES_PER_ELEMENT === 4, mustBeWhole))
  }

  /** Erases the bits, noise and values of chunks of up to `count` cells. */
  wipe(count: number): void {
    this.#lentTable = undefined
    if (this.#visited) new Uint8Array(this.#visited.buffer, 0, this.valuesAt).fill(0)
    this.#visited = undefined
    this.handedHalves.fill(0)
    this.handedExponentials.fill(0)
    this.#kernel.wipe(count)
    ;(this.#staged.Float64Array as Float64Array).fill(0, 0, count + this.#padding)
  }

  /** The instance that can work on these cells where they lie. A ragged chunk cannot: padding would reach its neighbours. */
  #ownInstance(values: TypedArray, out: TypedArray): Instance | undefined {
    if (values !== out || out.length % this.#padding !== 0 || out.byteOffset < this.valuesAt) return undefined
    return this.ownInstances.get(out.buffer)
  }

  /** Copies the start of a region of scratch to the same place in an `allocate` memory. */
  #lend(own: Instance, region: TypedArray, bytes: number): void {
    this.#visited = own
    new Uint8Array(own.buffer, region.byteOffset, bytes).set(new Uint8Array(region.buffer, region.byteOffset, bytes))
  }

  /** Copies `values` into linear memory, as the type of `like`. */
  #stage(values: TypedArray, like: TypedArray): TypedArray {
    const whole = this.#staged[like[Symbol.toStringTag]] as NumberArray
    const cells = values.length === this.chunk ? whole : whole.subarray(0, values.length)
    cells.set(values as NumberArray)
    return cells
  }

  #withoutPadding(listed: number, count: number): number {
    let kept = listed
    while (kept > 0 && this.undecided[kept - 1] >= count) kept--
    return kept
  }
}
