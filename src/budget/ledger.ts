import { invalidOption } from '../base/options.js'

/** A registered symbol, so that a ledger from the CommonJS build serves the ES module build too. */
export const RESUME: unique symbol = /* @__PURE__ */ Symbol.for('laplace-dp.resume')

/** Keeps what one budget or one query server has spent. Make one with `fileLedger`, from `laplace-dp/node`. */
export interface Ledger {
  /** Lets go of the storage. Any later charge is an error. Closing twice is harmless. */
  close(): void
}

/** What a ledger's charges mean. It is never resumed under other settings. */
export type LedgerSettings = Readonly<Record<string, string | number>>

/** One charge, as JSON. */
export type LedgerEntry = Readonly<Record<string, unknown>>

/** Stores a charge durably, or throws. */
export type RecordCharge = (entry: LedgerEntry) => void

export interface ResumableLedger extends Ledger {
  /** Gives every stored charge to `replay`, which returns false for one that cannot be right. It succeeds only once. */
  [RESUME](settings: LedgerSettings, replay: (entry: LedgerEntry) => boolean): RecordCharge
}

/** Checks a `ledger` option. */
export function readLedger(ledger: unknown): ResumableLedger | undefined {
  if (ledger === undefined) return undefined
  if (typeof (ledger as ResumableLedger | null)?.[RESUME] === 'function') return ledger as ResumableLedger
  throw invalidOption('ledger', 'made by fileLedger(), from laplace-dp/node', ledger)
}
