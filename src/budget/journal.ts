// The one way to charge a budget that outlives its process: an account in a store, or the command's ledger file.
import { LaplaceError } from '../base/errors.js'
import { Balance, NOTHING, type Totals } from './balance.js'
import { type Amounts, checkLimits, type Limits } from './limits.js'
import { MAX_SHARED_UNITS } from './units.js'

/** What the command stores of a release that it has staged. It holds no path, and tells nothing of the release. */
export interface Receipt {
  /** Names the folder of staged files. */
  readonly token: string
  /** The SHA-256 of their manifest, which has that of each file and a secret salt. */
  readonly sha256: string
  /** The SHA-256 of the plan. */
  readonly plan: string
}

export interface Charge extends Amounts {
  readonly id?: string | undefined
  readonly label?: string | undefined
  /** When it was stored. The library notes no time in a ledger file. */
  readonly at?: string | undefined
  readonly staged?: Receipt | undefined
}

/** An account after one charge. It has the limits and the totals, so that the next charge needs no earlier state. */
export interface AccountState extends Totals {
  readonly limits: Limits
  /** The opening's is a charge of nothing. */
  readonly charge: Charge
}

/** The states of one account, in order from its opening. Its methods promise what those of a `BudgetStore` do. */
export interface Journal {
  /** For messages, as in `the account "visits"`. */
  readonly name: string
  /** Adds the state, unless a rival took its place or its id. If it may have been kept, it throws `ChargeInDoubt`. */
  append(state: AccountState): Promise<boolean>
  last(): Promise<AccountState | undefined>
  find(id: string): Promise<AccountState | undefined>
  list(): Promise<readonly AccountState[]>
}

/** A write failed in a way that leaves it unknown whether it was stored. */
export class ChargeInDoubt extends LaplaceError {
  constructor(name: string, reason: string, cause?: unknown) {
    const message = `Cannot write to ${name}: ${reason}. Nothing was released, though the charge may have been kept.`
    super('IO_FAILED', message, { cause })
  }
}

/** A refused append means that a rival got in first. A store that keeps refusing while nothing changes is broken. */
const MAX_STALLS = 20

export function openingOf(limits: Limits): AccountState {
  return { limits, charges: 0, units: NOTHING, charge: { ...NOTHING, at: new Date().toISOString() } }
}

export function balanceOf(name: string, state: AccountState): Balance {
  return new Balance(name, state.limits, MAX_SHARED_UNITS, state)
}

/** Stores a charge, and gives the state that it led to. */
export async function storeCharge(journal: Journal, limits: Limits, charge: Charge): Promise<AccountState> {
  const { name } = journal
  for (let stalls = 0, furthest = 0; stalls < MAX_STALLS; ) {
    const before = await journal.last()
    if (before === undefined) throw damagedAccount(name, 'it was removed while in use')
    checkLimits(name, before.limits, limits)
    // The id comes first, so that a retried job is told that it has run, even if that run emptied the account.
    const earlier = charge.id === undefined ? undefined : await journal.find(charge.id)
    if (earlier) throw alreadySpent(name, earlier.charge)
    const balance = balanceOf(name, before)
    balance.add(balance.costOf(charge.epsilon, charge.delta))
    const state = { limits: before.limits, ...balance.totals, charge: { ...charge, at: new Date().toISOString() } }
    if (await journal.append(state)) return state
    stalls = state.charges > furthest ? 0 : stalls + 1
    furthest = Math.max(furthest, state.charges)
  }
  throw new ChargeInDoubt(name, 'the store refuses the charge, though it shows no other in its place')
}

/** Every state of an account that exists. */
export async function historyOf(journal: Journal): Promise<readonly AccountState[]> {
  const states = await journal.list()
  if (states.at(-1)?.charges === states.length - 1) return states
  throw damagedAccount(journal.name, 'some of its records were removed')
}

export function alreadySpent(name: string, { id, at }: Charge, detail = ''): LaplaceError {
  return new LaplaceError(
    'ALREADY_SPENT',
    `There is a charge for the id ${JSON.stringify(id)} at ${at} in ${name}.${detail} ` +
      'A second release would add fresh noise to the same figures. Nothing was charged.',
  )
}

export function damagedAccount(name: string, cause: string): LaplaceError {
  return new LaplaceError('LEDGER_DAMAGED', `Cannot tell what was spent, since ${name} is damaged: ${cause}.`)
}
