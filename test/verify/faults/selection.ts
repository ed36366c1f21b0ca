const MAX = 'src/noise/selection/noisy-max.ts'
const LEADERS = 'src/noise/selection/leaders.ts'
const SETTINGS = 'src/noise/selection/settings.ts'
const THRESHOLD = 'src/noise/selection/above-threshold.ts'
const TEST = 'test/noise/selection.test.ts'

export const FAULTS = [
  ['no noise in noisyMax', MAX, 'sampler.noiseArray(noise, noise)', '', TEST, 'lesser value'],
  ['half the noise in noisyMax', MAX, 'top, epsilon)', 'top, 2 * epsilon)', TEST, 'lesser value'],
  ['the noise of one winner for several', MAX, 'gapFactor * top', 'gapFactor', TEST, 'top.*lesser value'],
  ['noisy values compared as doubles', MAX, 'isExact ? sum', 'true ? sum', TEST, 'ends of a type'],
  ['a cut-off tail in noisyMax', MAX, 'BigInt(limit) + excess', 'BigInt(limit)', TEST, 'geometric tail'],
  ['saturated noise skipped', MAX, ' && noise[at] < limit', '', TEST, 'not skipped'],
  ['saturated negative noise skipped', MAX, ' && noise[at] > -limit', '', TEST, 'not skipped'],
  ['a tie-breaker used again', LEADERS, 'entry.digits.length = 0', '', TEST, 'many ties'],
  ['noise left in memory', MAX, 'scratch.fill(0)', '', TEST, 'wipes'],
  ['a free noisyMax', MAX, 'charge(sampler)', '', TEST, 'charged once'],
  ["a selection that keeps a budget's slack", SETTINGS, 'widenedForBudget(least)', 'least', TEST, 'charged once'],
  ['the monotone scale by default', SETTINGS, 'monotone = false', 'monotone = true', TEST, 'their scales'],
  ['half the noise on the threshold', THRESHOLD, 'samplerFor(1,', 'samplerFor(0.5,', TEST, 'their scales'],
  ['half the noise on tested values', THRESHOLD, 'samplerFor(shifts,', 'samplerFor(shifts / 2,', TEST, 'their scales'],
  ["the threshold's ε spent twice", THRESHOLD, 'addDown(epsilon, -thresholdShare)', 'epsilon', TEST, 'together cost'],
  ['no limit on alarms', THRESHOLD, 'alarmsLeft--', '', TEST, 'used up'],
  ['a free aboveThreshold', THRESHOLD, 'charge(forThreshold)', '', TEST, 'when it is made'],
]
