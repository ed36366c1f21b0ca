// Draws conclusions from released counts. None of this spends any more ε.
import { discreteLaplaceMechanism } from 'laplace-dp'
import {
  countPosterior,
  estimateSquare,
  estimateVariance,
  nearestHistogram,
  ratioInterval,
  sumInterval,
} from 'laplace-dp/analysis'

const visits = [0, 0, 2, 15, 120, 340, 410, 95, 18, 0]
const mechanism = discreteLaplaceMechanism({ epsilon: 0.5, sensitivity: 1 })
const released = mechanism.release(visits)
const { noise } = mechanism
console.log('True:    ', visits.join(' '))
console.log('Released:', released.join(' '))

const sum = sumInterval(released.slice(0, 5), { noise, beta: 0.05 })
console.log(`The first five cells add up to between ${sum.lower} and ${sum.upper}.`)

const ratio = ratioInterval(released[4], released[5], { noise, beta: 0.05 })
console.log(`Cell 4 over cell 5 is between ${ratio.lower.toFixed(3)} and ${ratio.upper.toFixed(3)}.`)

console.log(`The square of cell 3 is about ${estimateSquare(released[3], { noise }).toFixed(0)}.`)
console.log(`The variance across cells is about ${estimateVariance(released, { noise }).toFixed(0)}.`)

// From earlier years, say: a count in this cell is small, and each is 0.7 times as likely as the one before.
const prior = Array.from({ length: 100 }, (_, count) => 0.7 ** count)
const posterior = countPosterior(released[2], { noise, prior })
const likely = posterior.interval({ beta: 0.05 })
console.log(
  `Under that prior, cell 2 has mean ${posterior.mean.toFixed(1)} and is from ${likely.lower} to ${likely.upper}.`,
)

// The total comes from the release. The true one is private, and would show in the result.
const total = released.reduce((a, b) => a + b)
console.log('To chart:', Array.from(nearestHistogram(released, { total }), (cell) => cell.toFixed(1)).join(' '))
