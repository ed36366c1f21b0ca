// The loops of the JavaScript back end, on one chunk. As in the kernel, several short loops beat one long one, which
// waits on its own latency. Each gives the number of cells that it lists in `undecided`.
import { type DoubleMargins, spreadOf } from './margins.js'
import {
  decideSize,
  decideSteps,
  fromReduced,
  halvingsOf,
  nearestOnGrid,
  reducedOf,
  signOf,
  uniformOf,
} from './scalar-rung.js'

export const JS_CHUNK = 2048

export interface Scratch {
  /** The cells' words, from byte 8. */
  readonly words: DataView
  readonly undecided: Int32Array
  readonly signs: Int8Array
  readonly halvings: Uint8Array
  readonly uniforms: Float64Array
  readonly exponentials: Float64Array
}

/** Adds the table's noise to `values`, saturating. Undecided cells of `out` are left as they are. */
export function tableRung(
  { words, undecided }: Scratch,
  table: Int16Array,
  values: Int32Array,
  out: Int32Array,
): number {
  let listed = 0
  for (let cell = 0, count = values.length; cell < count; cell++) {
    const word = words.getInt16(8 + 2 * cell, true)
    const size = table[word & 0x7fff]
    const sum = values[cell] + (((size ^ (word >> 15)) - (word >> 15)) | 0)
    if (size < 0) undecided[listed++] = cell
    else out[cell] = sum === (sum | 0) ? sum : sum < 0 ? -0x80000000 : 0x7fffffff
  }
  return listed
}

function logarithms(
  { words, signs, halvings, uniforms, exponentials }: Scratch,
  count: number,
  wordBytes: number,
): void {
  // The bits of a word's lower half that belong to its own cell.
  const lowMask = wordBytes === 4 ? 0 : -1 << (64 - 8 * wordBytes)
  for (let cell = 0, at = wordBytes; cell < count; cell++, at += wordBytes) {
    const high = words.getInt32(at + 4, true)
    const u = uniformOf(high, words.getInt32(at, true) & lowMask)
    signs[cell] = signOf(high)
    uniforms[cell] = u
    halvings[cell] = halvingsOf(u)
  }
  for (let cell = 0; cell < count; cell++)
    exponentials[cell] = fromReduced(reducedOf(uniforms[cell], halvings[cell]), halvings[cell])
}

export function integerRung(
  scratch: Scratch,
  wordBytes: number,
  margins: DoubleMargins,
  count: number,
  noise: Int32Array | Float64Array,
): number {
  logarithms(scratch, count, wordBytes)
  const { signs, uniforms, exponentials, undecided } = scratch
  const { scale, offset, room } = margins
  const spread = spreadOf(scale, wordBytes)
  let listed = 0
  for (let cell = 0; cell < count; cell++) {
    const size = decideSize(exponentials[cell] * scale, uniforms[cell], offset, room, spread)
    noise[cell] = signs[cell] * size + 0
    if (size < 0) undecided[listed++] = cell
  }
  return listed
}

/** Undecided cells of `out` are left as they are. */
export function realRung(
  scratch: Scratch,
  wordBytes: number,
  margins: DoubleMargins,
  values: Float64Array,
  out: Float64Array,
): number {
  const count = values.length
  logarithms(scratch, count, wordBytes)
  const { signs, uniforms, exponentials, undecided } = scratch
  const { scale, step, room } = margins
  const spread = spreadOf(scale, wordBytes)
  let listed = 0
  for (let cell = 0; cell < count; cell++) {
    const x = values[cell]
    const base = nearestOnGrid(x, step)
    const steps = decideSteps(x - base + exponentials[cell] * (signs[cell] * scale), uniforms[cell], step, room, spread)
    if (Number.isNaN(steps)) undecided[listed++] = cell
    else out[cell] = base + steps
  }
  return listed
}
