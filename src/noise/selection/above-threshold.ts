// The sparse vector technique, as Algorithm 7 of Lyu, Su and Li (2017). docs/privacy-proofs.md has the proof.
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { invalidOption, wholeNumber } from '../../base/options.js'
import { addDown } from '../../exact/rounding.js'
import { readSelection, type SelectionOptions } from './settings.js'

/** The settings of `aboveThreshold`. */
export interface AboveThresholdOptions extends SelectionOptions {
  /** The whole number to compare values with. It is public: it must not come from the data. */
  readonly threshold: number | bigint
  /** How many tests may answer true. The noise grows with it. The default is 1. */
  readonly maxAlarms?: number | undefined
}

/** Compares private values with a threshold, for one ε however many of them are below it. */
export interface ThresholdWatch {
  /**
   * Whether a whole number, with fresh noise, is at least the noisy threshold. Once `maxAlarms` tests have answered
   * true, it throws `BUDGET_EXCEEDED`.
   */
  test(value: number | bigint): boolean
}

function isWhole(value: unknown): value is number | bigint {
  return typeof value === 'bigint' || Number.isInteger(value)
}

/**
 * Tells which of a stream of whole numbers reach a threshold, until `maxAlarms` of them have. All of the answers together
 * are ε-differentially private, and a `budget` is charged here, once.
 *
 * @example aboveThreshold({ epsilon: 1, sensitivity: 1, threshold: 100 }).test(count)
 */
export function aboveThreshold(options: AboveThresholdOptions): ThresholdWatch {
  const { epsilon, gapFactor, samplerFor, charge } = readSelection('aboveThreshold', options, [
    'threshold',
    'maxAlarms',
  ])
  const { threshold, maxAlarms = 1 } = options
  if (!isWhole(threshold)) throw invalidOption('threshold', 'a whole number', threshold)
  const shifts = gapFactor * wholeNumber('maxAlarms', maxAlarms, 1)
  // This split gives a comparison the least variance. Any split is private, so only the remainder is rounded down.
  const thresholdShare = epsilon / (1 + shifts ** (2 / 3))
  const forThreshold = samplerFor(1, thresholdShare)
  const forValues = samplerFor(shifts, addDown(epsilon, -thresholdShare))
  charge(forThreshold)
  let noisyThreshold = forThreshold.noiseBigInt(BigInt(threshold))
  let alarmsLeft = maxAlarms

  return Object.freeze({
    test(value: number | bigint): boolean {
      if (alarmsLeft === 0) {
        const message = `The alarms are used up: maxAlarms is ${maxAlarms}. Another aboveThreshold spends epsilon anew.`
        throw new LaplaceError('BUDGET_EXCEEDED', message)
      }
      if (!isWhole(value)) {
        const fault = typeof value === 'number' ? 'a fraction or not finite' : describeType(value)
        throw new LaplaceError('INVALID_VALUE', `The value must be a whole number, but it is ${fault}.`)
      }
      if (forValues.noiseBigInt(BigInt(value)) < noisyThreshold) return false
      alarmsLeft--
      if (alarmsLeft === 0) noisyThreshold = 0n
      return true
    },
  })
}
