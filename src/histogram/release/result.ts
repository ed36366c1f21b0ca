import { continuousLawOf, type DiscreteLaplaceLaw, discreteLawOf, type LaplaceLaw } from '../../noise/laws.js'
import { type Domain, keyAt, type PublicDimension } from '../keys/domain.js'
import { type CellValues, newDoubles } from '../measures/counts.js'
import type { HistogramKey } from '../options.js'
import type { Description, Part } from '../plan/plan.js'
import type { Measure, Protection } from '../plan/terms.js'
import { type ReleaseJson, toJson } from './format.js'
import { type NoisyCells, nextShown } from './noisy-cells.js'

/** The counts or the sums of a release that needs both. */
export interface HistogramPart<Law> {
  /** Its half of ε. */
  readonly epsilon: number
  /** The most that one unit changes all of its cells together. */
  readonly sensitivity: number
  /** The law of its noise. */
  readonly noise: Law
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
  readonly measure: Measure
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
  value: number
}

/** TypeScript cannot call `reduce` on a union of typed arrays unless they share one signature. */
interface Reducible {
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

/** Adds the facts of a description to `members`, and freezes it. */
export function withFacts<Members extends object>(
  description: Description,
  members: Members,
): HistogramFacts & Members {
  const count = description.count && partOf(description.count, discreteLawOf)
  const sum = description.sum && partOf(description.sum, continuousLawOf)
  const shown = description.measure.kind === 'mean' ? undefined : (sum ?? count)
  const { sampler } = (description.count ?? description.sum) as Part
  const facts: HistogramFacts = {
    epsilon: description.epsilon,
    delta: description.delta,
    protection: Object.freeze(description.protection),
    measure: Object.freeze(description.measure),
    sensitivity: shown?.sensitivity,
    noise: shown?.noise,
    count: sum && count,
    sum: count && sum,
    threshold: description.threshold,
    hideBelow: description.hideBelow,
    get backend() {
      return sampler.backend
    },
  }
  // Descriptors are copied, so that getters stay lazy.
  const whole = Object.defineProperties(facts, Object.getOwnPropertyDescriptors(members))
  return Object.freeze(whole) as HistogramFacts & Members
}

function partOf<Law>({ epsilon, sensitivity, sampler }: Part, lawOf: (of: Part['sampler']) => Law): HistogramPart<Law> {
  return Object.freeze({ epsilon, sensitivity, noise: lawOf(sampler) })
}

/** The result is given noisy cells and public facts, and nothing else. */
export function resultOf(description: Description, cells: NoisyCells): HistogramResult {
  const { domain, hideBelow } = description
  let values: CellValues | undefined
  return withFacts(description, {
    get values(): CellValues {
      values ??= domain.isPublic && cells.keys ? spreadOut(domain.dimensions, domain.size, cells) : cells.values
      return values
    },
    rows: () => rowsOf(domain, cells, hideBelow),
    toJSON: () => toJson(description, cells),
  })
}

function* rowsOf(domain: Domain, cells: NoisyCells, hideBelow: number | undefined): IterableIterator<HistogramRow> {
  const { values } = cells
  for (let at = nextShown(values, 0, hideBelow); at < values.length; at = nextShown(values, at + 1, hideBelow)) {
    yield rowAt(domain, cells, at)
  }
}

function rowAt({ dimensions }: Domain, { keys, values, counts, sums }: NoisyCells, position: number): HistogramRow {
  const row = {} as HistogramRow
  let stride = values.length
  for (let axis = 0; axis < dimensions.length; axis++) {
    const dimension = dimensions[axis]
    if (dimension.kind === 'unknown') {
      row[dimension.name] = keys?.[axis][position] as string
      continue
    }
    stride /= dimension.size
    const index = keys ? (keys[axis][position] as number) : Math.floor(position / stride) % dimension.size
    for (let column = 0; column < dimension.columns.length; column++) {
      row[dimension.columns[column]] = keyAt(dimension, column, index)
    }
  }
  if (counts && sums) {
    row.count = counts[position]
    row.sum = sums[position]
  }
  row.value = values[position]
  return row
}

/** Every cell of a public domain, from a file that holds only some. The hidden ones are NaN. */
function spreadOut(
  dimensions: readonly PublicDimension[],
  size: number,
  { keys = [], values }: NoisyCells,
): Float64Array {
  const all = newDoubles(size).fill(Number.NaN)
  values.forEach((value, at) => {
    all[dimensions.reduce((cell, dimension, axis) => cell * dimension.size + (keys[axis][at] as number), 0)] = value
  })
  return all
}
