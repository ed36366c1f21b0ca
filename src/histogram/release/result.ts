import { continuousLawOf, type DiscreteLaplaceLaw, discreteLawOf, type LaplaceLaw } from '../../noise/laws.js'
import type { Protection } from '../caps/protection.js'
import type { CellValues, Part } from '../measures/measure.js'
import type { HistogramKey, HistogramMeasure } from '../options.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import type { TrueCells } from '../tally/true-cells.js'
import { type ReleaseJson, toJson } from './format.js'
import { charge, noiseCells } from './noising.js'
import { type NoisyTable, rowsOf, spreadOut } from './noisy-cells.js'

/** The counts or the sums of a release that needs both. */
export interface HistogramPart<Law> {
  /** Its half of ε. */
  readonly epsilon: number
  /** The most that one unit changes all of its cells together. */
  readonly sensitivity: number
  /** The law of its noise. */
  readonly noise: Law
}

/** What is certain of counts and of sums. */
export interface OneLaw<Law> {
  readonly sensitivity: number
  readonly noise: Law
}

/** What is certain of means. */
export interface TwoLaws {
  readonly count: HistogramPart<DiscreteLaplaceLaw>
  readonly sum: HistogramPart<LaplaceLaw>
}

/** What is known of a histogram before any data. */
export interface HistogramFacts {
  /** The privacy loss of the whole release. */
  readonly epsilon: number
  /** The δ spent, which is 0 when the keys are public. */
  readonly delta: number
  /** Who is protected, and the caps. */
  readonly protection: Protection
  /** What the values are, and their bounds. */
  readonly measure: HistogramMeasure
  /** The most that one unit changes all of the values together. A mean has none: see `count` and `sum`. */
  readonly sensitivity: number | undefined
  /** The law of the noise on each value. A mean has none: see `count` and `sum`. */
  readonly noise: DiscreteLaplaceLaw | LaplaceLaw | undefined
  /** The counts behind a mean, or those that pick the unknown keys of a sum. */
  readonly count: HistogramPart<DiscreteLaplaceLaw> | undefined
  /** The sums, wherever there is a `count` too. */
  readonly sum: HistogramPart<LaplaceLaw> | undefined
  /** The least noisy count at which an unknown key is released. Public keys have none. */
  readonly threshold: number | undefined
  /** Smaller values are left out of `rows()` and the JSON. */
  readonly hideBelow: number | undefined
  /** The back end that adds the noise here. */
  readonly backend: 'wasm' | 'js'
}

/** One cell: its key in each column, and its noisy value. */
export interface HistogramRow {
  [column: string]: HistogramKey
  /** With its noise. */
  value: number
}

/** TypeScript cannot call `reduce` on a union of typed arrays unless they share one signature. */
export interface Reducible {
  /** As on any typed array. */
  reduce<Total>(step: (total: Total, value: number, index: number) => Total, start: Total): Total
}

/** A released histogram. All of it is safe to publish. */
export interface HistogramResult<Row = HistogramRow> extends HistogramFacts {
  /**
   * With public keys, every cell, the last dimension varying fastest. With unknown keys, one value for each row.
   *
   * It is a `Float64Array`, but for counts in over 2²⁵ public cells at a scale of at most 2²⁴. Those are an
   * `Int32Array`, and stop at 2³¹ − 1.
   */
  readonly values: (Float64Array | Int32Array) & Reducible
  /** The cells with their keys, but for those under `hideBelow`. */
  rows(): IterableIterator<Row>
  /** The versioned form that `JSON.stringify` writes and `parseRelease` reads. */
  toJSON(): ReleaseJson
}

/** Adds the facts of a plan to `members`, and freezes it. */
export function withFacts<Members extends object>(plan: HistogramPlan, members: Members): HistogramFacts & Members {
  const [{ measures, parts, selection, hide }] = plan.tables
  const count = partOf(parts, 'count', discreteLawOf)
  const sum = partOf(parts, 'sum', continuousLawOf)
  const shown = measures[0].estimate ? undefined : (sum ?? count)
  const facts: HistogramFacts = {
    epsilon: plan.epsilon,
    delta: plan.delta,
    protection: plan.protection,
    measure: measures[0].terms,
    sensitivity: shown?.sensitivity,
    noise: shown?.noise,
    count: sum && count,
    sum: count && sum,
    threshold: selection?.threshold,
    hideBelow: hide?.least,
    get backend() {
      return parts[0].sampler.backend
    },
  }
  // Descriptors are copied, so that getters stay lazy.
  const whole = Object.defineProperties(facts, Object.getOwnPropertyDescriptors(members))
  return Object.freeze(whole) as HistogramFacts & Members
}

function partOf<Law>(
  parts: readonly Part[],
  name: string,
  lawOf: (of: Part['sampler']) => Law,
): HistogramPart<Law> | undefined {
  const part = parts.find((one) => one.name === name)
  return part && Object.freeze({ epsilon: part.epsilon, sensitivity: part.sensitivity, noise: lawOf(part.sampler) })
}

/** Charges the plan's budget, noises the cells and gives the result. */
export function releaseCells(plan: HistogramPlan, cells: TrueCells): HistogramResult {
  charge(plan)
  return resultOf(plan, noiseCells(cells))
}

/** The result is given noisy cells and public facts, and nothing else. */
export function resultOf(plan: HistogramPlan, [noisy]: readonly NoisyTable[]): HistogramResult {
  const [table] = plan.tables
  const [{ values, parts }] = noisy.measures
  const halves = parts.length > 1 ? table.parts.map(({ name }, at) => [name, parts[at]] as const) : []
  let everyCell: CellValues | undefined
  return withFacts(plan, {
    get values(): CellValues {
      everyCell ??= spreadOut(table.domain, noisy, values)
      return everyCell
    },
    rows: () => rowsOf(table, noisy, [...halves, ['value', values]]) as IterableIterator<HistogramRow>,
    toJSON: () => toJson(plan, noisy),
  })
}
