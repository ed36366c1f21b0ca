// Estimates the ε of noisyMax and aboveThreshold on the neighbours that cost most, on the platform's own entropy.
import { confidenceBounds, FALSE_ALARM } from '../../helpers/statistics.js'
import { EPSILON, picking, watching, watchingWithout } from './mechanisms.js'

const times = (count, value) => new Array(count).fill(value)
const ones = (text) => text.replaceAll('0', '').length

// Each case is two neighbours, and an event that is likelier on the first.

/** The winners fall, and the rest rise by `rise`. */
const winnersFall = (top, rise) => ({
  first: times(6, 0),
  second: [...times(top, -1), ...times(6 - top, rise)],
  event: (picked) => picked.split(',').every((index) => Number(index) < top),
})

/** The alarms fall by `fall`, and the quiet values before them rise. Only a high threshold keeps so many quiet. */
const quietRise = (alarms, fall) => ({
  first: [...times(6, 0), ...times(alarms, 2)],
  second: [...times(6, 1), ...times(alarms, 2 - fall)],
  event: (answers) => answers === '0'.repeat(6) + '1'.repeat(alarms),
})

const LONG_QUIET = { first: times(60, -7), second: times(60, -6), event: (answers) => !answers.includes('1') }
const SWAPPED = { first: [0, 1], second: [1, 0], event: (answers) => answers === '01' }
const MANY_ALARMS = {
  first: times(60, 0),
  second: [...times(30, 1), ...times(30, -1)],
  event: (answers) => ones(answers.slice(30)) > ones(answers.slice(0, 30)),
}

/** Bounds the log ratio of the event's chances. The bounds are wrong with probability at most `FALSE_ALARM`. */
function estimateLoss(mechanism, { first, second, event }, trials) {
  const [likelier, rarer] = [first, second].map((values) => {
    let seen = 0
    for (let trial = 0; trial < trials; trial++) if (event(mechanism(values))) seen++
    return confidenceBounds(seen, trials, FALSE_ALARM / 4)
  })
  return { atLeast: Math.log(likelier.lower / rarer.upper), atMost: Math.log(likelier.upper / rarer.lower) }
}

function check(name, mechanism, neighbours, trials, isExpected) {
  return {
    name: `ε of ${name}`,
    run() {
      const { atLeast, atMost } = estimateLoss(mechanism, neighbours, trials)
      const found = `from ${atLeast.toFixed(3)} to ${atMost.toFixed(3)}${atLeast > EPSILON ? ': flagged' : ''}`
      return { passed: isExpected(atLeast, atMost), found }
    },
  }
}

/** The neighbours cost at least `reached`, so an estimate that sees too little fails as well. */
const honest = (name, mechanism, neighbours, trials, reached) =>
  check(`${name} at ${EPSILON}`, mechanism, neighbours, trials, (least, most) => least <= EPSILON && most >= reached)

const broken = (name, mechanism, neighbours, trials) =>
  check(name, mechanism, neighbours, trials, (least) => least > EPSILON)

export function selectionChecksOf(form) {
  const trials = form === 'full' ? 2e5 : 1e4
  const misused = 'with the monotone scale on values that are not monotone'
  const always = [
    honest('noisyMax', picking({}), winnersFall(1, 1), trials, 0.9),
    broken(`noisyMax ${misused}`, picking({ monotone: true }), winnersFall(1, 1), trials),
    broken('aboveThreshold with no noise on the threshold', watchingWithout('threshold noise'), LONG_QUIET, 5e5),
    broken('aboveThreshold with no noise on the values', watchingWithout('value noise'), SWAPPED, trials),
    broken('aboveThreshold with no limit on alarms', watchingWithout('limit'), MANY_ALARMS, trials),
  ]
  if (form !== 'full') return always
  // These events are rare, so the short form's trials would show nothing.
  return [
    ...always,
    broken(`aboveThreshold ${misused}`, watching({ monotone: true }), quietRise(1, 1), trials),
    honest('monotone noisyMax', picking({ monotone: true }), winnersFall(1, 0), trials, 0.9),
    honest('noisyMax for the top 2', picking({ top: 2 }), winnersFall(2, 1), trials, 0.8),
    honest('aboveThreshold', watching({}), quietRise(1, 1), trials, 0.95),
    honest('monotone aboveThreshold', watching({ monotone: true }), quietRise(1, 0), trials, 0.9),
    honest('aboveThreshold for 2 alarms', watching({ maxAlarms: 2 }), quietRise(2, 1), trials, 0.9),
  ]
}
