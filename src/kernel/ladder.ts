// Chooses a batch's first rung, and takes a chunk through it and through the rungs below.
import { isBigIntArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import type { BitSource } from '../base/entropy.js'
import { toDyadic } from '../exact/dyadic.js'
import { type ContinuousCell, type DiscreteCell, storedDouble } from './cell.js'
import { finishIntegers, finishReals } from './handover.js'
import type { Rung, Workspace } from './workspace.js'

/** Up to this scale, noise that a fast rung decides is under 37·2²⁴ + 1 and fits 32 bits. */
const LARGEST_NARROW_SCALE = 2 ** 24

/** For reals. It hands over about one cell in a thousand, which costs less than a sixth byte for all. */
export const REAL_RUNG: Rung = { name: 'double', wordBytes: 5 }

/**
 * The fastest first rung for integers; each limit of scale is about where two neighbours take the kernel equally long.
 * It depends on the scale and the length alone, never on a table that happens to be built, so that a seeded source
 * repeats.
 */
export function integerRung(scale: number, length: number): Rung {
  if (scale <= 1.4 && length >= 256) return { name: 'edges', wordBytes: 2 }
  if (scale <= 180 && length >= 8192 + 200 * scale) return { name: 'table', wordBytes: 2 }
  if (scale <= 20_000) return { name: 'single', wordBytes: 4 }
  return { name: 'double', wordBytes: scale <= 2 ** 19 ? 4 : scale <= 2 ** 28 ? 5 : 8 }
}

/** Noises one chunk of integers. */
export function noiseIntegers(
  workspace: Workspace,
  rung: Rung,
  law: DiscreteCell,
  bits: BitSource,
  values: TypedArray,
  out: ResultArray,
): void {
  const { wordBytes } = rung
  bits.fill(workspace.bits, values.length * wordBytes)
  if (wordBytes === 2 && out.BYTES_PER_ELEMENT === 4) {
    workspace.noiseInt32(rung, law.margins, values, out as Int32Array, (listed, cells) =>
      finishIntegers(workspace, listed, wordBytes, law, bits, (cell, k) => {
        // A K that a double rounds is beyond 2⁵³, and saturates all the same.
        cells[cell] = Math.max(-(2 ** 31), Math.min(cells[cell] + Number(k), 2 ** 31 - 1))
      }),
    )
    return
  }

  const isWide = law.margins.scale > LARGEST_NARROW_SCALE
  const noise = isWide ? workspace.wideNoise : workspace.noise
  const largest = isWide ? 2 ** 52 : 2 ** 30
  const listed = workspace.sampleIntegers(rung, law.margins, values.length, isWide)

  // Noise too large for the kernel's lanes is added here. Cutting it down to fit would cut off the tail.
  const farResults: [cell: number, exact: bigint][] = []
  finishIntegers(workspace, listed, wordBytes, law, bits, (cell, k) => {
    if (typeof k === 'number') noise[cell] = k
    else if (-largest < k && k < largest) noise[cell] = Number(k)
    else farResults.push([cell, BigInt(values[cell]) + k])
  })

  if (isBigIntArray(values) && !isBigIntArray(out)) {
    for (let cell = 0; cell < values.length; cell++) out[cell] = Number(values[cell] + BigInt(noise[cell]))
  } else {
    workspace.addNoise(values, out, isWide)
  }
  for (const [cell, exact] of farResults) storeInteger(out, cell, exact)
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
  const { wordBytes } = rung
  bits.fill(workspace.bits, values.length * wordBytes)
  workspace.noiseReals(rung, law.margins, values, out, (listed, cells) =>
    finishReals(workspace, listed, wordBytes, law, bits, cells),
  )
}
