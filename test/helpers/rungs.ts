// Runs strings through a back end's rungs, and counts where they differ from the specification.
import { toDouble } from '../../src/exact/dyadic.js'
import { jsWorkspace, wasmWorkspace } from '../../src/kernel/backend/backends.js'
import { addNoise, noiseIntegers, noiseReals } from '../../src/kernel/ladder.js'
import { RealReserve } from '../../src/kernel/reserve.js'
import { DOUBLE_RUNG, runLongRung, runRealRung, runShortRung, WIDE_RUNG } from '../../src/kernel/run-rung.js'
import { ContinuousCell, DiscreteCell } from '../../src/kernel/rungs/cell.js'
import { continuousMargins, discreteMargins } from '../../src/kernel/rungs/margins.js'
import { sourceOf, specifiedNoise, specifiedRelease, writeWord } from './strings.js'

export const workspaces = { wasm: wasmWorkspace, js: jsWorkspace }

export const EDGES = { name: 'edges', wordBytes: 1 }
export const TABLE = { name: 'table', wordBytes: 2 }
export const EDGES_AND_TABLE = { ...EDGES, hasTableBelow: true }
export const FIXED = { name: 'fixed', wordBytes: 4 }
/** What the 8-bit rung hands its cells to. */
export const HALF_FIXED = { ...FIXED, drawnBytes: 2 }
export { DOUBLE_RUNG, WIDE_RUNG }

/** Every rung whose proof covers this law and scale, which is more than the ladder would pick. */
export function rungsAt(kind, scale, backend) {
  if (kind === 'continuous') return [DOUBLE_RUNG]
  return [
    ...(scale <= 20 && backend === 'wasm' ? [EDGES, EDGES_AND_TABLE] : []),
    ...(scale <= 1400 ? [TABLE] : []),
    ...(scale <= 2 ** 20 ? [FIXED] : []),
    ...(scale <= 2 ** 24 ? [DOUBLE_RUNG] : []),
    WIDE_RUNG,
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
export function regionsOf(workspace, { wordBytes }) {
  const { bits, noise, wideNoise, undecided, shortBits, shortNoise, shortUndecided } = workspace
  if (wordBytes <= 2) return { bits: shortBits, noise: shortNoise, undecided: shortUndecided }
  return { bits, noise: wordBytes === 6 ? wideNoise : noise, undecided }
}

/** Runs one rung for integers on the words in its region, and gives the number of undecided cells. */
export function sampleIntegers(workspace, rung, margins, count) {
  workspace.reserve(count, count)
  if (rung.wordBytes <= 2) return runShortRung(workspace, rung, margins, count)
  return runLongRung(workspace, rung, margins, count)
}

/** Puts a chunk of cases through one rung alone. */
export function runRung(workspace, rung, kind, scale, cases) {
  const margins = marginsOf(kind, scale)
  const regions = regionsOf(workspace, rung)
  for (const [cell, { string }] of cases.entries()) writeWord(regions.bits, cell, rung.wordBytes, string)
  let out = Float64Array.from(cases, ({ x }) => x)
  if (kind === 'continuous') out = workspace.staging.stage(out, out)
  const listed =
    kind === 'continuous'
      ? runRealRung(workspace, margins, out)
      : sampleIntegers(workspace, rung, margins, cases.length)
  if (kind === 'discrete') addNoise(workspace, out, out, regions.noise)
  const undecided = new Set(regions.undecided.subarray(0, listed))
  const wrong = cases.filter(({ expected }, cell) => !undecided.has(cell) && !Object.is(out[cell], expected)).length
  return { decided: cases.length - undecided.size, wrong }
}

/** Draws the cases' strings ahead into a reserve of reals, and then releases their values one by one. */
export function runRealReserve(workspace, scale, cases) {
  let source = sourceOf(undefined, 0)
  let hasHandedOver = false
  const bits = {
    fill(target, count) {
      for (const [at, { string }] of cases.entries()) writeWord(target, count / 5 - 1 - at, 5, string)
    },
    uint32() {
      hasHandedOver = true
      return source.uint32()
    },
  }
  const reserve = new RealReserve()
  reserve.refill(workspace, new ContinuousCell(scale, bits), bits)
  const tally = { decided: 0, wrong: 0 }
  for (const { string, x, expected } of cases) {
    source = sourceOf(string, 5)
    hasHandedOver = false
    if (!Object.is(reserve.release(x), expected)) tally.wrong++
    if (!hasHandedOver) tally.decided++
  }
  return tally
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
    if (kind === 'discrete') noiseIntegers(workspace, rung, law, bits, values, out)
    else noiseReals(workspace, law, bits, values, out)
    return out[0]
  }
}

/** True values that are hard on a grid of this step: on its ties, where it meets the doubles' own, and far beyond. */
export function awkwardReals(step) {
  const sizes = [0, 0.1, 1, 5e-324, 2.2e-308, 1e300, Number.MAX_VALUE, step / 2, 1.5 * step, step * (0.5 - 2 ** -54)]
  for (const power of [24, 45, 50, 51, 52, 53, 60])
    sizes.push(step * 2 ** power, step * 2 ** power * (1 + 2 ** -52), step * 2 ** power * (1 - 2 ** -53))
  // Here a double can be half a step off the grid, and so can its sum with a rounding constant.
  sizes.push(step * (1.5 * 2 ** 51 + 0.5), step * 1.5 * 2 ** 51)
  return sizes.flatMap((size) => [size, -size])
}
