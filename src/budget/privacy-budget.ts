import { LaplaceError } from '../base/errors.js'
import { checkOptions, positiveNumber } from '../base/options.js'
import { CHARGE, type ChargeableBudget, type PrivacyBudget } from '../base/spending.js'
import { type Ledger, RESUME, type RecordCharge, readLedger } from './entries.js'
import { readDelta } from './options.js'
import { amountOf, isUnits, MAX_SHARED_UNITS, MAX_UNITS, unitsFor } from './units.js'

/** The settings of a budget. */
export interface PrivacyBudgetOptions {
  /** The limit on the sum of ε. */
  readonly epsilon: number
  /** The limit on the sum of δ. The default is 0. */
  readonly delta?: number | undefined
  /** Keeps what was spent across restarts. */
  readonly ledger?: Ledger | undefined
}

/** One of a budget's two running totals. */
export class Allowance {
  units = 0
  // A mechanism charges the same amount every time, and exact division is slow.
  #lastAmount = 0
  #lastCost = 0

  constructor(
    private readonly name: string,
    readonly limit: number,
    private readonly mostUnits: number = MAX_UNITS,
  ) {}

  get spent(): number {
    return amountOf(this.units, this.limit)
  }

  /** The units that `amount` costs. It throws if they do not fit. */
  costOf(amount: number): number {
    if (amount !== this.#lastAmount) {
      this.#lastCost = unitsFor(amount, this.limit)
      this.#lastAmount = amount
    }
    if (isUnits(this.#lastCost) && this.units + this.#lastCost <= this.mostUnits) return this.#lastCost
    throw new LaplaceError(
      'BUDGET_EXCEEDED',
      `This release needs ${this.name} ${amount}, but the budget's ${this.name} is ${this.limit}, ` +
        `of which ${this.spent} is spent. Nothing was charged.`,
    )
  }

  restore(cost: unknown): boolean {
    if (!isUnits(cost)) return false
    this.units += cost
    return this.units <= this.mostUnits
  }
}

/**
 * A limit on what separate releases spend together: their ε add up, and so do their δ. Pass it as `budget` to a
 * mechanism, a histogram or a query server. A release that does not fit is an error, and costs nothing.
 *
 * @example laplaceMechanism({ epsilon: 0.1, sensitivity: 1, budget: privacyBudget({ epsilon: 1 }) })
 */
export function privacyBudget(options: PrivacyBudgetOptions): PrivacyBudget {
  checkOptions('privacyBudget', options, ['epsilon', 'delta', 'ledger'])
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const delta = readDelta(options.delta)
  const epsilons = new Allowance('epsilon', epsilon)
  const deltas = new Allowance('delta', delta)
  const record = readLedger(options.ledger)?.[RESUME](
    { owner: 'privacyBudget', epsilon, delta },
    (entry) => epsilons.restore(entry.epsilon) && deltas.restore(entry.delta),
  )
  return budgetOf(epsilons, deltas, record)
}

/** The budget for a charge that an account has stored. */
export function reservedBudget(epsilon: number, delta: number): PrivacyBudget {
  return budgetOf(new Allowance('epsilon', epsilon, MAX_SHARED_UNITS), new Allowance('delta', delta, MAX_SHARED_UNITS))
}

function budgetOf(epsilons: Allowance, deltas: Allowance, record?: RecordCharge): PrivacyBudget {
  const budget: ChargeableBudget = {
    epsilon: epsilons.limit,
    delta: deltas.limit,
    get epsilonSpent() {
      return epsilons.spent
    },
    get deltaSpent() {
      return deltas.spent
    },
    [CHARGE](epsilonAsked, deltaAsked) {
      const epsilonCost = epsilons.costOf(epsilonAsked)
      const deltaCost = deltas.costOf(deltaAsked)
      record?.({ epsilon: epsilonCost, delta: deltaCost })
      epsilons.units += epsilonCost
      deltas.units += deltaCost
    },
  }
  return Object.freeze(budget)
}
