// The list of checks. `npm run verify` runs the full form, and `npm test` the short one.
import { insecureSeededEntropy } from '../../src/testing.js'
import { compareWithBatches } from '../helpers/reserve.js'
import { EDGES, FIXED, HALF_FIXED, TABLE } from '../helpers/rungs.js'
import { checkBoundaries } from './boundaries.js'
import { checkEveryInput } from './every-input.js'
import { logError } from './logarithms.js'
import { checkFit, checkFitOfWay, estimateEpsilon, WAYS_TO_CALL } from './sampling.js'
import { selectionChecksOf } from './selection/index.js'

// Among them: the least scale, those at which q is ½ and ⅓, neighbours of a power of two, and each rung's upper limit.
const SHORT_SCALES = [
  2 ** -40,
  0.05,
  0.1,
  1 / 3 + 2 ** -54,
  1 / Math.log(3),
  1 - 2 ** -53,
  1,
  1 / Math.LN2,
  3,
  10 / 3,
  100,
  800,
]
const FIXED_SCALES = [
  0.01,
  0.05,
  1 / 3 + 2 ** -54,
  1 / Math.log(3),
  1,
  1 / Math.LN2,
  10 / 3,
  100,
  1024 - 2 ** -15,
  6553.6,
  1e6,
  2 ** 20,
]
// Much below ½, every boundary of the discrete law is so far out that a batch hands over all that is near one.
const BOUNDARY_SCALES = {
  discrete: [0.5, 10 / 3, 1e6, 2 ** 24, 2 ** 30, 2 ** 40],
  continuous: [2 ** -40, 1, 2 - 2 ** -52, 10 / 3, 2 ** 60],
}

const count = (value) => value.toLocaleString('en')

function brief(scale) {
  const power = Math.round(Math.log2(scale))
  return scale === 2 ** power && Math.abs(power) > 10 ? `2^${power}` : String(scale)
}

function everyInput(name, parts) {
  return {
    name,
    run() {
      const tallies = parts.map((part) => checkEveryInput(...part))
      const [inputs, undecided, wrong] = ['inputs', 'undecided', 'wrong'].map((key) =>
        tallies.reduce((sum, tally) => sum + tally[key], 0),
      )
      const found = `${count(inputs)} inputs, ${wrong} wrong, ${(undecided / inputs).toExponential(1)} handed over`
      return { passed: wrong === 0 && undecided < inputs / 2, found }
    },
  }
}

const onBoth = (rung, scales) => scales.flatMap((scale) => ['wasm', 'js'].map((backend) => [backend, rung, scale]))

function withinMargin(name, measure) {
  return {
    name,
    run() {
      const { worst, allowed } = measure()
      return {
        passed: worst > 0 && worst <= allowed,
        found: `worst error ${worst.toExponential(2)}, margin ${allowed.toExponential(2)}`,
      }
    },
  }
}

function fits(name, measure) {
  return {
    name,
    run() {
      const { body, tails } = measure()
      return {
        passed: body < 1 && tails < 1,
        found: `χ² at ${body.toFixed(2)} of its limit, tails at ${tails.toFixed(2)}`,
      }
    },
  }
}

function reserveCheck(backend) {
  return {
    name: `Reserve of integers against whole batches, ${backend}`,
    run() {
      // One scale for each rung that a refill can start on.
      const tallies = [1, 30, 1e7, 1e9].map((sensitivity) =>
        compareWithBatches({ epsilon: 1, sensitivity, backend }, () => insecureSeededEntropy(sensitivity), 2.5e6),
      )
      const [values, wrong] = ['values', 'wrong'].map((key) => tallies.reduce((sum, tally) => sum + tally[key], 0))
      return { passed: wrong === 0, found: `${count(values)} values in small calls, ${wrong} wrong` }
    },
  }
}

