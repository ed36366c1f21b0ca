// The mean in versions 1 and 2 of a histogram: a noisy clipped sum over a noisy count, at half of ε each.
import { divideDown } from '../../exact/rounding.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import { countPart } from '../measures/count.js'
import { clipped, type Measure, type Method, type Share } from '../measures/measure.js'
import { sumPart } from '../measures/sum.js'
import type { ClippedColumn } from '../options.js'

export function ratioMean(clip: ClippedColumn): Measure<{ readonly kind: 'mean' } & ClippedColumn> {
  function plan(share: Share): Method {
    const half = { ...share, epsilon: divideDown(share.epsilon, 2) }
    const middle = clip.lower / 2 + clip.upper / 2
    const parts = [countPart(half, false), sumPart(clip, half)]
    // The mean of a cell with any rows is monotone in its count and in its sum, so the corners span it.
    function intervalOf(noisy: readonly number[], { beta, cells = 1 }: AccuracyOptions): Interval {
      const [count, sum] = parts.map(({ noise }, at) => noise.interval(noisy[at], { beta, cells: 2 * cells }))
      const means = [sum.lower, sum.upper].flatMap((total) =>
        [count.lower, count.upper].map((rows) => total / Math.max(rows, 1)),
      )
      return { lower: clipped(Math.min(...means), clip), upper: clipped(Math.max(...means), clip) }
    }
    return {
      parts,
      clip,
      estimate: ([counts, sums]) => ({
        values: sums.map((sum, at) => clipped(counts[at] < 1 ? middle : sum / counts[at], clip) + 0),
        intervalAt: (cell, options) => intervalOf([counts[cell], sums[cell]], options),
      }),
      // With errors a in the count and b in the sum, a mean m is off by (b − m·a)/(n + a).
      errorBoundAt(rows, { beta, cells = 1 }) {
        const [a, b] = parts.map(({ noise }) => noise.errorBound({ beta, cells: 2 * cells }))
        const largest = Math.max(-clip.lower, clip.upper)
        return Math.min(clip.upper - clip.lower, (b + largest * a) / Math.max(rows - a, 0))
      },
    }
  }
  return { terms: { kind: 'mean', ...clip }, needs: 'rows', isCount: true, plan }
}
