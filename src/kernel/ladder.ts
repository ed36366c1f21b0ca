// Chooses a batch's first rung, and takes a chunk through it and through the rungs below.
import { isBigIntArray, type NumberArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import type { BitSource } from '../base/entropy.js'
import { toDyadic } from '../exact/dyadic.js'
import type { Kernel } from './backend/instance.js'
import { saturatingAdd } from './backend/js-kernel.js'
import type { Workspace } from './backend/workspace.js'
import { DOUBLE_RUNG, type Rung, runLongRung, runRealRung, runShortRung, WIDE_RUNG } from './run-rung.js'
import { type ContinuousCell, type DiscreteCell, storedDouble } from './rungs/cell.js'
import { finishIntegers, finishReals } from './rungs/handover.js'

const EDGE_RUNG: Rung = { name: 'edges', wordBytes: 1 }
const EDGE_AND_TABLE_RUNG: Rung = { name: 'edges', wordBytes: 1, hasTableBelow: true }
const TABLE_RUNG: Rung = { name: 'table', wordBytes: 2 }
const FIXED_RUNG: Rung = { name: 'fixed', wordBytes: 4 }

/**
 * The fastest first rung for integers; each limit of scale is about where two neighbours take the kernel equally long.
 * It depends on the back end, the scale and the length alone, never on a table that happens to be built, so that a seeded source
 * repeats.
 */
export function integerRung({ kernel }: Workspace, scale: number, length: number): Rung {
  if (scale <= 3 && length >= 128)
    return !kernel.edgeRung ? TABLE_RUNG : length < 8192 ? EDGE_RUNG : EDGE_AND_TABLE_RUNG
  // Noise that a batch's logarithm decides is under 11.1λ + 1. It must fit 16 bits for the table, 24 for the
  // 32-bit rung, and 30 for the 64-bit rung on 5 bytes.
  if (scale <= 800 && length >= 8192 + 200 * scale) return TABLE_RUNG
  if (scale <= 2 ** 20) return FIXED_RUNG
  return scale <= LARGEST_INT32_SCALE ? DOUBLE_RUNG : WIDE_RUNG
}

/** The exact result of a cell whose noise is too large for the kernel's lanes. */
export type FarResult = [cell: number, exact: bigint]

/** Noises one chunk of integers. It gives the far results in the order of their cells, since `out` may saturate or round them. */
export function noiseIntegers(
  workspace: Workspace,
  first: Rung,
  law: DiscreteCell,
  bits: BitSource,
  values: TypedArray,
  out: ResultArray,
): FarResult[] {
  const { kernel, shortUndecided } = workspace
  const isShort = first.wordBytes <= 2
  const isWide = first.wordBytes === WIDE_RUNG.wordBytes
  const adding = isShort && out.BYTES_PER_ELEMENT === 4 ? kernel.addingTableRung : undefined
  const sums = adding && workspace.staging.stage(values, out)
  let rung = first
  let count = out.length
  if (isShort) {
    workspace.reserve(count, 0)
    bits.fill(workspace.shortBits, count * first.wordBytes)
    if (adding) workspace.tables.sizes.prepare(law.margins)
    count = adding ? adding(count) : runShortRung(workspace, first, law.margins, count)
    // What a short rung hands over is a chunk of its own for the 32-bit rung, with twice as many bits a cell.
    rung = { name: 'fixed', wordBytes: 4, drawnBytes: 2 * first.wordBytes }
  }
  workspace.reserve(0, count)
  if (first.hasTableBelow) {
    workspace.tables.sizes.prepare(law.margins)
    bits.fill(workspace.noiseBytes, count)
    count = (kernel as Required<Kernel>).lookUpUndecided(count, workspace.noiseBytes.byteOffset)
  } else {
    bits.fill(workspace.bits, count * first.wordBytes)
    if (isShort) kernel.extendUndecided(count, first.wordBytes)
  }
  const listed = runLongRung(workspace, rung, law.margins, count)

  // Noise too large for the kernel's lanes is added here. Cutting it down to fit would cut off the tail.
  const farResults: FarResult[] = []
  const noise = isWide ? workspace.wideNoise : workspace.noise
  const largest = isShort ? 2 ** 15 : isWide ? 2 ** 52 : 2 ** 30
  finishIntegers(workspace, listed, rung, law, bits, (entry, k) => {
    const cell = isShort ? shortUndecided[entry] : entry
    if (-largest < k && k < largest) noise[entry] = Number(k)
    else farResults.push([cell, BigInt(values[cell]) + BigInt(k)])
  })

  if (sums) {
    for (let entry = 0; entry < count; entry++) {
      const cell = shortUndecided[entry]
      sums[cell] = saturatingAdd(sums[cell], noise[entry])
    }
    ;(out as NumberArray).set(sums)
  } else {
    if (isShort) kernel.returnUndecided(count)
    addNoise(workspace, values, out, isShort ? workspace.shortNoise : noise)
  }
  for (const [cell, exact] of farResults) storeInteger(out, cell, exact)
  return farResults
}

/** Above this scale noise would reach the ends of an `Int32Array` with a probability that matters. */
export const LARGEST_INT32_SCALE: number = 2 ** 24

/** Discrete noise by itself. A cell that is listed in `far` has its K there, and zero in `draws`. */
export interface Draws {
  readonly draws: Int32Array | Float64Array
  readonly far: FarResult[]
}

/** Draws one chunk of discrete noise into the workspace, as the release of zeros. */
export function drawIntegers(
  workspace: Workspace,
  rung: Rung,
  law: DiscreteCell,
  bits: BitSource,
  count: number,
): Draws {
  const type = rung.wordBytes === WIDE_RUNG.wordBytes ? 'Float64Array' : 'Int32Array'
  const draws = workspace.staging.cells(type, count).fill(0) as Draws['draws']
  const far = noiseIntegers(workspace, rung, law, bits, draws, draws)
  for (const [cell] of far) draws[cell] = 0
  return { draws, far }
}

/** Stores `values` plus one of the workspace's arrays of noise in `out`, saturating. */
export function addNoise(workspace: Workspace, values: TypedArray, out: ResultArray, noise: NumberArray): void {
  const { kernel, staging } = workspace
  if (isBigIntArray(values) && !isBigIntArray(out)) {
    for (let cell = 0; cell < values.length; cell++) out[cell] = Number(values[cell] + BigInt(noise[cell]))
    return
  }
  const cells = staging.stage(values, out)
  const { byteOffset, length } = cells
  const noiseBytes = noise.BYTES_PER_ELEMENT
  const type = out[Symbol.toStringTag]
  if (type === 'Int32Array') kernel.addToInt32(byteOffset, length, noiseBytes)
  else if (type === 'Float64Array') kernel.addToFloat64(byteOffset, length, noiseBytes)
  else kernel.addToInt64(byteOffset, length, noiseBytes, values[Symbol.toStringTag] === 'BigUint64Array')
  if (cells !== out) (out as NumberArray).set(cells)
}

function storeInteger(out: ResultArray, cell: number, exact: bigint): void {
  if (isBigIntArray(out)) out[cell] = saturated(exact, 1n << 63n)
  else out[cell] = out.BYTES_PER_ELEMENT === 4 ? Number(saturated(exact, 1n << 31n)) : storedDouble(toDyadic(exact))
}

function saturated(exact: bigint, limit: bigint): bigint {
  return exact < -limit ? -limit : exact >= limit ? limit - 1n : exact
}

/** Noises one chunk of reals. */
export function noiseReals(
  workspace: Workspace,
  law: ContinuousCell,
  bits: BitSource,
  values: TypedArray,
  out: ResultArray,
): void {
  workspace.reserve(0, out.length)
  bits.fill(workspace.bits, out.length * DOUBLE_RUNG.wordBytes)
  const cells = workspace.staging.stage(values, out)
  const listed = runRealRung(workspace, law.margins, cells)
  finishReals(workspace, listed, DOUBLE_RUNG, law, bits, cells)
  if (cells !== out) (out as NumberArray).set(cells)
}
