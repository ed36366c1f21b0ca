// Measures each polynomial's worst error, and finds what the rungs' margins allow for it.
import { lnBounds } from '../../src/exact/bounds.js'
import { add, toDouble, toDyadic } from '../../src/exact/dyadic.js'
import { instantiate } from '../../src/kernel/backend/loader.js'
import {
  continuousMargins,
  DOUBLE_LOG_ERROR,
  discreteMargins,
  SINGLE_LOG_ERROR,
  singleMargins,
} from '../../src/kernel/rungs/margins.js'
import { negativeLog, negativeLogNear } from '../../src/kernel/rungs/scalar-rung.js'
import { buildLogs, centreOf, LOG_ENTRIES } from '../../src/kernel/rungs/table.js'
import { seededRandom } from '../helpers/strings.js'

function bareKernel() {
  const { kernel, buffer } = instantiate(0)
  buildLogs(new Float64Array(buffer, kernel.LOGS.value, LOG_ENTRIES))
  const view = (Type, place) => new Type(buffer, kernel[place].value, kernel.BLOCK.value)
  return { kernel, view, block: kernel.BLOCK.value }
}

/** Over every `stride`th 31-digit U, against the f64 logarithm and its bound. Errors are over 1 + E. */
export function singleLogError(stride) {
  const { kernel, view, block } = bareKernel()
  const [words, singles] = [view(Int32Array, 'BITS'), view(Float32Array, 'EXPONENTIALS')]
  let worst = 0
  for (let start = 1; start < 2 ** 31; start += block * stride) {
    for (let cell = 0; cell < block; cell++) words[cell] = Math.min(start + cell * stride, 2 ** 31 - 1)
    kernel.singleLogarithms(0, block)
    for (let cell = 0; cell < block; cell++) {
      const exact = words[cell] === 1 ? 31 * Math.LN2 : negativeLog(words[cell] * 2 ** -31)
      worst = Math.max(worst, (Math.abs(singles[cell] - exact) + DOUBLE_LOG_ERROR) / (1 + exact))
    }
  }
  const { room, drift, scale } = singleMargins(discreteMargins(10_000))
  return { worst, allowed: Math.min(SINGLE_LOG_ERROR, drift, (0.5 - room) / scale) }
}

/** On 52-digit values from every binade that each logarithm serves, the ends of its reduced range among them. */
export function doubleLogError(form, count) {
  const { kernel, view, block } = bareKernel()
  const [words, doubles] = [view(BigUint64Array, 'BITS'), view(Float64Array, 'EXPONENTIALS')]
  const random = seededRandom('logarithms')
  const binades = form === 'table' ? 16 : 30
  let worst = 0
  for (let done = 0; done < count; done += block) {
    const digits = Array.from(words, (_, cell) => {
      // The table's index wraps at the ends of a binade, and t is largest there.
      if (done === 0 && cell < 2 * binades) return 2 ** (51 - (cell >> 1)) * (1 + (cell & 1)) - (cell & 1)
      const end = form === 'table' ? 1 + (1 + random.below(127)) / 128 : Math.SQRT2
      const leading = cell % 8 ? 1 + random.fraction() : end + (random.fraction() - 0.5) * 2 ** -random.below(52) * 1e-5
      return Math.floor(leading * 2 ** (51 - random.below(binades)))
    })
    words.set(digits.map((value) => BigInt(value) << 11n))
    kernel.doubleLogarithms(0, block, 8)
    for (const [cell, value] of digits.entries()) {
      const u = value * 2 ** -52
      const ln = { mantissa: lnBounds(toDyadic(u), 96).lower, exponent: -96 }
      const centre = centreOf(Number(new BigUint64Array(Float64Array.of(u).buffer)[0] >> 45n) & 2047)
      const found =
        form === 'table' ? [doubles[cell], negativeLogNear(u, centre, negativeLog(centre))] : [negativeLog(u)]
      worst = Math.max(worst, ...found.map((approximate) => Math.abs(toDouble(add(toDyadic(approximate), ln)))))
    }
  }
  const allowances = [discreteMargins(2 ** 30), continuousMargins(1)].map(
    ({ step, room, scale }) => (step / 2 - room) / scale,
  )
  return { worst, allowed: Math.min(DOUBLE_LOG_ERROR, ...allowances) }
}
