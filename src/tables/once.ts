// The life of a histogram, a report or a chooser: it takes in records, and is then released with one charge.
import { LaplaceError } from '../base/errors.js'
import type { HistogramRecords } from '../columns/records.js'
import { addAll, checkNotStream } from '../columns/streams.js'
import { Intake, type Target, withFill } from '../columns/target.js'
import type { Plan } from './plan/plan.js'
import { picksRows } from './plan/table.js'
import { charge, chargeAndNoise, isNoisedInPlace } from './release/noising.js'
import type { NoisyTable } from './release/noisy-table.js'
import { frozenWith } from './release/report.js'
import { type HistogramDiagnostics, Tally } from './tally/tally.js'

/** What takes in records. */
export interface TakesRecords {
  /** Takes in one batch of records. Caps hold across batches. If it throws, nothing of the batch was taken in. */
  add<Records extends HistogramRecords>(records: OneBatch<Records>): this
  /**
   * Takes in an iterable or an async iterable, of row objects or of batches, such as a cursor or a stream. After a failure
   * part way, nothing can be released.
   */
  addAll(source: Iterable<object> | AsyncIterable<object>): Promise<this>
}

type OneBatch<Records> = Records extends readonly unknown[] | { readonly numRows: number }
  ? Records
  : Records extends Iterable<unknown> | AsyncIterable<unknown>
    ? 'For an iterable or a stream, use addAll.'
    : Records

/** What takes in records, and says what became of them. */
export interface CountsRecords<Result> extends TakesRecords {
  /** Charges once, and releases everything or nothing. A second call returns the same result and spends nothing. */
  release(): Result
  /** How much was dropped or clipped. **This is secret.** */
  diagnostics(): HistogramDiagnostics
}

interface Steps<State extends Target, Result> {
  /** What errors call it. */
  readonly noun: string
  /** Charges the budget. */
  charge(): void
  /** It calls `pay` before anything can be seen, and `lose` before it overwrites the state. */
  release(state: State, pay: () => void, lose: () => void): Result
}

/** The methods that `holder` needs, and its secret state for as long as it has one. */
export function once<State extends Target, Result>(
  holder: object,
  start: State,
  { noun, charge, release }: Steps<State, Result>,
): { methods: TakesRecords & { release(): Result }; state(): State | undefined } {
  let state: State | undefined = start
  let released: { result: Result } | undefined
  let isCharged = false

  function open(): State {
    if (state !== undefined) return state
    const why = released ? 'has been released' : 'lost its counts when its release failed part way'
    throw new LaplaceError('ALREADY_RELEASED', `This ${noun} ${why}. Make a new one, which spends epsilon anew.`)
  }
  // A release that failed showed nothing, so the next try is the same one release.
  function pay(): void {
    if (!isCharged) charge()
    isCharged = true
  }
  function lose(): void {
    state = undefined
  }
  const intake = new Intake(noun, open)
  withFill(holder, intake.fill)

  const methods = {
    add(records: unknown, ...more: unknown[]): object {
      refuseExtra(more, 'add takes one batch of records. Call it once for each, or give a list of them to addAll.')
      checkNotStream(records)
      intake.add(records)
      return holder
    },
    async addAll(source: unknown, ...more: unknown[]): Promise<object> {
      refuseExtra(more, 'addAll takes one iterable. Call it once for each.')
      await addAll(intake.fill, source)
      return holder
    },
    release(...given: unknown[]): Result {
      refuseExtra(
        given,
        'release takes nothing, and spent nothing. Give the records to add first: add(records).release().',
      )
      if (released === undefined) {
        intake.checkWhole()
        released = { result: release(open(), pay, lose) }
        lose()
      }
      return released.result
    },
  }
  return { methods: methods as unknown as TakesRecords & { release(): Result }, state: () => state }
}

function refuseExtra(given: readonly unknown[], message: string): void {
  if (given.some((argument) => argument !== undefined)) throw new LaplaceError('INVALID_INPUT', message)
}

/** Adds the methods of a release from records to its `facts`. */
export function releaseOnce<Facts extends object, Result>(
  plan: Plan,
  noun: string,
  facts: Facts,
  resultOf: (tables: NoisyTable[]) => Result,
): Facts & CountsRecords<Result> {
  // With a unit column the cells are a copy, and the tally still has the rows.
  const losesCounts = !('unit' in plan.protection) && plan.tables.some(isNoisedInPlace)
  let last: HistogramDiagnostics
  const { methods, state } = once(facts, new Tally(plan), {
    noun,
    charge: () => charge(plan),
    release(tally, pay, lose) {
      const { cells, diagnostics } = tally.total()
      last = diagnostics
      let isPaid = false
      try {
        const tables = chargeAndNoise(plan, cells, () => {
          pay()
          isPaid = true
          if (losesCounts) lose()
        })
        return resultOf(tables)
      } catch (error) {
        // Where the noise picks the rows, a lack of memory may follow from the draw, so a free retry would select among draws.
        const isFromSource = error instanceof LaplaceError && error.code === 'ENTROPY_FAILED'
        if (isPaid && !isFromSource && plan.tables.some(picksRows)) lose()
        throw error
      }
    },
  })
  return frozenWith(facts, { ...methods, diagnostics: () => state()?.diagnostics() ?? { ...last } }) as Facts &
    CountsRecords<Result>
}
