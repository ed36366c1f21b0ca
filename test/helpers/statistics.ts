// Statistical tests that do not lean on the package's own formulas for the laws.

/** The chance that one test below rejects a correct sampler. The chi-squared part holds as far as that approximation does. */
export const FALSE_ALARM = 1e-9

/** P(noise ≥ y), for a whole y under the discrete law. */
export function upperTail(kind, scale, y) {
  if (kind === 'continuous') return y >= 0 ? Math.exp(-y / scale) / 2 : 1 - upperTail(kind, scale, -y)
  return y >= 1 ? Math.exp(-y / scale) / (1 + Math.exp(-1 / scale)) : 1 - upperTail(kind, scale, 1 - y)
}

/** By Chernoff's bound, a count is this far from its mean, on a given side, with probability at most e^−surprise. */
export function surprise(count, trials, p) {
  const term = (seen, expected) => (seen === 0 ? 0 : seen * Math.log(seen / expected))
  return term(count, trials * p) + term(trials - count, trials * (1 - p))
}

/** Bounds on a probability, each wrong with probability at most `risk`. */
export function confidenceBounds(count, trials, risk) {
  const towards = (end) => {
    let [inside, outside] = [count / trials, end]
    for (let step = 0; step < 60; step++) {
      const middle = (inside + outside) / 2
      if (surprise(count, trials, middle) < -Math.log(risk)) inside = middle
      else outside = middle
    }
    return outside
  }
  return { lower: towards(0), upper: towards(1) }
}

/** Pearson's statistic over Laurent and Massart's bound on it, so that a fit gives less than 1. */
export function chiSquaredExcess(counts, expected, freedom = counts.length - 1) {
  const statistic = counts.reduce((sum, count, bin) => sum + (count - expected[bin]) ** 2 / expected[bin], 0)
  const x = -Math.log(FALSE_ALARM / 2)
  return statistic / (freedom + 2 * Math.sqrt(freedom * x) + 2 * x)
}

/** Counts noise in bins about an eighth of a scale wide, out to 40 scales, and compares them with the law. */
export class FitTest {
  constructor(kind, scale) {
    this.width = kind === 'discrete' ? Math.ceil(scale / 8) : scale / 8
    this.half = Math.ceil((40 * scale) / this.width) + 1
    this.counts = new Float64Array(2 * this.half)
    this.tail = (y) => upperTail(kind, scale, y)
    this.mirror = kind === 'discrete' ? 1 : 0
  }

  add(released, trueValue = 0) {
    const { counts, half, width } = this
    for (let index = 0; index < released.length; index++) {
      counts[Math.max(0, Math.min(Math.floor((released[index] - trueValue) / width) + half, 2 * half - 1))]++
    }
    return this
  }

  /** `body` is chi-squared over the well-filled bins, and `tails` the worst of every tail's count. Both pass below 1. */
  result() {
    const { counts, half, width } = this
    const trials = counts.reduce((sum, count) => sum + count)
    const merged = { counts: [], expected: [] }
    let [seen, seenAtCut, expectedAtCut, worst] = [0, 0, 0, 0]
    for (let bin = 1; bin < counts.length; bin++) {
      seen += counts[bin - 1]
      const edge = (bin - half) * width
      const [below, above] = [this.tail(this.mirror - edge), this.tail(edge)]
      worst = Math.max(worst, below < above ? surprise(seen, trials, below) : surprise(trials - seen, trials, above))
      if (trials * below - expectedAtCut < 40 || trials * above < 40) continue
      merged.counts.push(seen - seenAtCut)
      merged.expected.push(trials * below - expectedAtCut)
      ;[seenAtCut, expectedAtCut] = [seen, trials * below]
    }
    return {
      body: chiSquaredExcess([...merged.counts, trials - seenAtCut], [...merged.expected, trials - expectedAtCut]),
      tails: worst / Math.log((4 * counts.length) / FALSE_ALARM),
    }
  }
}
