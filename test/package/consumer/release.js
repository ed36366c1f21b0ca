// What every platform must do. It imports nothing but the package.
import { allocate, discreteLaplaceMechanism, histogram, LaplaceError, laplaceMechanism } from 'laplace-dp'

// Made as the module loads, where workerd refuses to give random bytes.
const counts = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 })
const sums = laplaceMechanism({ epsilon: 1, sensitivity: 1 })

const CELLS = 2 ** 18

/** Gives plain data, which expected.ts judges. */
export async function release() {
  const cells = allocate(Int32Array, CELLS)
  counts.release(cells, { out: cells })
  const reals = await sums.releaseAsync(new Float64Array(CELLS))
  const pets = histogram({ epsilon: 1, by: { pet: ['cat', 'dog'] }, rowIsUnit: true })
  pets.add({ pet: Array(1000).fill('dog') })
  let refusal
  try {
    counts.release([0.5])
  } catch (error) {
    refusal = error instanceof LaplaceError && error.code
  }
  return {
    backend: counts.backend,
    shareOfZeros: cells.filter((x) => x === 0).length / CELLS,
    meanSize: reals.reduce((sum, x) => sum + Math.abs(x), 0) / CELLS,
    rows: [...pets.release().rows()],
    refusal,
  }
}
