import type { CellValues, Part } from '../measures/measure.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import { expectedEmptyShown } from '../plan/large-domain.js'
import type { TrueCells } from '../tally/true-cells.js'
import { histogramJson, type ReleaseJson } from './format.js'
import { frozenWith } from './frozen.js'
import { chargeAndNoise } from './noising.js'
import { type NoisyTable, rowsOf, spreadOut } from './noisy-cells.js'
import type { HistogramFacts, HistogramPart, HistogramResult, HistogramRow } from './result-types.js'
import { checkedJson } from './stored-cells.js'

export function histogramFacts(plan: HistogramPlan): HistogramFacts {
  const [{ measures, parts, selection, hide }] = plan.tables
  const [counts, sums] = ['count', 'sum'].map((name) => parts.find((part) => part.name === name))
  const shown = measures[0].estimate ? undefined : (sums ?? counts)
  return {
    epsilon: plan.epsilon,
    delta: plan.delta,
    protection: plan.protection,
    measure: measures[0].terms,
    sensitivity: shown?.sensitivity,
    noise: shown?.noise,
    count: sums && counts && partFacts(counts),
    sum: counts && sums && partFacts(sums),
    threshold: selection?.threshold,
    hideBelow: hide?.least,
    expectedEmptyShown: expectedEmptyShown(plan.tables[0]),
    get backend() {
      return parts[0].sampler.backend
    },
  }
}

export function partFacts<Law>({ epsilon, sensitivity, noise }: Part): HistogramPart<Law> {
  return Object.freeze({ epsilon, sensitivity, noise: noise as Law })
}

/** Charges the plan's budget, noises the cells and gives the result. */
export function releaseCells(plan: HistogramPlan, cells: TrueCells): HistogramResult {
  return resultOf(plan, chargeAndNoise(plan, cells))
}

/** The result is given noisy cells and public facts, and nothing else. */
export function resultOf(plan: HistogramPlan, [noisy]: readonly NoisyTable[]): HistogramResult {
  const [table] = plan.tables
  const [{ values, parts }] = noisy.measures
  const halves = parts.length > 1 ? table.parts.map(({ name }, at) => [name, parts[at]] as const) : []
  let everyCell: CellValues | undefined
  return frozenWith(histogramFacts(plan), {
    get values(): CellValues {
      everyCell ??= spreadOut(table.domain, noisy, values)
      return everyCell
    },
    rows: () => rowsOf(table, noisy, [...halves, ['value', values]]) as IterableIterator<HistogramRow>,
    toJSON: () => checkedJson<ReleaseJson>(plan, [noisy], () => histogramJson(plan, noisy)),
  })
}
