// Checks of the options that budgets, accounts, ledgers and the query server share.
import { invalidOption } from '../base/options.js'

/** A name and an id of this length fit together in one key of a PostgreSQL index. */
const MAX_NAME_LENGTH = 256
const MAX_LABEL_LENGTH = 4096

/** Checks a limit on δ, or a share of one. */
export function readDelta(delta: unknown = 0): number {
  if (typeof delta === 'number' && delta >= 0 && delta < 1) return delta
  throw invalidOption('delta', 'a number of at least 0 and below 1', delta)
}

/** Checks an option that is off unless it is true. */
export function readSwitch(option: string, value: unknown = false): boolean {
  if (typeof value === 'boolean') return value
  throw invalidOption(option, 'true or false', value)
}

/** Checks a name or an id. A database would refuse a NUL, and would store all lone surrogates as one character. */
export function readName(option: string, value: unknown, most: number = MAX_NAME_LENGTH): string {
  if (typeof value === 'string' && value !== '' && value.length <= most && !/[\0\p{Cs}]/u.test(value)) return value
  throw invalidOption(option, `well-formed text of 1 to ${most} characters, with no NUL`, value)
}

export function readLabel(option: string, value: unknown): string {
  return value === '' ? value : readName(option, value, MAX_LABEL_LENGTH)
}
