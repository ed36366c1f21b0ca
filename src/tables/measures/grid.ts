// Sums are added exactly, as whole steps of a grid. What a row adds is worked out with IEEE 754 double operations,
// truncation and integers alone, and never depends on the order of the rows, so a database gives the very same steps.
import { newDoubles } from '../../base/growth.js'
import { ABSENT } from '../../columns/column.js'
import { exponentOf, powerOfTwo } from '../../exact/dyadic.js'
import type { Sampler } from '../../kernel/sampler.js'
import { ExactSums } from './exact-sums.js'
import type { Totals } from './measure.js'

/** The grid of a sum. It comes from the public bound alone. */
export interface Grid {
  /** One step is 2^exponent. */
  readonly exponent: number
  /** 2^−exponent. */
  readonly stepsInOne: number
  /** The largest magnitude of a value: that of `lower` or `upper`, or `maxTotal`. */
  readonly bound: number
  /** `stepsOf(bound)`, which is below 2⁵². */
  readonly mostSteps: number
}

/** A step is at most 2⁻⁵¹ of the bound, so 10⁹ rows lose under a millionth of one row's bound between them. */
export function gridFor(bound: number): Grid {
  const exponent = Math.max(exponentOf(bound) - 51, -1022)
  const stepsInOne = powerOfTwo(-exponent)
  return { exponent, stepsInOne, bound, mostSteps: Math.trunc(bound * stepsInOne) }
}

/** A value in steps, rounded toward zero. The product is exact wherever it is 1 or more. */
export function stepsOf(grid: Grid, value: number): number {
  return Math.trunc(value * grid.stepsInOne)
}

/** Totals of steps. Each amount is a whole number below 2⁵² in magnitude. */
export class StepTotals implements Totals {
  readonly sums: ExactSums
  readonly grid: Grid
  readonly #sampler: Sampler
  readonly #size: number

  constructor(sampler: Sampler, grid: Grid, size: number) {
    this.sums = new ExactSums(size)
    this.grid = grid
    this.#sampler = sampler
    this.#size = size
  }

  prepare(cells: Int32Array, steps: Float64Array, size: number): () => void {
    this.sums.reserve(size)
    return () => addSteps(this.sums, cells, steps)
  }

  addTotal(cell: number, total: bigint): void {
    this.sums.reserve(cell + 1)
    this.sums.set(cell, this.sums.get(cell) + total)
  }

  /** Sums that a double holds go through the kernel together. Each other one is noised on its own, by the same law. */
  noise(cells: Int32Array | undefined): Float64Array {
    const { exponent } = this.grid
    const step = powerOfTwo(exponent)
    const noisy = newDoubles(cells?.length ?? this.#size)
    for (let at = 0; at < noisy.length; at++) {
      const sum = this.sums.asDouble(cells?.[at] ?? at) * step
      if (Number.isFinite(sum)) noisy[at] = sum
    }
    this.#sampler.noiseArray(noisy, noisy)
    for (let at = 0; at < noisy.length; at++) {
      const cell = cells?.[at] ?? at
      if (Number.isFinite(this.sums.asDouble(cell) * step)) continue
      const released = this.#sampler.noiseExact({ mantissa: this.sums.get(cell), exponent })
      noisy[at] = Math.min(Math.max(released, -Number.MAX_VALUE), Number.MAX_VALUE)
    }
    return noisy
  }
}

function addSteps(sums: ExactSums, cells: Int32Array, steps: Float64Array): void {
  for (let row = 0; row < cells.length; row++) if (cells[row] !== ABSENT) sums.add(cells[row], steps[row])
}
