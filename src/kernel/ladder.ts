// Chooses a batch's first rung, and takes a chunk through it and through the rungs below.
import { isBigIntArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import type { BitSource } from '../base/entropy.js'
import { toDyadic } from '../exact/dyadic.js'
import type { Workspace } from './backend/workspace.js'
import { addNoise, inOnePass, isWide, type Rung, realRung, sampleIntegers, shortRung } from './first-rung.js'
import { type ContinuousCell, type DiscreteCell, storedDouble } from './rungs/cell.js'
import { finishIntegers, finishReals } from './rungs/handover.js'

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
    const noiseChunk = inOnePass(workspace, rung, shortRung(workspace, rung, law.margins))
    noiseChunk(values, out, (listed, cells) =>
      finishIntegers(workspace, listed, wordBytes, law, bits, (cell, k) => {
        // Number(k) is inexact only beyond 2⁵³, where the sum saturates anyway.
        cells[cell] = Math.max(-(2 ** 31), Math.min(cells[cell] + Number(k), 2 ** 31 - 1))
      }),
    )
    return
  }

  const wide = isWide(law.margins.scale)
  const noise = wide ? workspace.wideNoise : workspace.noise
  const largest = wide ? 2 ** 52 : 2 ** 30
  const listed = sampleIntegers(workspace, rung, law.margins, values.length)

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
    addNoise(workspace, values, out, wide)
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
  const noiseChunk = inOnePass(workspace, rung, realRung(workspace, rung, law.margins))
  noiseChunk(values, out, (listed, cells) => finishReals(workspace, listed, wordBytes, law, bits, cells))
}
