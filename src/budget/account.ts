import { describeType, listInWords } from '../base/describe.js'
import { LaplaceError, messageOf } from '../base/errors.js'
import { checkOptions, conflict, positiveNumber } from '../base/options.js'
import type { PrivacyBudget } from '../base/spending.js'
import {
  type AccountEntry,
  type AccountState,
  type Amounts,
  accountInWords,
  damagedAccount,
  fromRecord,
  readLabel,
  readName,
  toRecord,
} from './account-record.js'
import { readDelta, readSwitch } from './options.js'
import { reservedBudget } from './privacy-budget.js'
import type { BudgetStore } from './store.js'
import { amountOf, MAX_SHARED_UNITS, unitsFor } from './units.js'

/** The settings of an account. */
export interface BudgetAccountOptions {
  /** Where the account is kept: `postgresStore`, `indexedDbStore`, `memoryStore`, or a store of your own. */
  readonly store: BudgetStore
  /** All who open this name in the store share one budget. */
  readonly name: string
  /** The limit on the sum of ε. The first opening fixes it. */
  readonly epsilon: number
  /** The limit on the sum of δ, 0 by default. The first opening fixes it. */
  readonly delta?: number | undefined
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
  /** Every charge, oldest first. */
  readonly entries: readonly AccountEntry[]
}

/** A budget that many processes share. Make one with `budgetAccount`. */
export interface BudgetAccount {
  /** Its name in the store. */
  readonly name: string
  /** The limit on the sum of ε. */
  readonly epsilon: number
  /** The limit on the sum of δ. */
  readonly delta: number
  /**
   * Stores a charge, and only then gives a budget of that size. What does not fit is `BUDGET_EXCEEDED`, and an id that
   * was used is `ALREADY_SPENT`. Nothing is ever refunded.
   */
  reserve(options: ReserveOptions): Promise<PrivacyBudget>
  /** Reads what has been spent, by every process. */
  status(): Promise<AccountStatus>
}

export type Charge = Omit<AccountEntry, 'at'>

const STORE_METHODS = ['append', 'last', 'find', 'list'] as const
/** A refused append means that a rival got in first. A store that keeps refusing while nothing changes is broken. */
const MAX_STALLS = 20

/** The arithmetic of one account, over any store. */
export class Account {
  #queue: Promise<unknown> = Promise.resolve()

  private constructor(
    private readonly store: BudgetStore,
    private readonly name: string,
    readonly limits: Amounts,
  ) {}

  /** Opens an account that exists, whatever its limits. */
  static async existing(store: BudgetStore, name: string): Promise<Account> {
    const last = await orStoreFailure('read', name, () => store.last(name))
    if (last) return new Account(store, name, fromRecord(name, last).limits)
    throw new LaplaceError('LEDGER_MISMATCH', `${accountInWords(name)} does not exist in this store. Check its name.`)
  }

  /** Opens an account with these limits, and starts it if it is new and may be. */
  static async open(store: BudgetStore, name: string, limits: Amounts, mustExist: boolean): Promise<Account> {
    if (!mustExist) {
      const nothing = { epsilon: 0, delta: 0 }
      const entry = { id: undefined, label: undefined, ...nothing, at: new Date().toISOString() }
      const opening = toRecord({ position: 0, limits, units: nothing, entry })
      await orStoreFailure('open', name, async () => (await store.last(name)) ?? store.append(name, opening))
    }
    const account = await Account.existing(store, name)
    checkLimits(name, account.limits, limits)
    return account
  }

  /** The state that the charge would lead to now. It throws if the charge would be refused, and stores nothing. */
  async stateAfter(charge: Charge): Promise<AccountState> {
    const { name } = this
    const { id } = charge
    const before = await this.#last()
    // The id comes first, so that a retried job is told that it has run, even if that run emptied the account.
    const used = id === undefined ? undefined : await orStoreFailure('read', name, () => this.store.find(name, id))
    if (used) throw alreadySpent(accountInWords(name), id, fromRecord(name, used).entry.at)
    const total = (part: keyof Amounts): number => {
      const units = before.units[part] + unitsFor(charge[part], this.limits[part])
      if (units <= MAX_SHARED_UNITS) return units
      throw new LaplaceError(
        'BUDGET_EXCEEDED',
        `${accountInWords(name)} has spent ${this.spentAt(before)[part]} of its ${part} of ${this.limits[part]}, ` +
          `so ${charge[part]} more does not fit. Nothing was charged.`,
      )
    }
    return {
      position: before.position + 1,
      limits: this.limits,
      units: { epsilon: total('epsilon'), delta: total('delta') },
      entry: { ...charge, at: new Date().toISOString() },
    }
  }

  /** Stores the charge, and then gives its budget. Calls take turns, or n at once would make n² attempts. */
  async reserve(charge: Charge): Promise<{ budget: PrivacyBudget; state: AccountState }> {
    const stored = this.#queue.then(() => this.#append(charge))
    this.#queue = stored.catch(() => {})
    const state = await stored
    return { budget: reservedBudget(charge.epsilon, charge.delta), state }
  }

