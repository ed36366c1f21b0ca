// Adds up one measure's errors over cells and runs.
import type { EntropyPool } from '../base/entropy.js'
import { ABSENT } from '../columns/column.js'
import type { Estimate } from '../tables/measures/measure.js'
import { BETA } from '../write/in-words.js'
import type { Stages } from './statistics.js'
import type { ErrorSize, MeasureErrors } from './types.js'

/** The median of more relative errors than this is that of a random sample of this many. */
const MOST_KEPT = 2 ** 18
/** The truth is added up in doubles, so it may lie this share of itself outside an interval that holds it. */
const ROUNDING = 1e-12

class Moments {
  sum = 0
  squares = 0

  add(error: number): void {
    this.sum += error
    this.squares += error * error
  }

  over(count: number): ErrorSize {
    return { bias: this.sum / count, rmse: Math.sqrt(this.squares / count) }
  }
}

export class ErrorTotals {
  readonly #shown = new Moments()
  readonly #overall = new Moments()
  readonly #costs = { cap: new Moments(), clipping: new Moments(), threshold: new Moments(), noise: new Moments() }
  readonly #relative: number[] = []
  readonly #counts = { cells: 0, shown: 0, relative: 0, intervals: 0, covered: 0 }

  /** `truth` is NaN for a cell that has no true value. `ofNoRows` is the truth for a cell that it does not list. */
  constructor(
    private readonly truth: Float64Array,
    private readonly ofNoRows: number,
    private readonly pool: EntropyPool,
  ) {}

  /** Adds one run. `cells` has each released row's cell in the true table, or `ABSENT`. */
  add({ values, intervalAt }: Estimate, cells: Int32Array, { raw, clipped }: Stages): void {
    const { truth } = this
    const isShown = new Uint8Array(truth.length)
    for (let row = 0; row < cells.length; row++) {
      const [cell, value] = [cells[row], values[row]]
      const expected = cell === ABSENT ? this.ofNoRows : truth[cell]
      if (Number.isNaN(value) || Number.isNaN(expected)) continue
      this.#addShown(value, expected)
      if (cell === ABSENT) this.#addSteps(expected, expected, expected, value, this.#costs.noise)
      else this.#addSteps(expected, raw[cell], clipped[cell], value, this.#costs.noise)
      if (cell !== ABSENT) isShown[cell] = 1
      if (intervalAt === undefined) continue
      const { lower, upper } = intervalAt(row, { beta: BETA })
      const slack = Math.abs(expected) * ROUNDING
      this.#counts.intervals++
      if (lower - slack <= expected && expected <= upper + slack) this.#counts.covered++
    }
    for (let cell = 0; cell < truth.length; cell++) {
      if (Number.isNaN(truth[cell])) continue
      this.#counts.cells++
      if (isShown[cell] === 0) this.#addSteps(truth[cell], raw[cell], clipped[cell], 0, this.#costs.threshold)
    }
  }

  summary(): Omit<MeasureErrors, 'isBest'> {
    const { cells, shown, intervals, covered } = this.#counts
    const sorted = Float64Array.from(this.#relative).sort()
    const { cap, clipping, threshold, noise } = this.#costs
    return {
      ...this.#shown.over(shown),
      medianRelativeError: (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2,
      coverage: covered / intervals,
      overall: this.#overall.over(cells),
      costs: {
        cap: cap.over(cells),
        clipping: clipping.over(cells),
        threshold: threshold.over(cells),
        noise: noise.over(cells),
      },
    }
  }

  #addShown(value: number, truth: number): void {
    this.#counts.shown++
    this.#shown.add(value - truth)
    if (truth === 0) return
    const seen = ++this.#counts.relative
    const place = seen <= MOST_KEPT ? seen - 1 : Math.floor((this.pool.uint32() / 2 ** 32) * seen)
    if (place < MOST_KEPT) this.#relative[place] = Math.abs((value - truth) / truth)
  }

  /** Where the cap left a mean with no rows, the whole of its error is the cap's. */
  #addSteps(truth: number, capped: number, clipped: number, value: number, last: Moments): void {
    this.#overall.add(value - truth)
    this.#costs.cap.add((Number.isNaN(capped) ? value : capped) - truth)
    if (Number.isNaN(capped)) return
    this.#costs.clipping.add(clipped - capped)
    last.add(value - clipped)
  }
}
