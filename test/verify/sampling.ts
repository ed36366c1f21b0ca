// Statistical checks through the public API, on the platform's own entropy.
import { discreteLaplaceMechanism, laplaceMechanism } from '../../src/index.js'
import { confidenceBounds, FALSE_ALARM, FitTest } from '../helpers/statistics.js'

const BATCH = 1_000_000

export function checkFit(kind, scale, count) {
  const [make, x] = kind === 'discrete' ? [discreteLaplaceMechanism, 7] : [laplaceMechanism, 0.1]
  const Cells = kind === 'discrete' && scale <= 2 ** 24 ? Int32Array : Float64Array
  const mechanism = make({ epsilon: 1, sensitivity: scale })
  const values = new Cells(BATCH).fill(x)
  const out = new Cells(BATCH)
  const fit = new FitTest(kind, scale)
  for (let done = 0; done < count; done += BATCH) fit.add(mechanism.release(values, { out }), x)
  return fit.result()
}

/** Releases `length` copies of x in one way, and gives the results. */
export const WAYS_TO_CALL = {
  'one value a call': (mechanism, x, length) => new Float64Array(length).map(() => mechanism.release(x)),
  'plain arrays of 25': (mechanism, x, length) => inShortCalls(mechanism, new Array(25).fill(x), length),
  'typed arrays of 25': (mechanism, x, length) =>
    inShortCalls(mechanism, new (Number.isInteger(x) ? Int32Array : Float64Array)(25).fill(x), length),
  'a long plain array': (mechanism, x, length) => mechanism.release(new Array(length).fill(x)),
  'a new Float64Array': (mechanism, x, length) => mechanism.release(new Float64Array(length).fill(x)),
}

function inShortCalls(mechanism, values, length) {
  const released = new Float64Array(length)
  for (let at = 0; at < length; at += values.length) released.set(mechanism.release(values), at)
  return released
}

export function checkFitOfWay(kind, scale, count, way) {
  const [make, x] = kind === 'discrete' ? [discreteLaplaceMechanism, 7] : [laplaceMechanism, 0.1]
  const mechanism = make({ epsilon: 1, sensitivity: scale })
  const length = Math.min(count, BATCH)
  const fit = new FitTest(kind, scale)
  for (let done = 0; done < count; done += length) fit.add(WAYS_TO_CALL[way](mechanism, x, length), x)
  return fit.result()
}

/**
 * Bounds the largest log ratio between the laws of the releases of 100 and of 101, over the events "at least t" and
 * "under t". The bounds are wrong with probability at most `FALSE_ALARM`.
 */
export function estimateEpsilon(kind, scale, count) {
  const [make, Cells] = kind === 'discrete' ? [discreteLaplaceMechanism, Int32Array] : [laplaceMechanism, Float64Array]
  const mechanism = make({ epsilon: 1, sensitivity: scale })
  const [first, thresholds] = [96, 10]
  const [ofLower, ofHigher] = [100, 101].map((x) => {
    const values = new Cells(BATCH).fill(x)
    const out = new Cells(BATCH)
    const bins = new Array(thresholds + 1).fill(0)
    for (let done = 0; done < count; done += BATCH) {
      mechanism.release(values, { out })
      for (let index = 0; index < BATCH; index++)
        bins[Math.max(0, Math.min(Math.floor(out[index]) - first + 1, thresholds))]++
    }
    let under = 0
    return bins.slice(0, thresholds).map((bin) => {
      under += bin
      return confidenceBounds(under, count, FALSE_ALARM / (4 * thresholds))
    })
  })
  const largest = (one, other) =>
    Math.log(
      Math.max(...ofLower.flatMap((a, t) => [a[one] / ofHigher[t][other], (1 - ofHigher[t][other]) / (1 - a[one])])),
    )
  return { atLeast: largest('lower', 'upper'), atMost: largest('upper', 'lower') }
}
