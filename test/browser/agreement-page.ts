// Runs in the page: every rung of both back ends against the specification.
import { caseOf, ladderFrom, rungsAt, runRealReserve, runRung, workspaces } from '../helpers/rungs.js'
import { boundaryStrings, randomString, seededRandom, tailString } from '../helpers/strings.js'

export function compare(kind, scale) {
  const random = seededRandom(`browser ${kind} ${scale}`)
  const nextToBoundary = boundaryStrings(kind, scale, random)
  const cases = Array.from({ length: 1203 }, (_, index) => {
    const x = kind === 'discrete' ? random.below(2001) - 1000 : scale * 100 * (random.fraction() - 0.5)
    const string = index < 600 ? randomString(random) : index < 1150 ? nextToBoundary(x) : tailString(random, 300)
    return caseOf(kind, scale, string, x)
  })
  const rungs = Object.entries(workspaces).flatMap(([backend, workspace]) =>
    rungsAt(kind, scale, backend).map((rung) => {
      const ladder = ladderFrom(workspace(), rung, kind, scale)
      const wrongByLadder = cases.filter(
        ({ string, x, expected }, index) =>
          index % 4 === 0 && !Object.is(ladder(string, Float64Array.of(x), new Float64Array(1)), expected),
      ).length
      return { backend, ...rung, ...runRung(workspace(), rung, kind, scale, cases), wrongByLadder }
    }),
  )
  if (kind === 'discrete') return rungs
  const reserves = Object.entries(workspaces).map(([backend, workspace]) => ({
    backend,
    name: 'reserve',
    ...runRealReserve(workspace(), scale, cases),
  }))
  return [...rungs, ...reserves]
}
