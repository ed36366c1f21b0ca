// What a store must do, and an account as its records. docs/formats.md describes their text.
import { describeType, listInWords } from '../base/describe.js'
import { LaplaceError, messageOf } from '../base/errors.js'
import { parseJson } from '../base/json.js'
import { conflict } from '../base/options.js'
import { NOTHING } from './balance.js'
import { type AccountState, ChargeInDoubt, damagedAccount, type Journal } from './journal.js'
import { isAmounts, type Limits, storedLimits } from './limits.js'
import { isUnits } from './units.js'

/** One record of an account: its opening, or a charge. A store keeps it as it is, and never changes or removes it. */
export interface BudgetRecord {
  /** Its place in the account: 0 for the opening, and then 1, 2, 3 and so on. */
  readonly position: number
  /** The `id` given to `reserve`, if any. Ids are compared exactly, letter case and spaces included. */
  readonly id?: string | undefined
  /** JSON that holds the charge and the account's new totals. Only the library reads it. */
  readonly text: string
}

/**
 * Where `budgetAccount` keeps its accounts. A store does no arithmetic: it is a list of records for each account, with
 * two unique keys. To test one of your own, use `checkBudgetStore`, from `laplace-dp/testing`.
 *
 * A method that cannot do its work must reject. Every read must see all the records whose `append` has resolved.
 */
export interface BudgetStore {
  /**
   * Adds the record, unless the account already has one with its position or its id. The test and the write are one
   * atomic step. It resolves to true only after a durable commit, and to false only if nothing was written.
   */
  append(account: string, record: BudgetRecord): Promise<boolean>
  /** The account's record with the highest position, or undefined if it has none. */
  last(account: string): Promise<BudgetRecord | undefined>
  /** The account's record with this id, or undefined if it has none. */
  find(account: string, id: string): Promise<BudgetRecord | undefined>
  /** All of the account's records, in order of position. */
  list(account: string): Promise<readonly BudgetRecord[]>
}

const STORE_METHODS = ['append', 'last', 'find', 'list'] as const

export function readStore(option: string, store: unknown): BudgetStore {
  if (STORE_METHODS.every((method) => typeof (store as BudgetStore | null)?.[method] === 'function')) {
    return store as BudgetStore
  }
  // A connection string may be passed here by mistake. It holds a password, so it is not quoted.
  throw conflict(
    `${option} must be a BudgetStore, with ${listInWords(STORE_METHODS)}, but it is ${describeType(store)}.`,
  )
}

const LATEST_VERSION = 2

/** A series needs version 2, so that a reader that only adds charges up refuses it. */
const versionFor = (limits: Limits): number => (limits.each ? 2 : 1)

export function storeJournal(store: BudgetStore, account: string): Journal {
  const name = `the account ${JSON.stringify(account)}`
  const stateOf = (record: BudgetRecord | undefined): AccountState | undefined =>
    record ? fromRecord(name, record) : undefined

  async function read<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work()
    } catch (cause) {
      if (isOurs(cause)) throw cause
      throw new LaplaceError('IO_FAILED', `Cannot read ${name}: ${reasonOf(cause)}.`, { cause })
    }
  }

  return {
    name,
    async append(state) {
      let isStored: unknown
      try {
        isStored = await store.append(account, toRecord(state))
      } catch (cause) {
        if (isOurs(cause)) throw cause
        if (state.charges > 0) throw new ChargeInDoubt(name, reasonOf(cause), cause)
        throw new LaplaceError('IO_FAILED', `Cannot start ${name}: ${reasonOf(cause)}.`, { cause })
      }
      if (typeof isStored === 'boolean') return isStored
      throw new ChargeInDoubt(name, "the store's append must resolve to true or false")
    },
    last: async () => stateOf(await read(() => store.last(account))),
    find: async (id) => stateOf(await read(() => store.find(account, id))),
    list: async () => (await read(() => store.list(account))).map((record) => fromRecord(name, record)),
  }
}

/** The store may come from the other build of this package, whose LaplaceError is another class. */
function isOurs(thrown: unknown): boolean {
  return (thrown as Error | undefined)?.name === 'LaplaceError'
}

/** A connection that was tried at several addresses fails with a code and no message. */
export function reasonOf(cause: unknown): string {
  return (messageOf(cause) || String((cause as { code?: unknown }).code)).replace(/\.$/, '')
}

function toRecord({ charges, limits, units, charge: { id, ...charge } }: AccountState): BudgetRecord {
  // No two records have the same text, so a store that lost its connection can tell its own from a rival's.
  const nonce = crypto.getRandomValues(new Uint32Array(3)).join('-')
  const totals = limits.each ? {} : { units }
  const text = JSON.stringify({ version: versionFor(limits), ...charge, limits, ...totals, nonce })
  return { position: charges, id, text }
}

function fromRecord(name: string, { position, id, text }: BudgetRecord): AccountState {
  const stored = parseJson(text) ?? {}
  const { version, label, epsilon, delta, at, staged } = stored
  if (Number.isInteger(version) && version > LATEST_VERSION) {
    const message = `Cannot read ${name}: it has format version ${version}, but this laplace-dp reads versions 1 and ${LATEST_VERSION}.`
    throw new LaplaceError('UNSUPPORTED_VERSION', message)
  }
  const limits = storedLimits(stored.limits)
  const units = limits?.each ? NOTHING : stored.units
  const isSound =
    limits !== undefined &&
    version === versionFor(limits) &&
    Number.isSafeInteger(position) &&
    isAmounts(stored) &&
    typeof at === 'string' &&
    isUnits(units?.epsilon) &&
    isUnits(units?.delta)
  if (!isSound) throw damagedAccount(name, `its record ${position} cannot be read`)
  return { limits, charges: position, units, charge: { id: id ?? undefined, label, epsilon, delta, at, staged } }
}
