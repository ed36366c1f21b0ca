// A --ledger that is a postgres:// URL. The URL may hold a password, so no message repeats it.
import { readName } from '../../budget/options.js'
import { usageError } from '../errors.js'

/** One letter before the colon is a drive on Windows. */
const ANY_URL = /[a-z][a-z\d+.-]+:\/\//i
const POSTGRES_URL = /^postgres(ql)?:\/\//i
/** A slip in the scheme, as in postgres:/host, must not start a file that is named after a password. */
const MISTYPED_URL = /^\s*postgres(ql)?(:|\/\/)/i

/** The name of the account if the ledger is in PostgreSQL, or undefined if it is a file. */
export function accountOf(ledger: string, account: string | undefined): string | undefined {
  if (!POSTGRES_URL.test(ledger)) {
    if (ANY_URL.test(ledger) || MISTYPED_URL.test(ledger)) {
      throw usageError('The ledger must be the path of a file, or a URL that starts with postgres://.')
    }
    if (account !== undefined) throw usageError('--account is for a postgres:// ledger. A file holds one budget.')
    return undefined
  }
  // With such a character left bare, part of the password would be taken for the host or the database, and be shown.
  if (/[/?#].*@/.test(ledger.replace(POSTGRES_URL, ''))) {
    throw usageError(
      "The ledger's URL cannot be read. In a password or a parameter, write / as %2F, ? as %3F, # as %23 and @ as %40.",
    )
  }
  if (account === undefined) throw usageError('A postgres:// ledger needs --account, the name of the budget in it.')
  return readName('--account', account)
}

/** Cuts each URL among the arguments out of a message, which may quote one that was given to the wrong flag. */
export function withoutUrls(message: string, args: readonly string[]): string {
  return args.reduce((text, arg) => {
    const scheme = /postgres(ql)?:\/*/i.exec(arg) ?? (/@|password=/i.test(arg) ? ANY_URL.exec(arg) : null)
    const rest = scheme ? arg.slice(scheme.index + scheme[0].length) : ''
    return /[:=]/.test(rest) ? text.replaceAll(rest, '…') : text
  }, message)
}
