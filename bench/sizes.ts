// The same comparison at each length of array, with NumPy beside it.
import type { Contender, Contest } from './contest.js'
import { timeNumpy } from './numpy/index.js'
import { releasing, SLOW_VALUES, unsafe, type Work } from './work.js'

const SIZES = [1e3, 1e4, 1e5, 1e6, 1e7, 1e8]

/** NumPy times itself, in its own process. It is slow to start, so one timing serves every round. */
function numpy(size: number): Contender[] {
  const nanoseconds = timeNumpy(size, 1)
  if (nanoseconds === undefined) return []
  return [{ name: 'NumPy', isSafe: false, values: size, timesItself: true, run: () => (nanoseconds * size) / 1e6 }]
}

export function sizeContests(length: number): Contest[] {
  return SIZES.map((size) => {
    const integers: Work = { type: Int32Array, scale: 1, perCall: size }
    const total = Math.max(size, length)
    return {
      name: `Size ${size.toLocaleString('en')}`,
      prepare: () => [
        unsafe('one-liner', { ...integers, perCall: Math.min(size, SLOW_VALUES) }, SLOW_VALUES),
        ...numpy(size),
        releasing('integers in place', { ...integers, output: 'in place' }, total, {}),
        releasing('integers into out', integers, total, {}),
        releasing('reals in place', { ...integers, type: Float64Array, isReal: true, output: 'in place' }, total, {}),
      ],
    }
  })
}
