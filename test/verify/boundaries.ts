// Runs the 32- and 64-bit rungs of both back ends, the reserve of reals and the ladder below them, on strings that lie next to a boundary.
import {
  awkwardReals,
  caseOf,
  ladderFrom,
  marginsOf,
  rungsAt,
  runRealReserve,
  runRung,
  workspaces,
} from '../helpers/rungs.js'
import { boundaryStrings, seededRandom } from '../helpers/strings.js'

const BATCH = 1000

export function checkBoundaries(kind, scale, count) {
  const random = seededRandom(`boundaries ${kind} ${scale}`)
  const nextToBoundary = boundaryStrings(kind, scale, random)
  const awkward = awkwardReals(marginsOf(kind, scale).step)
  const rungs = rungsAt(kind, scale, 'js').filter(({ wordBytes }) => wordBytes > 2)
  const tally = { strings: count, decided: 0, wrong: 0 }
  for (let done = 0; done < count; done += BATCH) {
    const cases = Array.from({ length: BATCH }, (_, index) => {
      const real = index % 10 ? 1000 * scale * (random.fraction() - 0.5) : awkward[random.below(awkward.length)]
      const x = kind === 'discrete' ? index : real
      return caseOf(kind, scale, nextToBoundary(x), x)
    })
    for (const [backend, workspace] of Object.entries(workspaces)) {
      if (kind === 'continuous') tally.wrong += runRealReserve(workspace(), scale, cases).wrong
      for (const rung of rungs) {
        const { decided, wrong } = runRung(workspace(), rung, kind, scale, cases)
        tally.wrong += wrong
        if (backend === 'wasm' && rung === rungs.at(-1)) tally.decided += decided
      }
    }
    // The ladder below the first rung is the same code for both back ends.
    const ladder = ladderFrom(workspaces.js(), rungs.at(-2) ?? rungs[0], kind, scale)
    const cell = new Float64Array(1)
    for (const { string, x, expected } of cases)
      if (!Object.is(ladder(string, cell.fill(x), cell), expected)) tally.wrong++
  }
  return tally
}
