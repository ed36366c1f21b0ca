import { LaplaceError } from '../base/errors.js'
import { type Amounts, isAmounts, type Limits, type SeriesLimits, spentBySeries } from './limits.js'
import { amountOf, isUnits, unitsFor } from './units.js'

/** What has been spent: a number of charges and, except in a series, their budget units. */
export interface Totals {
  readonly charges: number
  readonly units: Amounts
}

export const NOTHING: Amounts = { epsilon: 0, delta: 0 }

/**
 * The one place that decides whether a charge fits, for budgets, ledgers and accounts. A charge's cost is what a ledger
 * stores of it: its budget units or, in a series, its ε and δ as they are.
 */
export class Balance {
  #charges: number
  #epsilonUnits: number
  #deltaUnits: number
  // A mechanism charges the same amounts every time, and exact division is slow.
  #lastAsked = NOTHING
  #lastCost = NOTHING
  #spent: Amounts | undefined

  /** `holder` names the budget in messages, as in "the ledger x". */
  constructor(
    private readonly holder: string,
    readonly limits: Limits,
    private readonly mostUnits: number,
    { charges, units }: Totals = { charges: 0, units: NOTHING },
  ) {
    this.#charges = charges
    this.#epsilonUnits = units.epsilon
    this.#deltaUnits = units.delta
  }

  get totals(): Totals {
    return { charges: this.#charges, units: { epsilon: this.#epsilonUnits, delta: this.#deltaUnits } }
  }

  get spent(): Amounts {
    const { limits } = this
    this.#spent ??= limits.each ? spentBySeries(limits, this.#charges) : this.amountsOf(this.totals.units)
    return this.#spent
  }

  /** The cost of a charge. It throws if that does not fit, and changes nothing. */
  costOf(epsilon: number, delta: number): Amounts {
    const { limits } = this
    if (epsilon !== this.#lastAsked.epsilon || delta !== this.#lastAsked.delta) {
      const asked = { epsilon, delta }
      this.#lastCost = limits.each
        ? asked
        : { epsilon: unitsFor(epsilon, limits.epsilon), delta: unitsFor(delta, limits.delta) }
      this.#lastAsked = asked
    }
    const misfit = this.#misfitOf(this.#lastCost)
    if (misfit === undefined) return this.#lastCost
    const message = `This release does not fit: ${this.#reasonFor(misfit)}. Nothing was released or charged.`
    throw new LaplaceError('BUDGET_EXCEEDED', message)
  }

  /** The ε and δ that a cost stands for. */
  amountsOf({ epsilon, delta }: Amounts): Amounts {
    const { limits } = this
    if (limits.each) return { epsilon, delta }
    return { epsilon: amountOf(epsilon, limits.epsilon), delta: amountOf(delta, limits.delta) }
  }

  add(cost: Amounts): void {
    this.#spent = undefined
    this.#charges++
    if (this.limits.each) return
    this.#epsilonUnits += cost.epsilon
    this.#deltaUnits += cost.delta
  }

  /** Adds a cost that was stored. It gives false for anything that `costOf` could not have given. */
  restore(cost: unknown): cost is Amounts {
    if (!isAmounts(cost) || this.#misfitOf(cost) !== undefined) return false
    this.add(cost)
    return true
  }

  /** The limit that the cost would pass, if any. */
  #misfitOf({ epsilon, delta }: Amounts): keyof Amounts | 'releases' | undefined {
    const { releases, each } = this.limits
    if (each) {
      if (this.#charges >= releases) return 'releases'
      if (!(epsilon <= each.epsilon)) return 'epsilon'
      return delta <= each.delta ? undefined : 'delta'
    }
    if (!isUnits(epsilon) || this.#epsilonUnits + epsilon > this.mostUnits) return 'epsilon'
    return isUnits(delta) && this.#deltaUnits + delta <= this.mostUnits ? undefined : 'delta'
  }

  #reasonFor(misfit: keyof Amounts | 'releases'): string {
    const { holder, limits } = this
    if (misfit === 'releases') return `${holder} has made all ${(limits as SeriesLimits).releases} of its releases`
    const need = `it needs ${misfit} ${this.#lastAsked[misfit]}`
    if (limits[misfit] === 0) return `${need}, but ${holder} was started with none`
    if (limits.each) return `${need}, but ${holder} allows each release ${limits.each[misfit]} at most`
    return `${need}, but ${holder} has spent ${this.spent[misfit]} of its budget of ${limits[misfit]}`
  }
}
