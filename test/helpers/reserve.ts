// Brings a mechanism to use its reserve, and compares the noise of small calls with that of whole batches.
import { discreteLaplaceMechanism } from '../../src/index.js'
import { RESERVE_DRAWS } from '../../src/kernel/reserve.js'
import { seededRandom } from './strings.js'

/** Makes the most small calls that a mechanism serves with no reserve, so that the next one fills it. */
export function warmedUp(mechanism) {
  for (let call = 0; call < 63; call++) mechanism.release([0])
  for (let call = 0; call < 31; call++) mechanism.release(0)
  return mechanism
}

const inInt32 = (exact) => Math.max(-(2 ** 31), Math.min(exact, 2 ** 31 - 1))

/** Each takes whole numbers to their release, and says how an exact result is stored. */
const SMALL_CALLS = [
  { isSingle: true, release: (mechanism, [x]) => [mechanism.release(x)] },
  { isSingle: true, release: (mechanism, [x]) => [mechanism.release(x, {})] },
  { isSingle: true, release: (mechanism, [x]) => [Number(mechanism.release(BigInt(x)))] },
  { release: (mechanism, values) => mechanism.release(values) },
  { release: (mechanism, values) => mechanism.release(values, { out: values }) },
  { release: (mechanism, values) => mechanism.release(values, { out: new Float64Array(values.length) }) },
  { release: (mechanism, values) => mechanism.release(Float64Array.from(values)) },
  { release: (mechanism, values) => mechanism.release(Int32Array.from(values)), stored: inInt32 },
]

/**
 * Gives two mechanisms the same bits. One gets small calls of every kind, and the other releases zeros in batches of a
 * reserve's length. Each small call must get the next draws of the current batch, from its end, or start the next batch.
 */
export function compareWithBatches(options, makeEntropy, count) {
  const [small, whole] = [0, 1].map(() => warmedUp(discreteLaplaceMechanism({ ...options, entropy: makeEntropy() })))
  const calls = SMALL_CALLS.filter(({ stored }) => !stored || small.scale <= 2 ** 24)
  const random = seededRandom('small calls')
  const trueValue = () => [2 ** 31 - 1, -(2 ** 31)][random.below(20)] ?? random.below(1000)
  const tally = { values: 0, wrong: 0, largest: 0 }
  let draws = []
  while (tally.values < count) {
    const { isSingle, release, stored = Number } = calls[random.below(calls.length)]
    const values = Array.from({ length: isSingle ? 1 : 1 + random.below(128) }, trueValue)
    if (draws.length < values.length) draws = Array.from(whole.release(new BigInt64Array(RESERVE_DRAWS)), Number)
    const released = release(small, [...values])
    for (const [index, x] of values.entries()) {
      const k = draws.pop()
      if (!Object.is(released[index], stored(x + k))) tally.wrong++
      tally.largest = Math.max(tally.largest, Math.abs(k))
    }
    tally.values += values.length
  }
  return tally
}
