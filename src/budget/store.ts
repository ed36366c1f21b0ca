import { describeType, listInWords } from '../base/describe.js'
import { conflict } from '../base/options.js'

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
