// Measures each polynomial's worst error, and finds what the rungs' margins allow for it.
import { lnBounds } from '../../src/exact/bounds.js'
import { add, toDouble, toDyadic } from '../../src/exact/dyadic.js'
import { instantiate } from '../../src/kernel/loader.js'
import {
  continuousMargins,
  DOUBLE_LOG_ERROR,
  discreteMargins,
  SINGLE_LOG_ERROR,
  singleMargins,
} from '../../src/kernel/margins.js'
import { negativeLog } from '../../src/kernel/scalar-rung.js'
import { seededRandom } from '../helpers/strings.js'

function bareKernel() {
  const { kernel, buffer } = instantiate(2 ** 20)
  const view = (Type, place) => new Type(buffer, kernel[place].value, kernel.BLOCK.value)
  return { kernel, view, block: kernel.BLOCK.value }
}

/** Over every `stride`th 31-digit U, against the f64 logarithm and its bound. Errors are over 1 + E. */
export function singleLogError(stride) {
  const { kernel, view, block } = bareKernel()
  const [words, singles, doubles] = [
    view(Int32Array, 'BITS'),
    view(Float32Array, 'EXPONENTIALS'),
    view(Float64Array, 'EXPONENTIALS'),
  ]
  const approximate = new Float32Array(block)
  let worst = 0
  for (let start = 1; start < 2 ** 31; start += block * stride) {
    for (let cell = 0; cell < block; cell++) words[cell] = Math.min(start + cell * stride, 2 ** 31 - 1)
    kernel.singleLogarithms(0, block)
    approximate.set(singles)
    kernel.doubleLogarithms(0, block, 4)
    for (let cell = 0; cell < block; cell++) {
      worst = Math.max(worst, (Math.abs(approximate[cell] - doubles[cell]) + DOUBLE_LOG_ERROR) / (1 + doubles[cell]))
    }
  }
  const { room, drift, scale } = singleMargins(discreteMargins(10_000))
  return { worst, allowed: Math.min(SINGLE_LOG_ERROR, drift, (0.5 - room) / scale) }
}

/** On 52-digit values from every binade, the ends of the reduced range among them, against the BigInt logarithm. */
export function doubleLogErrors(count) {
  const { kernel, view, block } = bareKernel()
  const [words, doubles] = [view(BigUint64Array, 'BITS'), view(Float64Array, 'EXPONENTIALS')]
  const random = seededRandom('logarithms')
  const worst = { wasm: 0, js: 0 }
  for (let done = 0; done < count; done += block) {
    const digits = Array.from(words, (_, cell) => {
      const leading =
        cell % 8 ? 1 + random.fraction() : Math.SQRT2 + (random.fraction() - 0.5) * 2 ** -random.below(52) * 1e-5
      return Math.floor(leading * 2 ** random.below(52))
    })
    words.set(digits.map((value) => BigInt(value) << 11n))
    kernel.doubleLogarithms(0, block, 8)
    for (const [cell, value] of digits.entries()) {
      const ln = { mantissa: lnBounds({ mantissa: BigInt(value), exponent: -52 }, 96).lower, exponent: -96 }
      const error = (approximate) => Math.abs(toDouble(add(toDyadic(approximate), ln)))
      worst.wasm = Math.max(worst.wasm, error(doubles[cell]))
      // JavaScript hands the smallest values over.
      if (value >= 2 ** 22) worst.js = Math.max(worst.js, error(negativeLog(value * 2 ** -52)))
    }
  }
  const allowances = [discreteMargins(2 ** 30), continuousMargins(1)].map(
    ({ step, room, scale }) => (step / 2 - room) / scale,
  )
  return { ...worst, allowed: Math.min(DOUBLE_LOG_ERROR, ...allowances) }
}
