// The WebAssembly back end. An ordinary array passes through the shared memory a chunk at a time. An `allocate` array
// is noised where it lies, by the instance that runs in its own memory.
import type { NumberArray, ResultArray, TypedArray } from '../base/arrays.js'
import type { Instance, Kernel } from './loader.js'
import { type DoubleMargins, singleMargins, spreadOf } from './margins.js'
import { buildTable, TABLE_ENTRIES } from './table.js'
import type { FinishReal, Rung, Workspace } from './workspace.js'

/** The instance that runs in each `allocate` array's buffer. */
export const ownInstances: WeakMap<ArrayBufferLike, Instance> = /* @__PURE__ */ new WeakMap()

export class WasmWorkspace implements Workspace {
  readonly chunk: number
  readonly bits: Uint8Array
  readonly words: DataView
  readonly undecided: Int32Array
  readonly noise: Int32Array
  readonly wideNoise: Float64Array
  /** Where values begin, in every memory. */
  readonly valuesAt: number
  readonly #kernel: Kernel
  readonly #padding: number
  readonly #staged: Record<string, TypedArray>
  readonly #table: Int16Array
  #tableScale = 0
  /** The `allocate` memory that holds bits or noise, until it is wiped. */
  #visited: Instance | undefined

  constructor({ kernel, buffer }: Instance) {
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
    this.#table = new Int16Array(buffer, kernel.TABLE.value, TABLE_ENTRIES)
    this.#staged = {}
    for (const type of [Int32Array, Float32Array, Float64Array, BigInt64Array]) {
      this.#staged[type.name] = new type(buffer, this.valuesAt, chunk)
    }
  }

  sampleIntegers(rung: Rung, margins: DoubleMargins, count: number, isWide: boolean): number {
    return this.#withoutPadding(this.#runIntegerRung(rung, margins, count, isWide), count)
  }

  #runIntegerRung({ name, wordBytes }: Rung, margins: DoubleMargins, count: number, isWide: boolean): number {
    if (name === 'table') {
      if (this.#tableScale !== margins.scale) buildTable(this.#table, margins)
      this.#tableScale = margins.scale
      return this.#kernel.tableRung(count)
    }
    if (name === 'single') {
      const { scale, offset, room, drift } = singleMargins(margins)
      return this.#kernel.singleRung(count, scale, offset, room, drift)
    }
    const { scale, offset, room } = margins
    return this.#kernel.doubleRungIntegers(count, wordBytes, isWide, scale, offset, room, spreadOf(scale, wordBytes))
  }

  addNoise(values: TypedArray, out: ResultArray, isWide: boolean): void {
    const count = out.length
    const own = this.#ownInstance(values, out)
    if (own) this.#visit(own, isWide ? this.wideNoise : this.noise, count * (isWide ? 8 : 4))
    const cells = own ? out : this.#stage(values, out)
    const kernel = own?.kernel ?? this.#kernel
    const type = out[Symbol.toStringTag]
    if (type === 'Int32Array') kernel.addToInt32(cells.byteOffset, count)
    else if (type === 'Float64Array') kernel.addToFloat64(cells.byteOffset, count, isWide)
    else kernel.addToInt64(cells.byteOffset, count, isWide, values[Symbol.toStringTag] === 'BigUint64Array')
    if (!own) (out as NumberArray).set(cells as NumberArray)
  }

  noiseReals(
    { wordBytes }: Rung,
    margins: DoubleMargins,
    values: TypedArray,
    out: ResultArray,
    finish: FinishReal,
  ): void {
    const { scale, step, room } = margins
    const count = out.length
    const own = this.#ownInstance(values, out)
    if (own) this.#visit(own, this.bits, count * wordBytes)
    const cells = (own ? out : this.#stage(values, out)) as Float32Array | Float64Array
    const isSingle = out.BYTES_PER_ELEMENT === 4
    const kernel = own?.kernel ?? this.#kernel
    const spread = spreadOf(scale, wordBytes)
    const listed = kernel.doubleRungReals(cells.byteOffset, count, wordBytes, isSingle, scale, step, room, spread)
    if (own) this.undecided.set(new Int32Array(own.buffer, this.undecided.byteOffset, listed))
    for (let entry = 0, end = this.#withoutPadding(listed, count); entry < end; entry++) {
      const cell = this.undecided[entry]
      cells[cell] = finish(cell, cells[cell])
    }
    if (!own) (out as NumberArray).set(cells)
  }

  areValid(values: Float32Array | Float64Array, mustBeWhole: boolean): boolean {
    const own = this.#ownInstance(values, values)
    const cells = own ? values : this.#stage(values, values)
    // The padding may hold what an earlier chunk, of another type or law, left there.
    if (!own)
      (this.#staged[values[Symbol.toStringTag]] as NumberArray).fill(0, cells.length, cells.length + this.#padding)
    const kernel = own?.kernel ?? this.#kernel
    return kernel.areValid(cells.byteOffset, cells.length, values.BYTES_PER_ELEMENT === 4, mustBeWhole) !== 0
  }

  wipe(count: number): void {
    this.#kernel.wipe(count)
    ;(this.#staged.Float64Array as Float64Array).fill(0, 0, count + this.#padding)
    this.#visited?.kernel.wipe(count)
    this.#visited = undefined
  }

  /** The instance that can work on these cells where they lie. A ragged chunk cannot: padding would reach its neighbours. */
  #ownInstance(values: TypedArray, out: TypedArray): Instance | undefined {
    if (values !== out || out.length % this.#padding !== 0 || out.byteOffset < this.valuesAt) return undefined
    return ownInstances.get(out.buffer)
  }

  /** Copies the start of a region of scratch to the same place in an `allocate` memory. */
  #visit(own: Instance, region: TypedArray, bytes: number): void {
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
