import { invalidOption } from '../base/options.js'

/** A registered symbol, so that a ledger from the CommonJS build serves the ES module build too. */
export const RESUME: unique symbol = /* @__PURE__ */ Symbol.for('laplace-dp.resume')

/**
 * Keeps what one budget or one query server has spent. Only `fileLedger`, from `laplace-dp/node`, makes one. To keep a
 * budget in storage of your own, implement `BudgetStore` and use `budgetAccount`.
 */
export interface Ledger {
  /** Marks a real ledger, so that no other object with a `close` passes for one. */
  readonly [Symbol.toStringTag]: 'laplace-dp fileLedger'
  /** Lets go of the storage. Any later charge is an error. Closing twice is harmless. */
  close(): void
}

/** The JSON of one line of a ledger: its settings, or a charge. */
export type LedgerEntry = Readonly<Record<string, unknown>>

/** Takes in a stored entry. It returns false for one that cannot be right. */
export type Replay = (entry: LedgerEntry) => boolean

/** Gives the way to replay a ledger that has these settings, or undefined if they cannot be right. */
export type StartReplay = (settings: LedgerEntry) => Replay | undefined

/** Stores an entry durably, or throws. */
export type RecordEntry = (entry: LedgerEntry) => void

export interface ResumableLedger extends Ledger {
  /**
   * Replays what is stored, and succeeds only once. A ledger is never resumed under other settings, but one with no
   * `dataset` adopts the first.
   */
  [RESUME](settings: LedgerEntry, start: StartReplay): RecordEntry
}

/** Checks a `ledger` option. */
export function readLedger(ledger: unknown): ResumableLedger | undefined {
  if (ledger === undefined) return undefined
  if (typeof (ledger as ResumableLedger | null)?.[RESUME] === 'function') return ledger as ResumableLedger
  const expected = 'made by fileLedger(), from laplace-dp/node (a BudgetStore goes to budgetAccount)'
  throw invalidOption('ledger', expected, ledger)
}
