// The whole error of a plan, measured on stand-in data. Nothing here is private.

import { LaplaceError } from '../base/errors.js'
import { conflict } from '../base/options.js'
import type { Batch } from '../columns/batch.js'
import type { HistogramRecords } from '../columns/records.js'
import { once } from '../tables/once.js'
import type { TableSummary } from './comparison.js'
import { KeptBatches } from './kept-batches.js'
import { type Candidate, type Experiment, planExperiment } from './settings.js'
import { runTrial } from './trial.js'
import type { EvaluateOptions, StandIn, Trial } from './types.js'

export const NOT_PRIVATE =
  'NOT PRIVATE. These figures come from the data with no protection, so do not publish them. Settings that are tuned on private data leak it too: use stand-in data.'

/** How long runs may follow each other before other work gets a turn. */
const TURN_MS = 100

/**
 * Releases a plan many times on stand-in data, and measures the whole error: that of the cap, the clipping, the
 * threshold and the noise. It reads the records once, keeps them in memory, and charges nothing.
 *
 * **What it returns is not private, and settings that are tuned on the private data leak it.**
 *
 * @example
 * await evaluate(plan, (target) => readInto(target, 'last-year.csv'), { vary: { maxContributions: [1, 3, 10] } })
 */
export async function evaluate(
  plan: object,
  records: ((target: StandIn) => unknown) | HistogramRecords,
  options: EvaluateOptions = {},
): Promise<Trial[]> {
  const experiment = planExperiment(plan, options)
  if (typeof records === 'string') {
    throw new LaplaceError(
      'INVALID_INPUT',
      'evaluate takes records. For a file, give (target) => readInto(target, path).',
    )
  }
  const target = {} as StandIn
  const { methods } = once(target, new KeptBatches(experiment), {
    noun: 'evaluation',
    charge() {},
    release: ({ batches }) => batches,
  })
  Object.assign(target, methods, { release: refuseRelease })
  if (typeof records === 'function') await records(target)
  else target.add(records)
  return runExperiment(experiment, methods.release())
}

function refuseRelease(): never {
  throw conflict('Nothing can be released from the target of evaluate. Only fill it.')
}

/** `onProgress` is told how many releases have been made, and how many there will be. */
export async function runExperiment(
  { candidates, runs }: Experiment,
  batches: readonly Batch[],
  onProgress?: (done: number, total: number) => void,
): Promise<Trial[]> {
  let [done, turnStart] = [0, performance.now()]
  async function afterRun(): Promise<void> {
    onProgress?.(++done, runs * candidates.length)
    if (performance.now() - turnStart < TURN_MS) return
    await new Promise((resume) => setTimeout(resume))
    turnStart = performance.now()
  }
  const summaries: TableSummary[][] = []
  for (const { plan } of candidates) summaries.push(await runTrial(plan, batches, runs, afterRun))
  return ranked(candidates, summaries)
}

function ranked(candidates: readonly Candidate[], summaries: readonly TableSummary[][]): Trial[] {
  const errors = candidates.map(({ plan }, trial) => {
    const named = plan.tables.flatMap((table, at) =>
      table.measures.map(
        ({ name }, place) => [`${table.name}/${name}`, summaries[trial][at].measures[place].overall.rmse] as const,
      ),
    )
    return new Map(named.filter(([, error]) => !Number.isNaN(error)))
  })
  const scores = errors.map(
    (own) => [...own.values()].reduce((sum, error) => sum + Math.log(error || Number.MIN_VALUE), 0) / own.size,
  )

  return candidates.map(({ settings, plan }, trial) => {
    // A larger ε always has less error, which does not make it the better choice.
    const rivals = [...candidates.keys()].filter(
      (other) => candidates[other].plan.epsilon === plan.epsilon && candidates[other].plan.delta === plan.delta,
    )
    const isLeast = (scoreOf: (trial: number) => number | undefined): boolean => {
      const own = scoreOf(trial) ?? Number.NaN
      return !Number.isNaN(own) && !rivals.some((other) => (scoreOf(other) ?? Number.NaN) < own)
    }
    const tables = plan.tables.map((table, at) => {
      const { keysShown, measures } = summaries[trial][at]
      const marked = table.measures.map(({ name }, place) => [
        name,
        { ...measures[place], isBest: isLeast((other) => errors[other].get(`${table.name}/${name}`)) },
      ])
      return [table.name, { keysShown, measures: Object.fromEntries(marked) }]
    })
    return {
      warning: NOT_PRIVATE,
      settings,
      isBest: isLeast((other) => scores[other]),
      tables: Object.fromEntries(tables),
    }
  })
}
