import { checkOptions, positiveNumber } from '../base/options.js'
import type { RecordCharge } from '../budget/entries.js'
import { amountLeft } from '../budget/units.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import { type CheckedQuery, readQuery } from '../sensitivity/queries.js'
import { noisyValue } from './answers.js'
import type { Counts } from './counts.js'
import { type Charge, fitsAlone, type Loads, toEntry } from './loads.js'
import { checkRoom, keyOf, type Memory, toAnswerEntry } from './memory.js'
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

/** The order of every answer: copy the query, charge it, store the charge, and only then read the counts. */
export class Desk {
  readonly #reason: string

  constructor(
    private readonly counts: Counts,
    private readonly pricing: Pricing,
    private readonly loads: Loads,
    private readonly memory: Memory | undefined,
    private readonly record: RecordCharge | undefined,
    private readonly terms: Terms,
  ) {
    this.#reason =
      `This query would take the joint sensitivity past its limit of ${terms.sensitivityLimit}, ` +
      `and so spend more than epsilon ${terms.epsilon} on some cell.`
  }

  ask(given: unknown, options: AskOptions | undefined): Answer {
    const share = readShare('ask', options)
    const query = readQuery(given, this.counts.length)
    const { memory } = this
    const key = this.#keyOf(query, share)
    if (memory === undefined || key === undefined) return this.#answerAnew(query, share)
    const known = memory.get(key)
    if (known)
      return { answered: true, value: copyOf(known.value), noise: this.pricing.noiseOf(query, known.share).law }
    checkRoom(memory)
    const answer = this.#answerAnew(query, share)
    if (answer.answered) {
      const released = { value: copyOf(answer.value), share }
      this.record?.(toAnswerEntry(key, released))
      memory.set(key, released)
    }
    return answer
  }

  #answerAnew(query: CheckedQuery, share: number | undefined): Answer {
    const charge = this.pricing.chargeOf(query, share)
    if (!this.loads.tryAdd(charge)) {
      const reason = this.#reasonFor(charge, share)
      return { answered: false, code: 'BUDGET_EXCEEDED', reason, epsilonLeft: this.#epsilonLeft(query) }
    }
    let noise: Noise
    try {
      noise = this.pricing.noiseOf(query, share)
      noise.sampler.pool.check()
      this.record?.(toEntry(charge))
    } catch (error) {
      this.loads.takeBack(charge)
      throw error
    }
    return { answered: true, value: noisyValue(query, this.counts, noise.sampler), noise: noise.law }
  }

  wouldAnswer(given: unknown, options: AskOptions | undefined): boolean {
    const share = readShare('wouldAnswer', options)
    const query = readQuery(given, this.counts.length)
    const key = this.#keyOf(query, share)
    if (key !== undefined && this.memory?.has(key)) return true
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

/** Whoever gets an answer may change it. */
function copyOf(value: number | readonly number[]): number | number[] {
  return typeof value === 'number' ? value : value.slice()
}

function readShare(owner: string, options: AskOptions | undefined): number | undefined {
  if (options === undefined) return undefined
  checkOptions(owner, options, ASK_OPTIONS)
  const { epsilon } = options
  return epsilon === undefined ? undefined : positiveNumber('epsilon', epsilon)
}
