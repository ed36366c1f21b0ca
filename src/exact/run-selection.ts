// Picks a place with probability proportional to e^(−distance/scale), exactly, where runs of places share a distance.
//
// Each run is given a whole number k with 2^−k ≥ e^(−distance/scale). A trial proposes a place with probability
// proportional to 2^−k, in integers, and keeps it if 2^−k·U ≤ e^(−distance/scale). That has probability
// 2^k·e^(−distance/scale), so the first place kept has the wanted law. Over a third of the trials succeed.
import { entropyFailure } from '../base/entropy.js'
import type { Dyadic } from './dyadic.js'
import { keepDecision } from './selection.js'
import { settle } from './specification.js'

export const MOST_PLACES: number = 2 ** 24
/** With no k above this the weights total at most 2⁵², and all the places that stop here weigh 1/16 of the best. */
const MOST_HALVINGS = 28

/** Consecutive runs, of at most `MOST_PLACES` places in all. Some place has the distance 0. */
export interface Runs {
  readonly lengths: readonly number[]
  /** Each is within one part in 2⁴⁰ of the exact one. */
  readonly distances: readonly number[]
  exactDistance(run: number): Dyadic
}

export function selectPlace(
  { lengths, distances, exactDistance }: Runs,
  scale: number,
  freshWord: () => number,
): number {
  // From ln 2 to 0.7 is far more than the rounding of the distance and of these quotients can cover.
  const halvings = distances.map((distance) => Math.min(Math.floor(distance / scale / 0.7), MOST_HALVINGS))
  const weightOf = (run: number): number => 1 << (MOST_HALVINGS - halvings[run])
  const total = lengths.reduce((sum, length, run) => sum + length * weightOf(run), 0)
  // The last multiple of the total below 2⁵³. A draw past it would favour small remainders.
  const end = 2 ** 53 - (2 ** 53 % total)
  // Fair bits fail them all with a probability below 2⁻¹⁰⁰⁰.
  for (let trial = 0; trial < 5000; trial++) {
    const draw = (freshWord() >>> 11) * 2 ** 32 + freshWord()
    if (draw >= end) continue
    let [rest, run, first] = [draw % total, 0, 0]
    for (; rest >= lengths[run] * weightOf(run); run++) {
      rest -= lengths[run] * weightOf(run)
      first += lengths[run]
    }
    const distance = exactDistance(run)
    // The digits of 2^−k·U are those of U after k zeros.
    const isKept =
      distance.mantissa === 0n ||
      settle(
        { isNegative: false, digits: BigInt(freshWord()), length: 32 + halvings[run] },
        freshWord,
        keepDecision(scale, distance),
      )
    if (isKept) return first + Math.floor(rest / weightOf(run))
  }
  throw entropyFailure('The entropy source is not random: its bits never choose an output.')
}
