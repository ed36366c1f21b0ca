// What `noisyMax` and `aboveThreshold` share: their options, their samplers and their charge.
import { checkOptions, invalidOption, positiveNumber, wholeNumber } from '../../base/options.js'
import { CHARGE, type PrivacyBudget, readBudget } from '../../base/spending.js'
import { divideUp, multiplyUp } from '../../exact/rounding.js'
import { type NoiseOptions, Sampler } from '../../kernel/sampler.js'
import { checkScale, widenedForBudget } from '../scale.js'

/** The settings that `noisyMax` and `aboveThreshold` both take. */
export interface SelectionOptions extends NoiseOptions {
  /** The privacy loss of the whole selection. */
  readonly epsilon: number
  /** The most that one privacy unit changes any one value. It is a whole number, and not a sum over the values. */
  readonly sensitivity: number
  /**
   * Promises that no privacy unit raises one value and lowers another, and buys less noise. Counts keep that promise
   * when a unit is added or removed, but not when one is replaced. The default is false.
   */
  readonly monotone?: boolean | undefined
  /** Charged `epsilon` once, before any noise is drawn. */
  readonly budget?: PrivacyBudget | undefined
}

interface SelectionSettings {
  readonly epsilon: number
  /** How many sensitivities one unit can change the gap between two values by: 1 if monotone, or else 2. */
  readonly gapFactor: number
  /** Noise that can be shifted by `shifts` sensitivities in all, at a privacy loss of `share`. */
  samplerFor(shifts: number, share: number): Sampler
  /** Charges the budget, unless the sampler's entropy source is broken. */
  charge(sampler: Sampler): void
}

/** Checks the shared options. `ownOptions` names the others that `owner` takes. */
export function readSelection(owner: string, options: SelectionOptions, ownOptions: string[]): SelectionSettings {
  checkOptions(owner, options, ['epsilon', 'sensitivity', ...ownOptions, 'monotone', 'budget', 'backend', 'entropy'])
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const sensitivity = wholeNumber('sensitivity', options.sensitivity, 1)
  const { monotone = false } = options
  if (typeof monotone !== 'boolean') throw invalidOption('monotone', 'true or false', monotone)
  const budget = readBudget(options.budget)
  return {
    epsilon,
    gapFactor: monotone ? 1 : 2,
    samplerFor(shifts, share) {
      const least = divideUp(multiplyUp(shifts, sensitivity), share)
      const scale = budget === undefined ? least : widenedForBudget(least)
      return new Sampler('discrete', checkScale('discrete', scale, `The scale of the noise in ${owner}`), options)
    },
    charge(sampler) {
      if (budget === undefined) return
      sampler.pool.check()
      budget[CHARGE](epsilon, 0)
    },
  }
}
