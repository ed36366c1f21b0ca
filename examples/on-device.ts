// Each device noises its own answer under a daily budget, and a server adds the reports up.
// With --serve, real browsers can answer.
import { discreteLaplaceMechanism } from 'laplace-dp'
import { sumOfNoise } from 'laplace-dp/analysis'
import { memoryStore } from 'laplace-dp/testing'
import { estimatesOf, startCollector } from './on-device/collector.js'
import { ANSWERS, noise, noisyReport, REPORT, send } from './on-device/device.js'

if (process.argv.includes('--serve')) {
  const { url } = await startCollector()
  console.log(`Answer at ${url} and see the sums at ${url}totals`)
} else {
  const { url, server, tally } = await startCollector(0)
  const truth = [300, 450, 220, 30]
  for (const [answer, devices] of truth.entries()) {
    // A browser keeps its budget in IndexedDB. A simulated device has a store of its own in memory.
    for (let device = 0; device < devices; device++) await send(await noisyReport(ANSWERS[answer], memoryStore()), url)
  }
  server.close()

  console.log(
    `${tally.reports} simulated devices reported, each at ε = ${REPORT.epsilon}. The intervals all hold 95% of the time.`,
  )
  console.table(estimatesOf(tally).map((row, at) => ({ ...row, true: truth[at] })))

  const { standardDeviation } = noise
  const ofSum = sumOfNoise(noise, tally.reports).standardDeviation
  console.log(`Each estimate has a standard deviation of ${ofSum.toFixed(0)}, since every device noises every cell.`)
  console.log(`A trusted server would noise each cell once, for ${standardDeviation.toFixed(1)} at the same guarantee.`)
  const addRemove = discreteLaplaceMechanism({ epsilon: REPORT.epsilon, sensitivity: 1 }).noise
  console.log(`With add-remove neighbours it would halve the scale too, for ${addRemove.standardDeviation.toFixed(1)}.`)
}
