// Runs strings through a back end's rungs, and counts where they differ from the specification.
import { toDouble } from '../../src/exact/dyadic.js'
import { jsWorkspace, wasmWorkspace } from '../../src/kernel/backend/backends.js'
import { addNoise, inOnePass, realRung, sampleIntegers } from '../../src/kernel/first-rung.js'
import { noiseIntegers, noiseReals } from '../../src/kernel/ladder.js'
import { ContinuousCell, DiscreteCell } from '../../src/kernel/rungs/cell.js'
import { continuousMargins, discreteMargins } from '../../src/kernel/rungs/margins.js'
import { sourceOf, specifiedNoise, specifiedRelease, writeWord } from './strings.js'

export const workspaces = { wasm: wasmWorkspace, js: jsWorkspace }

export const EDGES = { name: 'edges', wordBytes: 2 }
export const TABLE = { name: 'table', wordBytes: 2 }
export const SINGLE = { name: 'single', wordBytes: 4 }
export const DOUBLES = [4, 5, 8].map((wordBytes) => ({ name: 'double', wordBytes }))

/** Every rung whose proof covers this scale, which is more than the ladder would pick. */
export function rungsAt(scale) {
  return [
    ...(scale <= 4 ? [EDGES] : []),
    ...(scale <= 3000 ? [TABLE] : []),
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

/** Puts a chunk of cases through one rung alone. */
export function runRung(workspace, rung, kind, scale, cases) {
  const margins = marginsOf(kind, scale)
  for (const [cell, { string }] of cases.entries()) writeWord(workspace.bits, cell, rung.wordBytes, string)
  const out = Float64Array.from(cases, ({ x }) => x)
  const undecided = new Set()
  if (kind === 'continuous') {
    inOnePass(workspace, rung, realRung(workspace, rung, margins))(out, out, (listed) => {
      for (const cell of workspace.undecided.subarray(0, listed)) undecided.add(cell)
    })
  } else {
    const listed = sampleIntegers(workspace, rung, margins, cases.length)
    addNoise(workspace, out, out, scale > 2 ** 24)
    for (const cell of workspace.undecided.subarray(0, listed)) undecided.add(cell)
  }
  const wrong = cases.filter(({ expected }, cell) => !undecided.has(cell) && !Object.is(out[cell], expected)).length
  return { decided: cases.length - undecided.size, wrong }
}

export function marginsOf(kind, scale) {
  return kind === 'discrete' ? discreteMargins(scale) : continuousMargins(scale)
}

/** Makes a function that takes one string down the whole ladder from `rung`, and gives the cell of `out`. */
export function ladderFrom(workspace, rung, kind, scale) {
  let source = sourceOf(undefined, 0)
  const bits = { fill: (target) => source.fill(target), uint32: () => source.uint32() }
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
