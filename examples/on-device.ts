// Each device noises its own answer, and a server adds the reports up. With --serve, real browsers can answer.
import { discreteLaplaceMechanism } from 'laplace-dp'
import { startCollector } from './on-device/collector.js'
import { ANSWERS, mechanism, noisyReport, send } from './on-device/device.js'

const { url, server, tally } = await startCollector()

if (process.argv.includes('--serve')) {
  console.log(`Answer at ${url} and see the sums at ${url}totals`)
} else {
  const truth = [300, 450, 220, 30]
  for (const [answer, devices] of truth.entries()) {
    for (let device = 0; device < devices; device++) await send(noisyReport(ANSWERS[answer]), url)
  }
  server.close()

  console.log(`${tally.reports} simulated devices reported, each at ε = ${mechanism.epsilon}.`)
  console.table(ANSWERS.map((answer, at) => ({ answer, true: truth[at], estimate: tally.totals[at] })))

  const { standardDeviation } = mechanism.noise
  const ofSum = standardDeviation * Math.sqrt(tally.reports)
  console.log(`Each estimate has a standard deviation of ${ofSum.toFixed(0)}, since every device noises every cell.`)
  console.log(`A trusted server would noise each cell once, for ${standardDeviation.toFixed(1)} at the same guarantee.`)
  const addRemove = discreteLaplaceMechanism({ epsilon: mechanism.epsilon, sensitivity: 1 }).noise
  console.log(`With add-remove neighbours it would halve the scale too, for ${addRemove.standardDeviation.toFixed(1)}.`)
}
