import { checkOptions, positiveNumber } from '../base/options.js'
import type { RecordEntry } from '../budget/entries.js'
import { amountLeft } from '../budget/units.js'
import type { Sampler } from '../kernel/sampler.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import { type CheckedQuery, readQuery } from '../sensitivity/queries.js'
import { copyResult } from '../sensitivity/vectors.js'
import type { Counts } from './counts.js'
import { type Charge, fitsAlone, type Loads, toEntry } from './loads.js'
import { keyOf, type Memory, storedAnswer } from './memory.js'
import type { Noise, Pricing, Terms } from './pricing.js'

/** The options of one query. */
export interface AskOptions {
  /** The query's own share of the server's ε. Its noise then has the scale of its own sensitivity over this. */
  readonly epsilon?: number | undefined
}

/** A noisy value with the law of its noise, or a refusal, which costs nothing and depends on the queries alone. */
export type Answer<Value = number | number[], Law = DiscreteLaplaceLaw | LaplaceLaw> =
  | { readonly answered: true; readonly value: Value; readonly noise: Law }
  | {
      readonly answered: false
      /** The cause, for programs. */
      readonly code: 'BUDGET_EXCEEDED'
      /** The cause, for people. */
      readonly reason: string
      /** The largest ε of its own at which this query would fit, or 0 if one of its cells has none left. */
      readonly epsilonLeft: number
    }

const ASK_OPTIONS = ['epsilon']

/** Answers queries. No answer is given, and no `compute` is run, before its charge is stored. */
export class Desk {
  readonly #reason: string

  constructor(
    private readonly counts: Counts,
    private readonly pricing: Pricing,
    private readonly loads: Loads,
    private readonly memory: Memory | undefined,
    private readonly record: RecordEntry | undefined,
    private readonly terms: Terms,
  ) {
    this.#reason =
      `This query would take the joint sensitivity past its limit of ${terms.sensitivityLimit}, ` +
      `and so spend more than epsilon ${terms.epsilon} on some cell.`
  }

  ask(given: unknown, options: AskOptions | undefined): Answer {
    const share = readShare('ask', options)
    const query = readQuery(given, this.counts.length)
    const key = this.#keyOf(query, share)
    const known = key === undefined ? undefined : this.memory?.get(key)
    if (known) return answerOf(copyOf(known.value), this.pricing.noiseOf(query, known.share))
    if (key !== undefined) this.memory?.checkRoomFor(key)

    const charge = this.pricing.chargeOf(query, share)
    if (!this.loads.tryAdd(charge)) {
      const reason = this.#reasonFor(charge, share)
      return { answered: false, code: 'BUDGET_EXCEEDED', reason, epsilonLeft: this.#epsilonLeft(query) }
    }
    let noise: Noise
    try {
      noise = this.pricing.noiseOf(query, share)
      noise.sampler.pool.check()
      if (key !== undefined) return answerOf(this.#drawAndRemember(query, share, key, charge, noise), noise)
      this.record?.(toEntry(charge))
    } catch (error) {
      this.loads.takeBack(charge)
      throw error
    }
    return answerOf(noisyValue(query, this.counts, noise.sampler), noise)
  }

  /** The answer and its charge are one record, so a crash keeps both or neither. */
  #drawAndRemember(
    query: CheckedQuery,
    share: number | undefined,
    key: string,
    charge: Charge,
    { sampler }: Noise,
  ): number | number[] {
    const value = noisyValue(query, this.counts, sampler)
    const released = { value: copyOf(value), share }
    this.record?.({ ...toEntry(charge), remembered: storedAnswer(key, released) })
    this.memory?.set(key, released)
    return value
  }

  wouldAnswer(given: unknown, options: AskOptions | undefined): boolean {
    const share = readShare('wouldAnswer', options)
    const query = readQuery(given, this.counts.length)
    const key = this.#keyOf(query, share)
    if (key !== undefined && this.memory?.get(key)) return true
    const charge = this.pricing.chargeOf(query, share)
    if (!this.loads.tryAdd(charge)) return false
    this.loads.takeBack(charge)
    // A scale out of range is an error here, as it is in `ask`.
    this.pricing.noiseOf(query, share)
    return true
  }

  #keyOf(query: CheckedQuery, share: number | undefined): string | undefined {
    return this.memory && keyOf(query, share ?? this.pricing.defaultShare(query))
  }

  #epsilonLeft(query: CheckedQuery): number {
    const { cells, epsilon } = this.terms
    if (query.kind === 'weights') return amountLeft(this.loads.roomFor(query.weights, query.heaviest), epsilon)
    return amountLeft(this.loads.roomIn(query.kind === 'compute' ? [0, cells] : query.spans), epsilon)
  }

  #reasonFor(charge: Charge, share: number | undefined): string {
    if (fitsAlone(charge)) return this.#reason
    const cause =
      share === undefined
        ? `its own sensitivity is above the limit. That of one count is ${this.terms.records}`
        : "its own epsilon is above the server's"
    return `${this.#reason} It would not fit even as the first query, since ${cause}.`
  }
}

/** Evaluates a query, and adds its noise. Nothing else in the server reads the counts. */
function noisyValue(query: CheckedQuery, counts: Counts, sampler: Sampler): number | number[] {
  if (query.kind === 'count') return noiseTotal(counts.total(query.spans), sampler)
  if (query.kind === 'weights') return sampler.noiseExact(counts.weightedTotal(query.weights))
  if (query.kind === 'partition') {
    const totals = counts.groupTotals(query.groupOf, query.groups)
    return Array.isArray(totals) ? totals.map((total) => noiseTotal(total, sampler)) : noiseAll(totals, sampler)
  }
  const { compute } = query
  const result = compute(counts.copy())
  const values = copyResult('The result of compute', result)
  return typeof result === 'number' ? sampler.noiseNumber(result) : noiseAll(values, sampler)
}

function noiseTotal(total: number | bigint, sampler: Sampler): number {
  return typeof total === 'number' ? sampler.noiseNumber(total) : Number(sampler.noiseBigInt(total))
}

function noiseAll(values: Float64Array, sampler: Sampler): number[] {
  sampler.noiseArray(values, values)
  return Array.from(values)
}

function answerOf(value: number | number[], { law }: Noise): Answer {
  return { answered: true, value, noise: law }
}

/** Whoever gets an answer may change it, so what is remembered is a copy. */
function copyOf(value: number | readonly number[]): number | number[] {
  return typeof value === 'number' ? value : value.slice()
}

function readShare(owner: string, options: AskOptions | undefined): number | undefined {
  if (options === undefined) return undefined
  checkOptions(owner, options, ASK_OPTIONS)
  const { epsilon } = options
  return epsilon === undefined ? undefined : positiveNumber('epsilon', epsilon)
}
