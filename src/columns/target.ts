// What takes in batches, such as a histogram, a report or a chooser, and how a reader of files reaches it.
import { LaplaceError, messageOf } from '../base/errors.js'
import type { Batch, KeyList } from './batch.js'
import type { TimeRules } from './clock.js'
import { readBatch } from './records.js'

/** One way in which a target reads a column. A `total` is a number that adds up the rows of many people. */
export type Need = { readonly column: string } & (
  | { readonly as: 'key'; readonly list?: KeyList }
  | { readonly as: 'unit' | 'number' }
  | { readonly as: 'total'; readonly least: number; readonly skipsMissing: boolean }
  | { readonly as: 'time'; readonly rules: TimeRules }
)

export interface Target {
  readonly needs: readonly Need[]
  /** Takes in all of a batch, or throws and takes in none of it. */
  add(batch: Batch): void
  /** What its holder should check, given the rows so far. */
  warning?(): string | undefined
}

/** A registered symbol, so that a histogram from the CommonJS build can be filled by the ES module build. */
export const FILL: unique symbol = /* @__PURE__ */ Symbol.for('laplace-dp.fill')

/** Lends its target to `work`, which adds many batches that belong together. It calls `begin` before it opens the data. */
export type Fill = <Result>(work: (target: Target, begin: () => void) => Promise<Result>) => Promise<Result>

/** The columns that some needs name, each once. */
export function columnsOf(needs: readonly { readonly column: string }[]): string[] {
  return [...new Set(needs.map(({ column }) => column))]
}

/** A reading that fails in one of these ways before its first batch was wrongly asked for, and can be tried again. */
const MISTAKES: readonly string[] = ['INVALID_OPTION', 'MISSING_COLUMN']

/** The way into a target that will be released. It keeps a part of the data from passing for the whole. */
export class Intake {
  readonly #noun: string
  readonly #open: () => Target
  #readings = 0
  #failure: { cause: unknown } | undefined

  /** `open` gives the target, or throws if it has been released. */
  constructor(noun: string, open: () => Target) {
    this.#noun = noun
    this.#open = open
  }

  add(records: unknown): void {
    const target = this.#usable()
    target.add(readBatch(records, columnsOf(target.needs)))
  }

  readonly fill: Fill = async (work) => {
    const target = this.#usable()
    let [hasBegun, hasRows] = [false, false]
    const begin = (): void => {
      hasBegun = true
    }
    const add = (batch: Batch): void => {
      target.add(batch)
      hasRows ||= batch.rows > 0
    }
    this.#readings++
    try {
      return await work({ needs: target.needs, add, warning: () => target.warning?.() }, begin)
    } catch (cause) {
      if (hasRows || (hasBegun && !MISTAKES.includes((cause as LaplaceError)?.code))) this.#failure ??= { cause }
      throw cause
    } finally {
      this.#readings--
    }
  }

  /** Throws unless every reading has finished, and none has failed. */
  checkWhole(): void {
    this.#usable()
    if (this.#readings === 0) return
    throw new LaplaceError('INVALID_INPUT', `This ${this.#noun} is still being filled. Await that before release().`)
  }

  #usable(): Target {
    if (this.#failure === undefined) return this.#open()
    const message =
      `Reading into this ${this.#noun} failed part way, so it lacks some of the data. Make a new one: nothing was ` +
      `spent. The failure was: ${messageOf(this.#failure.cause)}`
    throw new LaplaceError('INVALID_INPUT', message, this.#failure)
  }
}

/** Lets `readInto` fill `holder`. The property is hidden, so that it shows in no copy and no log. */
export function withFill<Holder extends object>(holder: Holder, fill: Fill): Holder {
  return Object.defineProperty(holder, FILL, { value: fill })
}
