import { checkOptions } from '../base/options.js'
import { CHARGE, type ChargeableBudget, type PrivacyBudget } from '../base/spending.js'
import { Balance } from './balance.js'
import { type Ledger, RESUME, type RecordEntry, readLedger } from './entries.js'
import { type Amounts, readLimits, storedLimits } from './limits.js'
import { MAX_SHARED_UNITS, MAX_UNITS } from './units.js'

/** The settings of a budget. */
export interface PrivacyBudgetOptions {
  /** The limit on the ε of all releases together. */
  readonly epsilon: number
  /** The same for δ. The default is 0. */
  readonly delta?: number | undefined
  /** Makes it a series of this many releases, up to 2²⁰. With a δ, `each` is then above `epsilon / releases`. */
  readonly releases?: number | undefined
  /** Keeps what was spent across restarts. */
  readonly ledger?: Ledger | undefined
}

/**
 * A budget for a series of releases. A charge that is within `each` uses up one release, and any other is an error.
 *
 * @example privacyBudget({ epsilon: 10, delta: 1e-6, releases: 365 }).each.epsilon // 0.0953…
 */
export function privacyBudget(
  options: PrivacyBudgetOptions & { readonly releases: number },
): PrivacyBudget & { readonly each: NonNullable<PrivacyBudget['each']> }
/**
 * A limit on what separate releases spend together: their ε add up, and so do their δ. Pass it as `budget` to a
 * mechanism, a histogram or a query server. A release that does not fit is an error, and costs nothing.
 *
 * @example laplaceMechanism({ epsilon: 0.1, sensitivity: 1, budget: privacyBudget({ epsilon: 1 }) })
 */
export function privacyBudget(options: PrivacyBudgetOptions): PrivacyBudget
export function privacyBudget(options: PrivacyBudgetOptions): PrivacyBudget {
  checkOptions('privacyBudget', options, ['epsilon', 'delta', 'releases', 'ledger'])
  const limits = readLimits(options)
  let balance = new Balance('the budget', limits, MAX_UNITS)
  const record = readLedger(options.ledger)?.[RESUME]({ owner: 'privacyBudget', ...limits }, (settings) => {
    const stored = storedLimits(settings)
    if (stored === undefined) return undefined
    balance = new Balance('the budget', stored, MAX_UNITS)
    return (entry) => balance.restore(entry)
  })
  return budgetOf(balance, record)
}

/** The budget for one charge to an account. */
export function reservedBudget({ epsilon, delta }: Amounts): PrivacyBudget {
  return budgetOf(new Balance('the budget', { epsilon, delta }, MAX_SHARED_UNITS))
}

function budgetOf(balance: Balance, record?: RecordEntry): PrivacyBudget {
  const budget: ChargeableBudget = {
    ...balance.limits,
    get epsilonSpent() {
      return balance.spent.epsilon
    },
    get deltaSpent() {
      return balance.spent.delta
    },
    [CHARGE](epsilon, delta) {
      const cost = balance.costOf(epsilon, delta)
      record?.({ ...cost })
      balance.add(cost)
    },
  }
  return Object.freeze(budget)
}
