// Chooses a batch's first rung, and takes a chunk through it and through the rungs below.
import { isBigIntArray, type NumberArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import type { BitSource } from '../base/entropy.js'
import { toDyadic } from '../exact/dyadic.js'
import { saturatingAdd } from './backend/js-kernel.js'
import type { Workspace } from './backend/workspace.js'
import { type Rung, runLongRung, runRealRung, runShortRung } from './run-rung.js'
import { type ContinuousCell, type DiscreteCell, storedDouble } from './rungs/cell.js'
import { finishIntegers, finishReals } from './rungs/handover.js'

/** Up to this scale, noise that a fast rung decides is under 37·2²⁴ + 1 and fits 32 bits. */
const LARGEST_NARROW_SCALE = 2 ** 24

const TABLE_RUNG: Rung = { name: 'table', wordBytes: 2 }

/** For reals. It hands over about one cell in a thousand, which costs less than a sixth byte for all. */
export const REAL_RUNG: Rung = { name: 'double', wordBytes: 5 }

/**
 * The fastest first rung for integers; each limit of scale is about where two neighbours take the kernel equally long.
 * It depends on the back end, the scale and the length alone, never on a table that happens to be built, so that a seeded source
 * repeats.
 */
export function integerRung({ kernel }: Workspace, scale: number, length: number): Rung {
  if (scale <= 3 && length >= 128) return kernel.edgeRung ? { name: 'edges', wordBytes: 1 } : TABLE_RUNG
  // Noise that a fast rung decides from 31 digits or fewer is under 22λ + 1, and must fit the short rungs' 16 bits.
  if (scale <= 800 && length >= 8192 + 200 * scale) return TABLE_RUNG
  if (scale <= 20_000) return { name: 'single', wordBytes: 4 }
  return { name: 'double', wordBytes: scale <= 2 ** 19 ? 4 : scale <= 2 ** 28 ? 5 : 8 }
}

/** Noises one chunk of integers. */
export function noiseIntegers(
  workspace: Workspace,
  first: Rung,
  law: DiscreteCell,
  bits: BitSource,
  values: TypedArray,
  out: ResultArray,
): void {
  const { kernel, shortUndecided } = workspace
  const isShort = first.wordBytes <= 2
  const isWide = law.margins.scale > LARGEST_NARROW_SCALE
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
    rung = { name: 'single', wordBytes: 4, drawnBytes: 2 * first.wordBytes }
  }
  workspace.reserve(0, count)
  bits.fill(workspace.bits, count * first.wordBytes)
  if (isShort) kernel.extendUndecided(count, first.wordBytes)
  const listed = runLongRung(workspace, rung, law.margins, count, isWide)

  // Noise too large for the kernel's lanes is added here. Cutting it down to fit would cut off the tail.
  const farResults: [cell: number, exact: bigint][] = []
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
  rung: Rung,
  law: ContinuousCell,
  bits: BitSource,
  values: TypedArray,
  out: ResultArray,
): void {
  workspace.reserve(0, out.length)
  bits.fill(workspace.bits, out.length * rung.wordBytes)
  const cells = workspace.staging.stage(values, out)
  const listed = runRealRung(workspace, rung, law.margins, cells)
  finishReals(workspace, listed, rung, law, bits, cells)
  if (cells !== out) (out as NumberArray).set(cells)
}
