import { histogram } from '../../src/histogram/histogram.js'
import { planHistogram } from '../../src/histogram/plan/plan.js'
import { Tally } from '../../src/histogram/tally/tally.js'
import { insecureSeededEntropy } from '../../src/testing.js'

/** A histogram whose ε is so large that counts get no noise, and sums almost none. */
export function noiseless(options) {
  return histogram({ epsilon: 1e9, entropy: insecureSeededEntropy(1), ...options })
}

export function valuesOf(options, ...batches) {
  const made = noiseless(options)
  for (const batch of batches) made.add(batch)
  return [...made.release().values]
}

export function rowsOf(options, records) {
  return [...noiseless(options).add(records).release().rows()]
}

/** The cells before noise. */
export function trueCells(options, ...batches) {
  const plan = planHistogram({ epsilon: 1, entropy: insecureSeededEntropy(1), ...options })
  const tally = new Tally(plan)
  for (const batch of batches) tally.add(batch)
  return { plan, ...tally.total() }
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index))
}

export function total(values) {
  return [...values].reduce((sum, value) => sum + value, 0)
}