function epsilonCheck(kind, scale, draws, isHonest) {
  return {
    name: `ε of the ${kind} mechanism at 0.5${isHonest ? '' : ', with a tenth too little noise'}`,
    run() {
      const { atLeast, atMost } = estimateEpsilon(kind, scale, draws)
      const reaches = atMost >= 0.5 && atLeast > 0.5 - 50 / Math.sqrt(draws)
      const found = `from ${atLeast.toFixed(4)} to ${atMost.toFixed(4)}${atLeast > 0.5 ? ': flagged' : ''}`
      return { passed: isHonest ? reaches && atLeast <= 0.5 : atLeast > 0.5, found }
    },
  }
}

export function checksOf(form) {
  const isFull = form === 'full'
  // The short form takes the far tail and two windows of the body.
  const windows = isFull
    ? [[0, 2 ** 31]]
    : [
        [0, 2 ** 15],
        [2 ** 26, 2 ** 26 + 2 ** 20],
        [2 ** 31 - 2 ** 20, 2 ** 31],
      ]
  const draws = isFull ? 1e9 : 4e6
  const smallDraws = isFull ? 1e8 : 1e5
  // The 8-bit rung has so few inputs that its scales can be tried densely. At 1/ln 3, a step lies on the end of an entry.
  const scalesUpToThree = (count) => [
    ...SHORT_SCALES.filter((scale) => scale <= 3),
    ...Array.from({ length: count }, (_, index) => (3 * (index + 0.5)) / count),
  ]
  // The larger scales put several steps in one group of entries, which is rare below 3.
  const byteScales = [...scalesUpToThree(isFull ? 6000 : 150), 4, 7, 20]
  const halfScales = scalesUpToThree(isFull ? 300 : 6)
  const kinds = ['discrete', 'continuous']
  return [
    ...FIXED_SCALES.map((scale) =>
      everyInput(
        `32-bit rung, scale ${brief(scale)}`,
        windows.map((window) => ['wasm', FIXED, scale, ...window]),
      ),
    ),
    ...SHORT_SCALES.map((scale) => everyInput(`16-bit rung, scale ${brief(scale)}`, onBoth(TABLE, [scale]))),
    everyInput(
      `8-bit rung, ${byteScales.length} scales`,
      byteScales.map((scale) => ['wasm', EDGES, scale]),
    ),
    everyInput(
      `The rung below it, on 16 bits, ${halfScales.length} scales`,
      halfScales.map((scale) => ['wasm', HALF_FIXED, scale]),
    ),
    ...['one cell', 'a batch', 'a batch, refined'].map((form) =>
      withinMargin(`Logarithm for ${form}`, () => logError(form, isFull ? 1e6 : 2e4)),
    ),
    ...kinds.flatMap((kind) =>
      BOUNDARY_SCALES[kind].map((scale) => ({
        name: `Logarithmic rungs, both back ends, ${kind}, scale ${brief(scale)}`,
        run() {
          const { strings, decided, wrong } = checkBoundaries(kind, scale, isFull ? 100_000 : 1000)
          const found = `${count(strings)} strings next to a boundary, ${wrong} wrong, ${count(decided)} decided in SIMD`
          return { passed: wrong === 0 && decided > strings / 50 && decided < strings, found }
        },
      })),
    ),
    // One scale for each rung that a large batch can start on.
    ...[['continuous', 1], ...[1, 30, 1000, 1e6, 1e7, 1e9].map((scale) => ['discrete', scale])].map(([kind, scale]) =>
      fits(`Fit of ${count(draws)} ${kind} values, scale ${scale}`, () => checkFit(kind, scale, draws)),
    ),
    ...kinds.flatMap((kind) =>
      Object.keys(WAYS_TO_CALL).map((way) =>
        fits(`Fit of ${count(smallDraws)} ${kind} values, ${way}`, () => checkFitOfWay(kind, 2, smallDraws, way)),
      ),
    ),
    // The short form of this is test/kernel/reserve.test.ts.
    ...(isFull ? ['wasm', 'js'].map(reserveCheck) : []),
    ...kinds.flatMap((kind) => [
      epsilonCheck(kind, 2, isFull ? 1e8 : 2e6, true),
      epsilonCheck(kind, 1.8, isFull ? 1e8 : 2e6, false),
    ]),
    ...selectionChecksOf(form),
  ]
}
