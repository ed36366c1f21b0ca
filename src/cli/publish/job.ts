// What a command hands to `publish`: all that it takes to make one release, and nothing of ledgers or files.
import type { PrivacyBudget } from '../../base/spending.js'
import type { Amounts } from '../../budget/limits.js'
import { printable } from '../../write/text.js'
import type { LedgerFlags } from '../ledger/flags.js'
import type { Destination } from '../output/destination.js'
import type { Format } from '../output/format.js'
import type { Summary } from '../output/summary.js'

export interface PublishFlags extends LedgerFlags {
  readonly output?: string
  readonly format?: Format
  readonly diagnostics?: boolean
}

export interface Job {
  readonly cost: Amounts
  /**
   * Plain data that says what is released, apart from the flags: the command's name, a plan's file, lists of keys. A
   * retry publishes what an earlier run paid for only if this and the flags are the same.
   */
  readonly plan: object
  readonly destination: Destination
  /**
   * Reads and checks all of the data, and draws no noise. With a ledger there is a `budget` of exactly `cost`. Give it to
   * whatever draws, which then widens its noise as it must, and cannot spend more than the ledger is charged.
   */
  read(budget: PrivacyBudget | undefined): Promise<ReadData>
}

export interface ReadData {
  /**
   * For each of the destination's texts, the most bytes that it can take, whatever the noise. Rows that the noise picks
   * are not counted. With a ledger, this much is set aside before the draw.
   */
  room(): readonly number[]
  /** Whether the noise picks which rows are shown. Running out of memory or disk in the draw is then charged. */
  readonly rowsDependOnNoise: boolean
  /** Draws the release. It must print nothing, since the charge comes later. */
  draw(): Drawn
}

export interface Drawn {
  /** One for each of the destination's files, in order, or one for its stream. Each is read once. */
  readonly texts: readonly Iterable<string>[]
  /** Printed once the release is published, with the session's warnings. */
  readonly summary: Summary
  /** For a release that is charged though it found nothing: the error to end with, in a few lines at most. */
  readonly failure?: string | undefined
}

/** The most bytes that a number takes as text, with its separator. */
export const NUMBER_ROOM = 26

/** The most bytes that a key or a name takes in CSV or JSON, with its separator. */
export function textRoom(text: string): number {
  return Buffer.byteLength(JSON.stringify(printable(text))) + 2
}
