// The JavaScript back end. Each array type has a loop of its own, since a loop that meets several types runs slower.
import { type BigIntArray, isBigIntArray, type NumberArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import { type DoubleMargins, spreadOf } from './margins.js'
import { decideSize, decideSteps, nearestOnGrid, signOf, uniformOf } from './scalar-rung.js'
import { buildTable, TABLE_ENTRIES } from './table.js'
import type { FinishReal, Rung, Workspace } from './workspace.js'

const CHUNK = 8192

export class JsWorkspace implements Workspace {
  readonly chunk: number = CHUNK
  readonly words: DataView = new DataView(new ArrayBuffer(8 + 8 * CHUNK))
  readonly bits: Uint8Array = new Uint8Array(this.words.buffer, 8)
  readonly undecided: Int32Array = new Int32Array(CHUNK)
  readonly wideNoise: Float64Array = new Float64Array(CHUNK)
  readonly noise: Int32Array = new Int32Array(this.wideNoise.buffer, 0, CHUNK)
  readonly #doubles: Float64Array = new Float64Array(CHUNK)
  readonly #integers: Int32Array = new Int32Array(this.#doubles.buffer, 0, CHUNK)
  readonly #table: Int16Array = new Int16Array(TABLE_ENTRIES)
  #tableScale = 0

  sampleIntegers(rung: Rung, margins: DoubleMargins, count: number, isWide: boolean): number {
    if (rung.name !== 'table') return this.#invert(rung.wordBytes, margins, count, isWide)
    if (this.#tableScale !== margins.scale) buildTable(this.#table, margins)
    this.#tableScale = margins.scale
    return this.#lookUp(count)
  }

  #lookUp(count: number): number {
    const { words, noise, undecided } = this
    const table = this.#table
    let listed = 0
    for (let cell = 0; cell < count; cell++) {
      const word = words.getInt16(8 + 2 * cell, true)
      const size = table[word & 0x7fff]
      noise[cell] = (size ^ (word >> 15)) - (word >> 15)
      if (size < 0) undecided[listed++] = cell
    }
    return listed
  }

  #invert(wordBytes: number, { scale, offset, room }: DoubleMargins, count: number, isWide: boolean): number {
    const { words, noise, wideNoise, undecided } = this
    const spread = spreadOf(scale, wordBytes)
    const lowMask = lowMaskOf(wordBytes)
    let listed = 0
    for (let cell = 0, at = wordBytes; cell < count; cell++, at += wordBytes) {
      const high = words.getInt32(at + 4, true)
      const size = decideSize(uniformOf(high, words.getInt32(at, true) & lowMask), scale, offset, room, spread)
      if (isWide) wideNoise[cell] = signOf(high) * size + 0
      else noise[cell] = signOf(high) * size
      if (size < 0) undecided[listed++] = cell
    }
    return listed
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

  noiseReals(rung: Rung, margins: DoubleMargins, values: TypedArray, out: ResultArray, finish: FinishReal): void {
    const doubles = as(values as NumberArray, this.#doubles)
    const isDirect = out.BYTES_PER_ELEMENT === 8
    const released = isDirect ? (out as Float64Array) : this.#doubles.subarray(0, out.length)
    const listed = this.#noiseDoubles(rung.wordBytes, margins, doubles, released)
    for (const cell of this.undecided.subarray(0, listed)) released[cell] = finish(cell, doubles[cell])
    if (!isDirect) (out as Float32Array).set(released)
  }

  #noiseDoubles(
    wordBytes: number,
    { scale, step, room }: DoubleMargins,
    values: Float64Array,
    out: Float64Array,
  ): number {
    const { words, undecided } = this
    const spread = spreadOf(scale, wordBytes)
    const lowMask = lowMaskOf(wordBytes)
    let listed = 0
    for (let cell = 0, at = wordBytes; cell < values.length; cell++, at += wordBytes) {
      const high = words.getInt32(at + 4, true)
      const u = uniformOf(high, words.getInt32(at, true) & lowMask)
      const base = nearestOnGrid(values[cell], step)
      const steps = decideSteps(values[cell] - base, u, signOf(high) * scale, step, room, spread)
      if (Number.isNaN(steps)) undecided[listed++] = cell
      else out[cell] = base + steps
    }
    return listed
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
    this.undecided.fill(0, 0, count)
    this.wideNoise.fill(0, 0, count)
    this.#doubles.fill(0, 0, count)
  }
}

/** The bits of a word's lower half that belong to its own cell. */
function lowMaskOf(wordBytes: number): number {
  return wordBytes === 4 ? 0 : -1 << (64 - 8 * wordBytes)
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
