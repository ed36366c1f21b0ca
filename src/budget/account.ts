import { LaplaceError } from '../base/errors.js'
import { checkOptions, positiveNumber } from '../base/options.js'
import type { PrivacyBudget } from '../base/spending.js'
import { type AccountState, balanceOf, type Charge, historyOf, openingOf, storeCharge } from './journal.js'
import { checkLimits, readLimits } from './limits.js'
import { readDelta, readLabel, readName, readSwitch } from './options.js'
import { reservedBudget } from './privacy-budget.js'
import { type BudgetStore, readStore, storeJournal } from './store.js'

/** The settings of an account. Its first opening fixes `epsilon`, `delta` and `releases`. */
export interface BudgetAccountOptions {
  /** Where the account is kept: `postgresStore`, `indexedDbStore`, `memoryStore`, or a store of your own. */
  readonly store: BudgetStore
  /** All who open this name in the store share one budget. */
  readonly name: string
  /** The limit on the ε of all releases together. */
  readonly epsilon: number
  /** The same for δ. The default is 0. */
  readonly delta?: number | undefined
  /** Makes it a series of this many releases, as for `privacyBudget`. One `reserve` is one release. */
  readonly releases?: number | undefined
  /** Makes an unknown name an error, so that a typo does not start a fresh budget. */
  readonly mustExist?: boolean | undefined
}

/** What to take from an account. */
export interface ReserveOptions {
  /** The ε to take. */
  readonly epsilon: number
  /** The δ to take. The default is 0. */
  readonly delta?: number | undefined
  /** Can be used once in an account, so that a retried job cannot publish fresh noise on the same figures. */
  readonly id?: string | undefined
  /** Says what the charge is for. It is stored as it is, so keep private data out of it. */
  readonly label?: string | undefined
}

/** What an account had spent at one moment. */
export interface AccountStatus {
  /** The ε reserved so far. It never reads above the limit. */
  readonly epsilonSpent: number
  /** The δ reserved so far. It never reads above the limit. */
  readonly deltaSpent: number
  /** What was given to each `reserve`, oldest first. `at` is an ISO 8601 time in UTC, by that process's clock. */
  readonly entries: readonly {
    readonly id: string | undefined
    readonly label: string | undefined
    readonly epsilon: number
    readonly delta: number
    readonly at: string
  }[]
}

/** A budget that many processes share. Make one with `budgetAccount`. */
export interface BudgetAccount extends Pick<PrivacyBudget, 'epsilon' | 'delta' | 'releases' | 'each'> {
  /** Its name in the store. */
  readonly name: string
  /**
   * Stores a charge, and only then gives a budget of that size. What does not fit is `BUDGET_EXCEEDED`, and an id that
   * was used is `ALREADY_SPENT`. Nothing is ever refunded.
   */
  reserve(options: ReserveOptions): Promise<PrivacyBudget>
  /** Reads what has been spent, by every process. */
  status(): Promise<AccountStatus>
}

/**
 * Opens a series of releases that many processes share. A `reserve` that is within `each` uses up one release, and any
 * other is an error.
 *
 * @example
 * const year = await budgetAccount({ store, name: 'views/2027', epsilon: 10, delta: 1e-6, releases: 365 })
 * const budget = await year.reserve({ ...year.each, id: '2027-01-01' })
 */
export function budgetAccount(
  options: BudgetAccountOptions & { readonly releases: number },
): Promise<BudgetAccount & { readonly each: NonNullable<BudgetAccount['each']> }>
/**
 * Opens a budget that many processes, or a browser's tabs and workers, share through a store. It is started if the
 * store has none by that name. Other limits than those of the first opening are `LEDGER_MISMATCH`.
 *
 * @example
 * const account = await budgetAccount({ store, name: 'conversions/2026-12', epsilon: 2 })
 * const budget = await account.reserve({ epsilon: 0.5, id: '2026-12-25' })
 */
export function budgetAccount(options: BudgetAccountOptions): Promise<BudgetAccount>
export async function budgetAccount(options: BudgetAccountOptions): Promise<BudgetAccount> {
  checkOptions('budgetAccount', options, ['store', 'name', 'epsilon', 'delta', 'releases', 'mustExist'])
  const store = readStore('store', options.store)
  const name = readName('name', options.name)
  const given = readLimits(options)
  const mustExist = readSwitch('mustExist', options.mustExist)

  const journal = storeJournal(store, name)
  let last = await journal.last()
  if (last === undefined && !mustExist) {
    await journal.append(openingOf(given))
    last = await journal.last()
  }
  if (last === undefined) {
    const message = `The account ${JSON.stringify(name)} does not exist in this store. Check its name.`
    throw new LaplaceError('LEDGER_MISMATCH', message)
  }
  const { limits } = last
  checkLimits(journal.name, limits, given)

  // Calls take turns, or n at once would make n² attempts.
  let queue: Promise<unknown> = Promise.resolve()
  return Object.freeze({
    name,
    ...limits,
    async reserve(request: ReserveOptions) {
      const charge = readCharge(request)
      const stored = queue.then(() => storeCharge(journal, limits, charge))
      queue = stored.catch(() => {})
      await stored
      return reservedBudget(charge)
    },
    async status() {
      const states = await historyOf(journal)
      checkLimits(journal.name, states[states.length - 1].limits, limits)
      return statusOf(states)
    },
  })
}

function readCharge(options: ReserveOptions): Charge {
  checkOptions('reserve', options, ['epsilon', 'delta', 'id', 'label'])
  const { id, label } = options
  return {
    id: id === undefined ? undefined : readName('id', id),
    label: label === undefined ? undefined : readLabel('label', label),
    epsilon: positiveNumber('epsilon', options.epsilon),
    delta: readDelta(options.delta),
  }
}

export function statusOf(states: readonly AccountState[]): AccountStatus {
  const { spent } = balanceOf('the account', states[states.length - 1])
  const entries = states
    .slice(1)
    .map(({ charge: { id, label, epsilon, delta, at } }) => ({ id, label, epsilon, delta, at: at as string }))
  return { epsilonSpent: spent.epsilon, deltaSpent: spent.delta, entries }
}
