import { LaplaceError } from '../../base/errors.js'
import { MOST_COPIED_CELLS } from '../measures/count.js'
import type { Plan } from '../plan/plan.js'
import { type HistogramDiagnostics, Tally } from '../tally/tally.js'
import { charge, noiseCells } from './noising.js'
import type { NoisyTable } from './noisy-cells.js'

/** Takes in records, and then releases them with one charge. */
export interface OneRelease<Result> {
  add(records: unknown): void
  release(): Result
  diagnostics(): HistogramDiagnostics
}

export function releaseOnce<Result>(
  plan: Plan,
  noun: string,
  resultOf: (tables: NoisyTable[]) => Result,
): OneRelease<Result> {
  let tally: Tally | undefined = new Tally(plan)
  let lastDiagnostics: HistogramDiagnostics
  let result: Result | undefined
  let isCharged = false
  // With a unit column the cells are a copy, and the tally still has the rows.
  const losesCounts =
    !('unit' in plan.protection) &&
    plan.tables.some(
      ({ domain, parts }) =>
        domain.isPublic && domain.size > MOST_COPIED_CELLS && parts.some(({ name }) => name === 'count'),
    )

  const openTally = (): Tally => {
    if (tally !== undefined) return tally
    const state = result ? 'has been released' : 'lost its counts when its release failed part way'
    throw new LaplaceError('ALREADY_RELEASED', `This ${noun} ${state}. Make a new one, which spends epsilon anew.`)
  }
  return {
    add: (records) => openTally().add(records),
    release(): Result {
      if (result !== undefined) return result
      const { cells, diagnostics } = openTally().total()
      // A release that failed showed nothing, so the next try is the same one release.
      if (!isCharged) charge(plan)
      isCharged = true
      lastDiagnostics = diagnostics
      if (losesCounts) tally = undefined
      result = resultOf(noiseCells(cells))
      tally = undefined
      return result
    },
    diagnostics: () => tally?.diagnostics() ?? { ...lastDiagnostics },
  }
}
