/** Least-squares fits of sequences that never fall and are never negative. One instance serves many of one length. */
export class IsotonicFit {
  /** The total and the length of each run of equal fitted values. */
  readonly #totals: Float64Array
  readonly #lengths: Float64Array

  constructor(length: number) {
    this.#totals = new Float64Array(length)
    this.#lengths = new Float64Array(length)
  }

  /**
   * Replaces `values` by their fit, by pooling adjacent violators. Each fitted value is a maximum of minima of means
   * of the given ones, so the largest distance to any true sequence of this kind does not grow.
   */
  apply(values: Float64Array): void {
    const totals = this.#totals
    const lengths = this.#lengths
    let runs = 0
    for (let at = 0; at < values.length; at++) {
      let total = values[at]
      let length = 1
      while (runs > 0 && totals[runs - 1] * length > total * lengths[runs - 1]) {
        total += totals[--runs]
        length += lengths[runs]
      }
      totals[runs] = total
      lengths[runs++] = length
    }
    // Rounding may leave a mean a hair below the one before it.
    for (let run = 0, at = 0, least = 0; run < runs; run++) {
      least = Math.max(least, totals[run] / lengths[run])
      for (const end = at + lengths[run]; at < end; at++) values[at] = least
    }
  }
}
