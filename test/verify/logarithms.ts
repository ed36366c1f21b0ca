// Measures each polynomial's worst error, and finds what the rungs' margins allow for it.
import { lnBounds } from '../../src/exact/bounds.js'
import { add, toDouble, toDyadic } from '../../src/exact/dyadic.js'
import { instantiate } from '../../src/kernel/backend/loader.js'
import {
  continuousMargins,
  DOUBLE_LOG_ERROR,
  discreteMargins,
  doubleRoom,
  LINEAR_LOG_ERROR,
} from '../../src/kernel/rungs/margins.js'
import { LOG_UNIT, negativeLog, refinedQuotient } from '../../src/kernel/rungs/scalar-rung.js'
import { buildLogs, centreOf, LOG_ENTRIES } from '../../src/kernel/rungs/table.js'
import { seededRandom } from '../helpers/strings.js'

const FORMS = {
  'one cell': { digits: 52, binades: 30, bound: DOUBLE_LOG_ERROR },
  'a batch': { digits: 39, binades: 16, bound: LINEAR_LOG_ERROR },
  'a batch, refined': { digits: 47, binades: 16, bound: DOUBLE_LOG_ERROR },
}

/** Gives a function from a block of U to each one's E on both back ends, as their rungs work it out at scale 1. */
function batchLogarithms(digits) {
  const { kernel, buffer } = instantiate(0)
  const logs = new Float64Array(buffer, kernel.LOGS.value, LOG_ENTRIES)
  const results = new Float64Array(buffer, kernel.QUOTIENTS.value)
  const words = Buffer.from(buffer, kernel.BITS.value)
  const wordBytes = (digits + 1) / 8
  buildLogs(logs)
  return (uniforms) => {
    for (const [cell, u] of uniforms.entries()) words.writeUIntLE(u * 2 ** digits, cell * wordBytes, wordBytes)
    kernel.unroundedIntegers(0, uniforms.length, wordBytes === 6, 1, 0)
    return uniforms.map((u, cell) => {
      const entry = Number(new BigUint64Array(Float64Array.of(u).buffer)[0] >> 43n) % LOG_ENTRIES
      const q = centreOf(entry) / (u + centreOf(entry))
      return [results[cell], (logs[entry] + (wordBytes === 6 ? refinedQuotient(q) : q)) * LOG_UNIT]
    })
  }
}

/** On values from every binade that the logarithm serves, the ends of its reduced range among them. */
export function logError(form, count) {
  const { digits, binades, bound } = FORMS[form]
  const isBatch = form !== 'one cell'
  const logarithms = isBatch ? batchLogarithms(digits) : (uniforms) => uniforms.map((u) => [negativeLog(u)])
  const random = seededRandom('logarithms')
  let worst = 0
  for (let done = 0; done < count; done += 256) {
    const uniforms = Array.from({ length: 256 }, (_, cell) => {
      // The table's index wraps at the ends of a binade, and t is largest there.
      if (done === 0 && cell < 2 * binades)
        return 2 ** -(1 + (cell >> 1)) * (1 + (cell & 1)) - (cell & 1) * 2 ** -digits
      const end = isBatch ? 1 + (1 + random.below(511)) / 512 : Math.SQRT2
      const leading = cell % 8 ? 1 + random.fraction() : end + (random.fraction() - 0.5) * 2 ** -random.below(52) * 1e-5
      return Math.floor(leading * 2 ** (digits - 1 - random.below(binades))) * 2 ** -digits
    })
    for (const [cell, found] of logarithms(uniforms).entries()) {
      const ln = { mantissa: lnBounds(toDyadic(uniforms[cell]), 96).lower, exponent: -96 }
      worst = Math.max(worst, ...found.map((approximate) => Math.abs(toDouble(add(toDyadic(approximate), ln)))))
    }
  }
  const allowances = [discreteMargins(2 ** 24), continuousMargins(1)].map(
    ({ step, room, scale }) => (step / 2 - (form === 'a batch' ? doubleRoom(scale, step, bound) : room)) / scale,
  )
  return { worst, allowed: Math.min(bound, ...allowances) }
}
