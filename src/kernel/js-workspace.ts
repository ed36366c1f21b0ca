// The JavaScript back end. Each array type has a loop of its own, since a loop that meets several types runs slower.
import { type BigIntArray, isBigIntArray, type NumberArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import { integerRung, JS_CHUNK, realRung, type Scratch, tableRung } from './js-rungs.js'
import type { DoubleMargins } from './margins.js'
import { buildTable, TABLE_ENTRIES } from './table.js'
import type { Finish, Rung, Workspace } from './workspace.js'

export class JsWorkspace implements Workspace, Scratch {
  readonly chunk: number = JS_CHUNK
  readonly words: DataView = new DataView(new ArrayBuffer(8 + 8 * JS_CHUNK))
  readonly bits: Uint8Array = new Uint8Array(this.words.buffer, 8)
  readonly undecided: Int32Array = new Int32Array(JS_CHUNK)
  readonly signs: Int8Array = new Int8Array(JS_CHUNK)
  readonly halvings: Uint8Array = new Uint8Array(JS_CHUNK)
  readonly uniforms: Float64Array = new Float64Array(JS_CHUNK)
  readonly exponentials: Float64Array = new Float64Array(JS_CHUNK)
  readonly wideNoise: Float64Array = new Float64Array(JS_CHUNK)
  readonly noise: Int32Array = new Int32Array(this.wideNoise.buffer, 0, JS_CHUNK)
  readonly #doubles: Float64Array = new Float64Array(JS_CHUNK)
  readonly #integers: Int32Array = new Int32Array(this.#doubles.buffer, 0, JS_CHUNK)
  readonly #table: Int16Array = new Int16Array(TABLE_ENTRIES)
  #tableScale = 0

  sampleIntegers({ wordBytes }: Rung, margins: DoubleMargins, count: number, isWide: boolean): number {
    if (wordBytes > 2) return integerRung(this, wordBytes, margins, count, isWide ? this.wideNoise : this.noise)
    const noise = this.noise.subarray(0, count).fill(0)
    return tableRung(this, this.#tableFor(margins), noise, noise)
  }

  #tableFor(margins: DoubleMargins): Int16Array {
    if (this.#tableScale !== margins.scale) buildTable(this.#table, margins)
    this.#tableScale = margins.scale
    return this.#table
  }

  noiseInt32(_rung: Rung, margins: DoubleMargins, values: TypedArray, out: Int32Array, finish: Finish): void {
    const integers = as(values as NumberArray, this.#integers)
    this.#finish(tableRung(this, this.#tableFor(margins), integers, out), integers, out, finish)
  }

  #finish(listed: number, values: NumberArray, out: NumberArray, finish: Finish): void {
    for (let entry = 0; entry < listed; entry++) {
      const cell = this.undecided[entry]
      out[cell] = finish(cell, values[cell])
    }
  }

  addNoise(values: TypedArray, out: ResultArray, isWide: boolean): void {
    if (isBigIntArray(out)) {
      addToBigInts(values as BigIntArray, isWide ? this.wideNoise : this.noise, out)
    } else if (out.BYTES_PER_ELEMENT === 4) {
      addToInt32(as(values as NumberArray, this.#integers), this.noise, out as Int32Array)
    } else {
      addToFloat64(as(values as NumberArray, this.#doubles), isWide ? this.wideNoise : this.noise, out as Float64Array)
    }
  }

  noiseReals(rung: Rung, margins: DoubleMargins, values: TypedArray, out: ResultArray, finish: Finish): void {
    const doubles = as(values as NumberArray, this.#doubles)
    const isDirect = out.BYTES_PER_ELEMENT === 8
    const released = isDirect ? (out as Float64Array) : this.#doubles.subarray(0, out.length)
    this.#finish(realRung(this, rung.wordBytes, margins, doubles, released), doubles, released, finish)
    if (!isDirect) (out as Float32Array).set(released)
  }

  areValid(values: Float32Array | Float64Array, mustBeWhole: boolean): boolean {
    const doubles = as(values, this.#doubles)
    if (mustBeWhole) {
      for (let cell = 0; cell < doubles.length; cell++)
        if (doubles[cell] - Math.floor(doubles[cell]) !== 0) return false
    } else {
      for (let cell = 0; cell < doubles.length; cell++) if (doubles[cell] - doubles[cell] !== 0) return false
    }
    return true
  }

  wipe(count: number): void {
    this.bits.fill(0, 0, 8 * count)
    for (const cells of [
      this.undecided,
      this.signs,
      this.halvings,
      this.uniforms,
      this.exponentials,
      this.wideNoise,
      this.#doubles,
    ]) {
      cells.fill(0, 0, count)
    }
  }
}

/** `values` itself if it has the type of `spare`, and otherwise a copy in `spare`. */
function as<Cells extends Int32Array | Float64Array>(values: NumberArray, spare: Cells): Cells {
  if (values[Symbol.toStringTag] === spare[Symbol.toStringTag]) return values as Cells
  spare.set(values)
  return spare.subarray(0, values.length) as Cells
}

function addToInt32(values: Int32Array, noise: Int32Array, out: Int32Array): void {
  for (let cell = 0; cell < values.length; cell++) {
    const x = values[cell]
    const k = noise[cell]
    const sum = (x + k) | 0
    out[cell] = ((sum ^ x) & (sum ^ k)) < 0 ? (x >> 31) ^ 0x7fffffff : sum
  }
}

function addToFloat64(values: Float64Array, noise: Int32Array | Float64Array, out: Float64Array): void {
  for (let cell = 0; cell < values.length; cell++) out[cell] = values[cell] + noise[cell]
}

/** Works on 32-bit halves, since a bigint for each cell would cost more than its noise. */
function addToBigInts(values: BigIntArray, noise: Int32Array | Float64Array, out: BigInt64Array): void {
  const from = new Int32Array(values.buffer, values.byteOffset, 2 * values.length)
  const to = new Int32Array(out.buffer, out.byteOffset, 2 * out.length)
  const lowAt = isLittleEndian() ? 0 : 1
  const isUnsigned = values[Symbol.toStringTag] === 'BigUint64Array'
  for (let cell = 0; cell < values.length; cell++) {
    const low = (from[2 * cell + lowAt] >>> 0) + noise[cell]
    const oldHigh = from[2 * cell + 1 - lowAt]
    const high = (isUnsigned ? oldHigh >>> 0 : oldHigh) + Math.floor(low * 2 ** -32)
    const fits = high === (high | 0)
    to[2 * cell + lowAt] = fits ? low : high < 0 ? 0 : -1
    to[2 * cell + 1 - lowAt] = fits ? high : high < 0 ? -0x80000000 : 0x7fffffff
  }
}

export function isLittleEndian(): boolean {
  return new Uint8Array(Uint16Array.of(1).buffer)[0] === 1
}
