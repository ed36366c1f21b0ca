import { expect } from 'vitest'

/** The count of events of this chance strays further from its mean with probability below 1e-9, by Bernstein's bound. */
function allowance(trials, chance) {
  const odds = Math.log(2e9)
  return Math.sqrt(2 * trials * chance * (1 - chance) * odds) + (2 * odds) / 3
}

/** Fails if an event was more common than `chance` allows. False alarms: below 1e-9. */
export function expectAtMostRate(count, trials, chance) {
  expect(count).toBeLessThanOrEqual(trials * chance + allowance(trials, chance))
}

/** Fails if an event was more or less common than `chance` allows. False alarms: below 1e-9. */
export function expectRate(count, trials, chance) {
  expect(Math.abs(count - trials * chance)).toBeLessThanOrEqual(allowance(trials, chance))
}

export function countMisses(trials, truth, intervalAt) {
  let misses = 0
  for (let trial = 0; trial < trials; trial++) {
    const { lower, upper } = intervalAt(trial)
    if (!(lower <= truth && truth <= upper)) misses++
  }
  return misses
}