  async status(): Promise<AccountStatus> {
    const { name } = this
    const records = await orStoreFailure('read', name, () => this.store.list(name))
    const states = records.map((record) => fromRecord(name, record))
    const last = states.at(-1)
    if (last?.position !== states.length - 1) throw damagedAccount(name, 'some of its records were removed')
    checkLimits(name, last.limits, this.limits)
    const { epsilon, delta } = this.spentAt(last)
    return { epsilonSpent: epsilon, deltaSpent: delta, entries: states.slice(1).map(({ entry }) => entry) }
  }

  spentAt({ units }: AccountState): Amounts {
    return { epsilon: amountOf(units.epsilon, this.limits.epsilon), delta: amountOf(units.delta, this.limits.delta) }
  }

  async #last(): Promise<AccountState> {
    const record = await orStoreFailure('read', this.name, () => this.store.last(this.name))
    if (!record) throw damagedAccount(this.name, 'it was removed while in use')
    const state = fromRecord(this.name, record)
    checkLimits(this.name, state.limits, this.limits)
    return state
  }

  async #append(charge: Charge): Promise<AccountState> {
    const { name } = this
    for (let stalls = 0, furthest = 0; stalls < MAX_STALLS; ) {
      const state = await this.stateAfter(charge)
      const isStored = await orStoreFailure('charge', name, () => this.store.append(name, toRecord(state)))
      if (isStored === true) return state
      // Any other reply leaves it unknown whether the charge was kept, and another attempt could pay twice.
      if (isStored !== false) throw storeFailure('charge', name, "the store's append must resolve to true or false")
      stalls = state.position > furthest ? 0 : stalls + 1
      furthest = Math.max(furthest, state.position)
    }
    throw storeFailure('charge', name, 'the store refuses the charge, though it shows no other in its place')
  }
}

function checkLimits(name: string, stored: Amounts, given: Amounts): void {
  for (const part of ['epsilon', 'delta'] as const) {
    if (stored[part] === given[part]) continue
    const message = `${accountInWords(name)} was started with ${part} as ${stored[part]}, but now it is ${given[part]}.`
    throw new LaplaceError('LEDGER_MISMATCH', message)
  }
}

/** `holder` starts the sentence, and names an account or a ledger. */
export function alreadySpent(holder: string, id: string | undefined, at: unknown): LaplaceError {
  const advice = 'A second release would add fresh noise to the same figures. Nothing was charged.'
  return new LaplaceError('ALREADY_SPENT', `${holder} was charged for the id ${JSON.stringify(id)} at ${at}. ${advice}`)
}

type Action = 'open' | 'read' | 'charge'

function storeFailure(action: Action, name: string, cause: unknown): LaplaceError {
  // A connection that was tried at several addresses fails with a code and no message.
  const reason = (messageOf(cause) || String((cause as { code?: unknown }).code)).replace(/\.$/, '')
  const outcome = action === 'charge' ? ' No budget was given, though the charge may have been kept.' : ''
  const message = `Cannot ${action} the account ${JSON.stringify(name)}: ${reason}.${outcome}`
  return new LaplaceError('IO_FAILED', message, { cause })
}

async function orStoreFailure<Result>(action: Action, name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (cause) {
    // The store may come from the other build of this package, whose LaplaceError is another class.
    throw (cause as Error | undefined)?.name === 'LaplaceError' ? cause : storeFailure(action, name, cause)
  }
}

export function readStore(option: string, store: unknown): BudgetStore {
  if (STORE_METHODS.every((method) => typeof (store as BudgetStore | null)?.[method] === 'function')) {
    return store as BudgetStore
  }
  // A connection string may be passed here by mistake. It holds a password, so it is not quoted.
  throw conflict(
    `${option} must be a BudgetStore, with ${listInWords(STORE_METHODS)}, but it is ${describeType(store)}.`,
  )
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

/**
 * Opens a budget that many processes, or a browser's tabs and workers, share through a store. It is started if the
 * store has none by that name. Other limits than those of the first opening are `LEDGER_MISMATCH`.
 *
 * @example
 * const account = await budgetAccount({ store, name: 'conversions/2026-12', epsilon: 2 })
 * const budget = await account.reserve({ epsilon: 0.5, id: '2026-12-25' })
 */
export async function budgetAccount(options: BudgetAccountOptions): Promise<BudgetAccount> {
  checkOptions('budgetAccount', options, ['store', 'name', 'epsilon', 'delta', 'mustExist'])
  const store = readStore('store', options.store)
  const name = readName('name', options.name)
  const limits = { epsilon: positiveNumber('epsilon', options.epsilon), delta: readDelta(options.delta) }
  const account = await Account.open(store, name, limits, readSwitch('mustExist', options.mustExist))
  return Object.freeze({
    name,
    ...limits,
    reserve: async (request: ReserveOptions) => (await account.reserve(readCharge(request))).budget,
    status: () => account.status(),
  })
}
