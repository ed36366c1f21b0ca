import { shareOf, unitsFor } from '../budget/units.js'
import { divideUp, multiplyUp } from '../exact/rounding.js'
import { type LawKind, type NoiseOptions, Sampler } from '../kernel/sampler.js'
import { continuousLawOf, type DiscreteLaplaceLaw, discreteLawOf, type LaplaceLaw } from '../noise/laws.js'
import { checkScale, widenedForBudget } from '../noise/scale.js'
import type { CheckedQuery } from '../sensitivity/queries.js'
import type { Charge } from './loads.js'

/** The public settings that fix what a query costs and how much noise it gets. */
export interface Terms {
  readonly cells: number
  readonly epsilon: number
  readonly sensitivityLimit: number
  /** The most records that differ between neighbours. */
  readonly records: number
  /** Whether the server's ε is itself charged to a budget, whose slack it must then repay as well. */
  readonly isBudgeted: boolean
  readonly noiseOptions: NoiseOptions
}

export interface Noise {
  readonly sampler: Sampler
  readonly law: LaplaceLaw | DiscreteLaplaceLaw
}

/** Those who ask choose the keys of the caches, so their size is bounded. */
const MAX_CACHED = 1024

/**
 * The charge and the noise of a query, from the query alone. `share` is the query's own ε, if it has one. Exact
 * rounding takes microseconds, so what a count needs is kept for each share.
 */
export class Pricing {
  readonly #countUnits = new Map<number, number>()
  readonly #countNoises = new Map<number, Noise>()
  readonly #commonCountUnits: number
  readonly #commonCountNoise: Noise
  #commonRealNoise: Noise | undefined

  constructor(private readonly terms: Terms) {
    this.#commonCountUnits = unitsFor(terms.records, terms.sensitivityLimit)
    this.#commonCountNoise = this.#noise('discrete', terms.sensitivityLimit, terms.epsilon, 'sensitivityLimit')
  }

  chargeOf(query: CheckedQuery, share: number | undefined): Charge {
    const { cells, epsilon, sensitivityLimit, records } = this.terms
    if (query.kind === 'count' || query.kind === 'partition') {
      if (query.spans.length === 0) return { spans: [], units: 0 }
      if (share === undefined) return { spans: query.spans, units: this.#commonCountUnits }
      const units = this.#countUnits.get(share) ?? remember(this.#countUnits, share, unitsFor(share, epsilon))
      return { spans: query.spans, units }
    }
    if (query.kind === 'compute') {
      const units = share === undefined ? unitsFor(query.sensitivity, sensitivityLimit) : unitsFor(share, epsilon)
      return { spans: [0, cells], units }
    }
    if (query.heaviest === 0) return { spans: [], units: 0 }
    const rate =
      share === undefined ? shareOf(records, sensitivityLimit) : divideUp(shareOf(share, epsilon), query.heaviest)
    // Weights so small that the rate overflows need too small a scale. That is an error, and no lack of room.
    if (rate === Number.POSITIVE_INFINITY && share !== undefined && share <= epsilon) this.noiseOf(query, share)
    return { units: weightedUnits(query.weights, rate) }
  }

  /** The ε at which a linear query with none of its own is answered, to the nearest double. It prices nothing. */
  defaultShare(query: CheckedQuery): number {
    const { epsilon, sensitivityLimit, records } = this.terms
    return (epsilon * records * (query.kind === 'weights' ? query.heaviest : 1)) / sensitivityLimit
  }

  noiseOf(query: CheckedQuery, share: number | undefined): Noise {
    const { epsilon, sensitivityLimit, records } = this.terms
    if (query.kind === 'count' || query.kind === 'partition') {
      if (share === undefined) return this.#commonCountNoise
      return this.#countNoises.get(share) ?? remember(this.#countNoises, share, this.#noise('discrete', records, share))
    }
    if (share === undefined) {
      this.#commonRealNoise ??= this.#noise('continuous', sensitivityLimit, epsilon)
      return this.#commonRealNoise
    }
    // Weights that are all 0 reveal nothing, at any scale.
    const sensitivity = query.kind === 'compute' ? query.sensitivity : multiplyUp(query.heaviest || 1, records)
    return this.#noise('continuous', sensitivity, share)
  }

  #noise(kind: LawKind, sensitivity: number, epsilon: number, numerator = "the query's sensitivity"): Noise {
    let scale = widenedForBudget(divideUp(sensitivity, epsilon))
    if (this.terms.isBudgeted) scale = widenedForBudget(scale)
    checkScale(kind, scale, `The scale, ${numerator}/epsilon,`)
    const sampler = new Sampler(kind, scale, this.terms.noiseOptions)
    return { sampler, law: kind === 'discrete' ? discreteLawOf(sampler) : continuousLawOf(sampler) }
  }
}

function remember<Value>(cache: Map<number, Value>, key: number, value: Value): Value {
  if (cache.size === MAX_CACHED) cache.clear()
  cache.set(key, value)
  return value
}

function weightedUnits(weights: Float64Array, rate: number): Float64Array {
  const units = new Float64Array(weights.length)
  // Rounding cannot take a product below a whole number that it had reached, so ⌊rounded⌋ + 1 is above the true one.
  for (let cell = 0; cell < weights.length; cell++) {
    units[cell] = weights[cell] === 0 ? 0 : Math.floor(Math.abs(weights[cell]) * rate) + 1
  }
  return units
}
