import { typedArrayName, zeroBytes } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import type { Sampler } from '../kernel/sampler.js'
import { deliver, planBatch } from './batch.js'

/** Drawing noise by itself, for simulation. */
export interface Simulation<Fillable> {
  /**
   * One draw of the noise. **`x + law.sample()` is not private for a real x**, because the sum keeps the low bits of x.
   * To protect a value, use a mechanism's `release`.
   */
  sample(): number
  /** Overwrites every cell with an independent draw, and returns its argument. */
  fill<Filled extends Fillable>(array: Filled): Filled
}

export function simulationOf<Fillable>(sampler: Sampler): Simulation<Fillable> {
  const types = sampler.kind === 'discrete' ? ['Int32Array', 'BigInt64Array'] : ['Float32Array']
  return {
    sample: () => sampler.noiseNumber(0),
    fill(array) {
      if (!Array.isArray(array) && ![...types, 'Float64Array'].includes(typedArrayName(array) ?? '')) {
        const message = `fill takes an array, ${types.join(', ')} or Float64Array, but it was given ${describeType(array)}.`
        throw new LaplaceError('INVALID_OUTPUT', message)
      }
      const batch = planBatch(sampler, Array.isArray(array) ? array.map(() => 0).fill(0) : array, array)
      sampler.pool.check()
      zeroBytes(batch.out)
      sampler.noiseArray(batch.out, batch.out)
      deliver(batch)
      return array
    },
  }
}
