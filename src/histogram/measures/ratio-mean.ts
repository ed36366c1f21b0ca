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
    return {
      parts: [countPart(half, false), sumPart(clip, half)],
      clip,
      estimate: ([counts, sums]) =>
        sums.map((sum, at) => clipped(counts[at] < 1 ? middle : sum / counts[at], clip) + 0),
    }
  }
  return { terms: { kind: 'mean', ...clip }, needs: 'rows', hasCount: true, plan }
}
