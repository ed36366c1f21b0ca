import { LaplaceError } from '../../base/errors.js'
import { Intake, withFill } from '../../columns/target.js'
import { MOST_COPIED_CELLS } from '../measures/count.js'
import type { Plan } from '../plan/plan.js'
import { type HistogramDiagnostics, Tally } from '../tally/tally.js'
import { frozenWith } from './frozen.js'
import { charge, noiseCells } from './noising.js'
import type { NoisyTable } from './noisy-cells.js'

/** Takes in records, and then releases them with one charge. */
export interface OneRelease<Result> {
  add(records: unknown): object
  release(): Result
  diagnostics(): HistogramDiagnostics
}

/** Adds the three methods to the `facts`. */
export function releaseOnce<Facts extends object, Result>(
  plan: Plan,
  noun: string,
  facts: Facts,
  resultOf: (tables: NoisyTable[]) => Result,
): Facts & OneRelease<Result> {
  let tally: Tally | undefined = new Tally(plan)
  let lastDiagnostics: HistogramDiagnostics
  let result: Result | undefined
  let isCharged = false
  // With a unit column the cells are a copy, and the tally still has the rows.
  const losesCounts =
    !('unit' in plan.protection) &&
    plan.tables.some(
      ({ domain, parts }) =>
        domain.isDense && domain.size > MOST_COPIED_CELLS && parts.some(({ name }) => name === 'count'),
    )

  const openTally = (): Tally => {
    if (tally !== undefined) return tally
    const state = result ? 'has been released' : 'lost its counts when its release failed part way'
    throw new LaplaceError('ALREADY_RELEASED', `This ${noun} ${state}. Make a new one, which spends epsilon anew.`)
  }
  const intake = new Intake(noun, openTally)
  return frozenWith(withFill(facts, intake.fill), {
    add(records: unknown): object {
      intake.add(records)
      return facts
    },
    release(): Result {
      if (result !== undefined) return result
      intake.checkWhole()
      const { cells, diagnostics } = openTally().total()
      // A release that failed showed nothing, so the next try is the same one release.
      if (!isCharged) charge(plan)
      isCharged = true
      lastDiagnostics = diagnostics
      if (losesCounts) tally = undefined
      result = resultOf(noiseCells(plan, cells))
      tally = undefined
      return result
    },
    diagnostics: () => tally?.diagnostics() ?? { ...lastDiagnostics },
  })
}
