import { allocate, discreteLaplaceMechanism } from 'laplace-dp'
import { oneLiner } from '../../bench/one-liner.js'

/** Noises `length` cells both ways, taking turns, and gives the best rate of each in values a second. */
export function measureRates(length: number): { exact: number; unsafe: number } {
  const mechanism = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 })
  const cells = allocate(Int32Array, length)
  const [values, out] = [new Float64Array(length), new Float64Array(length)]
  const rateOf = (work: () => void): number => {
    const start = performance.now()
    work()
    return (1000 * length) / (performance.now() - start)
  }
  const best = { exact: 0, unsafe: 0 }
  for (let round = 0; round < 3; round++) {
    best.exact = Math.max(
      best.exact,
      rateOf(() => mechanism.release(cells, { out: cells })),
    )
    best.unsafe = Math.max(
      best.unsafe,
      rateOf(() => oneLiner(values, 1, out)),
    )
  }
  return best
}
