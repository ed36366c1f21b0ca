// The text of an account's records. docs/budget.md describes it.
import { LaplaceError } from '../base/errors.js'
import { parseJson } from '../base/json.js'
import { invalidOption } from '../base/options.js'
import type { BudgetRecord } from './store.js'
import { isUnits } from './units.js'

const VERSION = 1
/** A name and an id of this length fit together in one key of a PostgreSQL index. */
const MAX_NAME_LENGTH = 256
const MAX_LABEL_LENGTH = 4096

/** One charge to an account. */
export interface AccountEntry {
  /** The `id` given to `reserve`, if any. */
  readonly id: string | undefined
  /** The `label` given to `reserve`, if any. */
  readonly label: string | undefined
  /** The ε reserved. */
  readonly epsilon: number
  /** The δ reserved. */
  readonly delta: number
  /** When it was reserved, by the clock of the process that asked, as an ISO 8601 time in UTC. */
  readonly at: string
}

export interface Amounts {
  readonly epsilon: number
  readonly delta: number
}

/** What a record says. Each carries the limits and the totals, so that a charge needs to read only the last. */
export interface AccountState {
  readonly position: number
  readonly limits: Amounts
  readonly units: Amounts
  /** The opening's is a charge of nothing. */
  readonly entry: AccountEntry
}

export function toRecord({ position, limits, units, entry: { id, ...charge } }: AccountState): BudgetRecord {
  return { position, id, text: JSON.stringify({ version: VERSION, ...charge, limits, units }) }
}

export function fromRecord(account: string, { position, id, text }: BudgetRecord): AccountState {
  const { version, label, epsilon, delta, at, limits, units } = parseJson(text) ?? {}
  if (Number.isInteger(version) && version !== VERSION) {
    const message = `${accountInWords(account)} has format version ${version}, but this laplace-dp reads version ${VERSION}.`
    throw new LaplaceError('UNSUPPORTED_VERSION', message)
  }
  const isSound =
    version === VERSION &&
    Number.isSafeInteger(position) &&
    [epsilon, delta, limits?.epsilon, limits?.delta].every(Number.isFinite) &&
    typeof at === 'string' &&
    isUnits(units?.epsilon) &&
    isUnits(units?.delta)
  if (!isSound) throw damagedAccount(account, `its record ${position} cannot be read`)
  return { position, limits, units, entry: { id: id ?? undefined, label, epsilon, delta, at } }
}

export function accountInWords(account: string): string {
  return `The account ${JSON.stringify(account)}`
}

export function damagedAccount(account: string, cause: string): LaplaceError {
  const message = `${accountInWords(account)} is damaged: ${cause}. It cannot tell what was spent.`
  return new LaplaceError('LEDGER_DAMAGED', message)
}

/** Checks a name or an id. A database would refuse a NUL, and would store all lone surrogates as one character. */
export function readName(option: string, value: unknown, most: number = MAX_NAME_LENGTH): string {
  if (typeof value === 'string' && value !== '' && value.length <= most && !/[\0\p{Cs}]/u.test(value)) return value
  throw invalidOption(option, `well-formed text of 1 to ${most} characters, with no NUL`, value)
}

export function readLabel(option: string, value: unknown): string {
  return value === '' ? value : readName(option, value, MAX_LABEL_LENGTH)
}
