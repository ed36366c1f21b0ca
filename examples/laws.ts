// Plans a release for a wanted accuracy, then checks the promise against what was released.
import { discreteLaplaceMechanism, epsilonFor } from 'laplace-dp'

const accuracy = { beta: 0.05, cells: 1000 }
const epsilon = epsilonFor({ error: 10, ...accuracy, sensitivity: 1, noise: 'discrete' })
const mechanism = discreteLaplaceMechanism({ epsilon, sensitivity: 1 })
const { noise } = mechanism
console.log(`ε = ${epsilon.toFixed(4)} keeps 1,000 counts within ${noise.errorBound(accuracy)}, 95 times in 100.`)
console.log(`The noise has a standard deviation of ${noise.standardDeviation.toFixed(2)}.`)
console.log(`It leaves ${(100 * noise.pmf(0)).toFixed(0)}% of counts as they are.`)

const counts = Int32Array.from({ length: accuracy.cells }, (_, cell) => 100 + cell)
const released = mechanism.release(counts)
const worst = Math.max(...released.map((value, cell) => Math.abs(value - counts[cell])))
console.log(`This time the worst error was ${worst}.`)

const { lower, upper } = noise.interval(released[0], { beta: 0.05 })
console.log(`The first count was released as ${released[0]}, so it is from ${lower} to ${upper} with 95% confidence.`)

// Whatever was released, it favours the real data over a neighbour by a factor of at most e^ε.
const neighbour = counts.with(0, counts[0] + 1)
console.log(`The privacy loss against one more person is ${noise.privacyLoss(released, counts, neighbour).toFixed(4)}.`)
