// What a budget, a ledger or an account may spend. Its first opening fixes this.
import { describeSetting } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { invalidOption, positiveNumber } from '../base/options.js'
import { addUp, divideDown, multiplyUp } from '../exact/rounding.js'
import { composedEpsilon, epsilonOfEach, MOST_RELEASES } from './composition.js'
import { readDelta } from './options.js'
import { amountOf, UNITS_IN_LIMIT } from './units.js'

export interface Amounts {
  readonly epsilon: number
  readonly delta: number
}

/** The limits of a series: so many releases, with none above `each`. */
export interface SeriesLimits extends Amounts {
  readonly releases: number
  readonly each: Amounts
}

export type Limits = SeriesLimits | (Amounts & { readonly releases?: undefined; readonly each?: undefined })

interface LimitOptions {
  readonly epsilon?: number | undefined
  readonly delta?: number | undefined
  readonly releases?: number | undefined
}

const LIMIT_NAMES = ['epsilon', 'delta', 'releases'] as const

function readReleases(releases: number): number {
  if (isReleases(releases)) return releases
  throw invalidOption('releases', `a whole number from 1 to ${MOST_RELEASES}`, releases)
}

function isReleases(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= MOST_RELEASES
}

/** A series gives half of its δ to the bound on composition, and shares the other half among its releases. */
const halfOf = (delta: number): number => divideDown(delta, 2)

/** Checks the options of a budget or an account, and works out `each` for a series. */
export function readLimits(options: LimitOptions): Limits {
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const delta = readDelta(options.delta)
  if (options.releases === undefined) return { epsilon, delta }
  const releases = readReleases(options.releases)
  const each = { epsilon: epsilonOfEach(releases, epsilon, halfOf(delta)), delta: divideDown(halfOf(delta), releases) }
  return { epsilon, delta, releases, each: Object.freeze(each) }
}

/** Whether something that was stored has an ε and a δ. */
export function isAmounts(stored: unknown): stored is Amounts {
  const { epsilon, delta } = (stored ?? {}) as Amounts
  return [epsilon, delta].every((amount) => Number.isFinite(amount) && amount >= 0)
}

/** Reads limits that were stored. It gives undefined if they are not sound. */
export function storedLimits(stored: unknown): Limits | undefined {
  if (!isAmounts(stored)) return undefined
  const { epsilon, delta, releases, each } = stored as Limits
  if (releases === undefined) return { epsilon, delta }
  if (!isReleases(releases) || !isAmounts(each)) return undefined
  return { epsilon, delta, releases, each: Object.freeze({ epsilon: each.epsilon, delta: each.delta }) }
}

/** Refuses settings that differ from the stored ones in any of `names`. `holder` is such as "the ledger x". */
export function checkSame<Name extends string>(
  holder: string,
  stored: Partial<Record<Name, unknown>>,
  given: Partial<Record<Name, unknown>>,
  names: readonly Name[],
): void {
  const name = names.find((one) => stored[one] !== given[one])
  if (name === undefined) return
  const [before, now] = [stored[name], given[name]].map(describeSetting)
  const message = `The settings differ: ${holder} was started with ${name} as ${before}, but now it is ${now}.`
  throw new LaplaceError('LEDGER_MISMATCH', message)
}

/** `each` is not compared. The stored one holds for good, even if a later version would work out another. */
export function checkLimits(holder: string, stored: Limits, given: LimitOptions): void {
  checkSame(holder, stored, given, LIMIT_NAMES)
}

/** The ε of so many releases at `each`, in a series whose limit on δ is `delta`. */
export function seriesEpsilon(releases: number, each: number, delta: number): number {
  const sum = multiplyUp(readReleases(releases), each)
  return halfOf(delta) === 0 ? sum : Math.min(sum, composedEpsilon(releases, each, halfOf(delta)))
}

/** The guarantee of a series that had ended after `made` releases. */
export function spentBySeries({ epsilon, delta, releases, each }: SeriesLimits, made: number): Amounts {
  if (made === 0) return { epsilon: 0, delta: 0 }
  if (made >= releases) return { epsilon, delta }
  const slack = halfOf(delta)
  if (slack === 0) return { epsilon: amountOf((made / releases) * UNITS_IN_LIMIT, epsilon), delta: 0 }
  return {
    epsilon: Math.min(epsilon, seriesEpsilon(made, each.epsilon, delta)),
    delta: Math.min(delta, addUp(slack, multiplyUp(made, each.delta))),
  }
}
