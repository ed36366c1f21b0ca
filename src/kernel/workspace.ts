import type { ResultArray, TypedArray } from '../base/arrays.js'
import type { DoubleMargins } from './margins.js'

/** The first rung of a batch, and how many random bytes it reads for each cell. */
export interface Rung {
  readonly name: 'edges' | 'table' | 'single' | 'double'
  readonly wordBytes: number
}

/** Gives the released value of a cell that a rung could not decide. */
export type Finish = (cell: number, x: number) => number

/** A back end's scratch memory, and the loops that work on one chunk in it. */
export interface Workspace {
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

  /** Turns `bits` into noise, and gives the number of cells that are undecided. */
  sampleIntegers(rung: Rung, margins: DoubleMargins, count: number, isWide: boolean): number
  /** Stores `values` plus the noise in `out`, saturating. It does not take bigints into a `Float64Array`. */
  addNoise(values: TypedArray, out: ResultArray, isWide: boolean): void
  /** Both steps in one pass, for the 16-bit rung. A true value never passes through an `out` that is not `values`. */
  noiseInt32(rung: Rung, margins: DoubleMargins, values: TypedArray, out: Int32Array, finish: Finish): void
  /** Noises `values` into `out`. A true value never passes through an `out` that is not `values`. */
  noiseReals(rung: Rung, margins: DoubleMargins, values: TypedArray, out: ResultArray, finish: Finish): void
  /** Whether every value in a chunk is finite, and whole if it must be. */
  areValid(values: Float32Array | Float64Array, mustBeWhole: boolean): boolean
  /** Erases the bits, noise and values of chunks of up to `count` cells. */
  wipe(count: number): void
}
