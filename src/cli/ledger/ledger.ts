// The command's ledger. A file and a PostgreSQL account are both journals, so only their opening differs.
import { LaplaceError } from '../../base/errors.js'
import { type AccountState, balanceOf, type Charge, historyOf, openingOf, storeCharge } from '../../budget/journal.js'
import { type Amounts, checkLimits, type Limits, readLimits } from '../../budget/limits.js'
import { usageError } from '../errors.js'
import type { LedgerFlags } from './flags.js'
import { fileStorage, postgresStorage, type Storage } from './storage.js'
import { accountOf } from './url.js'

export class Ledger {
  private constructor(
    private readonly storage: Storage,
    /** The latest state seen. For a ledger that is not yet started, it is the opening that it will have. */
    public state: AccountState,
    /** With --new-ledger, this turns true at `start`. So a first run that is refused can be run again as it is. */
    public exists: boolean,
  ) {}

  /** Holds the ledger, if it is a file, while `work` runs. */
  static async use<Result>(flags: LedgerFlags, work: (ledger: Ledger) => Promise<Result>): Promise<Result> {
    const { ledger = '', newLedger, budget: epsilon, budgetDelta: delta, releases } = flags
    const account = accountOf(ledger, flags.account)
    const newLimits = newLedger ? readLimits({ epsilon, delta, releases }) : undefined
    const storage = account === undefined ? fileStorage(ledger) : await postgresStorage(ledger, account)
    try {
      const { journal } = storage
      const last = await journal.last()
      if (last !== undefined) return await work(new Ledger(storage, last, true))
      if (newLimits === undefined) throw noSuchLedger(journal.name)
      return await work(new Ledger(storage, openingOf(newLimits), false))
    } finally {
      storage.close()
    }
  }

  get name(): string {
    return this.storage.journal.name
  }

  get home(): string {
    return this.storage.home
  }

  get isExclusive(): boolean {
    return this.storage.isExclusive
  }

  get identity(): string {
    return this.storage.identity()
  }

  /** Refuses --new-ledger for a ledger that exists, and any limit that is given and differs. */
  checkFlags(flags: LedgerFlags): void {
    if (flags.newLedger && this.exists) throw this.#alreadyExists()
    checkLimitFlags(this.name, this.state.limits, flags)
  }

  /** Refuses a charge that would not fit now, and stores nothing. */
  checkFits({ epsilon, delta }: Amounts): void {
    if (!this.exists && delta > 0 && this.state.limits.delta === 0) {
      throw usageError('This release spends δ too, so a new ledger needs --budget-delta.')
    }
    balanceOf(this.name, this.state).costOf(epsilon, delta)
  }

  async find(id: string): Promise<Charge | undefined> {
    return (await this.storage.journal.find(id))?.charge
  }

  async history(): Promise<readonly AccountState[]> {
    return historyOf(this.storage.journal)
  }

  async start(): Promise<void> {
    if (this.exists) return
    if (!(await this.storage.journal.append(this.state))) throw this.#alreadyExists()
    this.exists = true
  }

  async charge(charge: Charge): Promise<void> {
    this.state = await storeCharge(this.storage.journal, this.state.limits, charge)
  }

  #alreadyExists(): LaplaceError {
    const message = `--new-ledger is for a first run, but ${this.name} already exists. Leave the flag out to go on with it.`
    return new LaplaceError('LEDGER_MISMATCH', message)
  }
}

export function checkLimitFlags(name: string, limits: Limits, flags: LedgerFlags): void {
  const { budget = limits.epsilon, budgetDelta = limits.delta, releases = limits.releases } = flags
  checkLimits(name, limits, { epsilon: budget, delta: budgetDelta, releases })
}

function noSuchLedger(name: string): LaplaceError {
  const message = `Cannot go on with ${name}, which does not exist. Check its name, or start a fresh budget with --new-ledger and --budget.`
  return new LaplaceError('LEDGER_MISMATCH', message)
}
