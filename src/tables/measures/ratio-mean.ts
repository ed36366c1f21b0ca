// The mean of `histogram`: a noisy clipped sum over a noisy count, at half of ε each.
import { divideDown } from '../../exact/rounding.js'
import type { ClippedColumn } from '../options.js'
import { countPart } from './count.js'
import { clipped, type Measure, type Method, type Share } from './measure.js'
import { sumPart } from './sum.js'

export function ratioMean(clip: ClippedColumn): Measure<{ readonly kind: 'mean' } & ClippedColumn> {
  function plan(share: Share): Method {
    const half = { ...share, epsilon: divideDown(share.epsilon, 2) }
    const middle = clip.lower / 2 + clip.upper / 2
    const parts = [countPart(half, false), sumPart(clip, half)]
    return {
      parts,
      clip,
      estimate: ([counts, sums]) =>
        sums.map((sum, at) => clipped(counts[at] < 1 ? middle : sum / counts[at], clip) + 0),
      // The mean of a cell with any rows is monotone in its count and in its sum, so the corners span it.
      interval(noisy, { beta, cells = 1 }) {
        const [count, sum] = parts.map(({ noise }, at) => noise.interval(noisy[at], { beta, cells: 2 * cells }))
        const means = [sum.lower, sum.upper].flatMap((total) =>
          [count.lower, count.upper].map((rows) => total / Math.max(rows, 1)),
        )
        return { lower: clipped(Math.min(...means), clip), upper: clipped(Math.max(...means), clip) }
      },
    }
  }
  return { terms: { kind: 'mean', ...clip }, needs: 'rows', hasCount: true, plan }
}
