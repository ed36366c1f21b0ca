// Runs strings through a back end's rungs, and counts where they differ from the specification.
import { toDouble } from '../../src/exact/dyadic.js'
import { jsWorkspace, wasmWorkspace } from '../../src/kernel/backend/backends.js'
import { addNoise, noiseIntegers, noiseReals } from '../../src/kernel/ladder.js'
import { runLongRung, runRealRung, runShortRung } from '../../src/kernel/run-rung.js'
import { ContinuousCell, DiscreteCell } from '../../src/kernel/rungs/cell.js'
import { continuousMargins, discreteMargins } from '../../src/kernel/rungs/margins.js'
import { sourceOf, specifiedNoise, specifiedRelease, writeWord } from './strings.js'

export const workspaces = { wasm: wasmWorkspace, js: jsWorkspace }

export const EDGES = { name: 'edges', wordBytes: 1 }
export const TABLE = { name: 'table', wordBytes: 2 }
export const SINGLE = { name: 'single', wordBytes: 4 }
/** What the 8-bit rung hands its cells to. */
export const HALF_SINGLE = { ...SINGLE, drawnBytes: 2 }
export const DOUBLES = [4, 5, 8].map((wordBytes) => ({ name: 'double', wordBytes }))

/** Every rung whose proof covers this scale, which is more than the ladder would pick. */
export function rungsAt(scale, backend) {
  return [
    ...(scale <= 20 && backend === 'wasm' ? [EDGES] : []),
    ...(scale <= 1400 ? [TABLE] : []),
    ...(scale <= 2 ** 17 ? [SINGLE] : []),
    ...DOUBLES,
  ]
}

/** A case is a string and a true value, with the result that the specification stores in a double. */
export function caseOf(kind, scale, string, x = 0) {
  const expected =
    kind === 'discrete'
      ? Number(BigInt(x) + specifiedNoise(scale, string))
      : toDouble(specifiedRelease(scale, x, string))
  return { string, x, expected: expected + 0 }
}

/** Where a rung reads its words, and writes its noise and its undecided cells. */
export function regionsOf(workspace, { wordBytes }, scale) {
  const { bits, noise, wideNoise, undecided, shortBits, shortNoise, shortUndecided } = workspace
  if (wordBytes <= 2) return { bits: shortBits, noise: shortNoise, undecided: shortUndecided }
  return { bits, noise: scale > 2 ** 24 ? wideNoise : noise, undecided }
}

/** Runs one rung for integers on the words in its region, and gives the number of undecided cells. */
export function sampleIntegers(workspace, rung, margins, count) {
  workspace.reserve(count, count)
  if (rung.wordBytes <= 2) return runShortRung(workspace, rung, margins, count)
  return runLongRung(workspace, rung, margins, count, margins.scale > 2 ** 24)
}

/** Puts a chunk of cases through one rung alone. */
export function runRung(workspace, rung, kind, scale, cases) {
  const margins = marginsOf(kind, scale)
  const regions = regionsOf(workspace, rung, scale)
  for (const [cell, { string }] of cases.entries()) writeWord(regions.bits, cell, rung.wordBytes, string)
  let out = Float64Array.from(cases, ({ x }) => x)
  if (kind === 'continuous') out = workspace.staging.stage(out, out)
  const listed =
    kind === 'continuous'
      ? runRealRung(workspace, rung, margins, out)
      : sampleIntegers(workspace, rung, margins, cases.length)
  if (kind === 'discrete') addNoise(workspace, out, out, regions.noise)
  const undecided = new Set(regions.undecided.subarray(0, listed))
  const wrong = cases.filter(({ expected }, cell) => !undecided.has(cell) && !Object.is(out[cell], expected)).length
  return { decided: cases.length - undecided.size, wrong }
}

export function marginsOf(kind, scale) {
  return kind === 'discrete' ? discreteMargins(scale) : continuousMargins(scale)
}

/** Makes a function that takes one string down the whole ladder from `rung`, and gives the cell of `out`. */
export function ladderFrom(workspace, rung, kind, scale) {
  let source = sourceOf(undefined, 0)
  const bits = { fill: (target, count) => source.fill(target, count), uint32: () => source.uint32() }
  const law = kind === 'discrete' ? new DiscreteCell(scale, bits) : new ContinuousCell(scale, bits)
  return (string, values, out) => {
    source = sourceOf(string, rung.wordBytes)
    ;(kind === 'discrete' ? noiseIntegers : noiseReals)(workspace, rung, law, bits, values, out)
    return out[0]
  }
}

/** True values that are hard on a grid of this step: on its ties, where it meets the doubles' own, and far beyond. */
export function awkwardReals(step) {
  const sizes = [0, 0.1, 1, 5e-324, 2.2e-308, 1e300, Number.MAX_VALUE, step / 2, 1.5 * step, step * (0.5 - 2 ** -54)]
  for (const power of [24, 50, 51, 52, 53, 60])
    sizes.push(step * 2 ** power, step * 2 ** power * (1 + 2 ** -52), step * 2 ** power * (1 - 2 ** -53))
  return sizes.flatMap((size) => [size, -size])
}
