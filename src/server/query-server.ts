import type { BigIntArray } from '../base/arrays.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, positiveNumber } from '../base/options.js'
import { CHARGE, type PrivacyBudget, readBudget } from '../base/spending.js'
import { type Ledger, RESUME, type RecordCharge, readLedger } from '../budget/ledger.js'
import { amountOf } from '../budget/units.js'
import type { NoiseOptions } from '../kernel/sampler.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import { readMaxContributions, readNeighbours, recordsChanged, type UnitOptions } from '../sensitivity/formulas.js'
import {
  type ComputeQuery,
  type CountQuery,
  type Numbers,
  type PartitionQuery,
  type Query,
  readQuery,
  type WeightedQuery,
} from '../sensitivity/queries.js'
import { noisyValue } from './answers.js'
import { Counts } from './counts.js'
import { type Charge, fitsAlone, Loads, toEntry } from './loads.js'
import { type Noise, Pricing, type Terms } from './pricing.js'

/** The settings of a query server. It trusts that the counts respect `maxContributions`. */
export interface QueryServerOptions extends UnitOptions, NoiseOptions {
  /** The privacy loss of all answers together. */
  readonly epsilon: number
  /**
   * The limit on the joint sensitivity of the answered queries, for a whole unit. A query without an ε of its own gets
   * noise of scale sensitivityLimit/epsilon. The default is the sensitivity of one count.
   */
  readonly sensitivityLimit?: number | undefined
  /** Charged all of `epsilon` once, when the server is made. Not with `ledger`. */
  readonly budget?: PrivacyBudget | undefined
  /** Keeps what was spent on each cell across restarts. Not with `budget`. */
  readonly ledger?: Ledger | undefined
}

/** The options of one query. */
export interface AskOptions {
  /** The query's own share of the server's ε. Its noise then has the scale of its own sensitivity over this. */
  readonly epsilon?: number | undefined
}

/** A noisy value with the law of its noise, or a refusal, which costs nothing and depends on the queries alone. */
export type Answer<Value = number | number[], Law = DiscreteLaplaceLaw | LaplaceLaw> =
  | { readonly answered: true; readonly value: Value; readonly noise: Law }
  | { readonly answered: false; readonly reason: string }

/** Answers queries, which may depend on earlier answers, for as long as their joint sensitivity allows. */
export interface QueryServer {
  /** The privacy loss of all answers together. */
  readonly epsilon: number
  /** The limit on `jointSensitivity`. */
  readonly sensitivityLimit: number
  /** That of the answers so far. A query with its own ε counts as that share of the limit. */
  readonly jointSensitivity: number
  /** The privacy loss so far: what was spent on the cell that has had the most. It never reads above `epsilon`. */
  readonly epsilonSpent: number
  /** Answers a total of cells, with discrete noise. A malformed query of any kind throws, and costs nothing. */
  ask(query: CountQuery, options?: AskOptions): Answer<number, DiscreteLaplaceLaw>
  /** Answers the total of each group, from 0 to the highest named, with discrete noise. */
  ask(query: PartitionQuery, options?: AskOptions): Answer<number[], DiscreteLaplaceLaw>
  /** Answers a weighted sum or a function, with continuous noise. A function that throws is not refunded. */
  ask(query: WeightedQuery | ComputeQuery<number>, options?: AskOptions): Answer<number, LaplaceLaw>
  /** Answers a function that returns a list, with continuous noise. A function that throws is not refunded. */
  ask(query: ComputeQuery<Numbers>, options?: AskOptions): Answer<number[], LaplaceLaw>
  /** Answers a query of any kind that gives one number. */
  ask(query: CountQuery | WeightedQuery | ComputeQuery<number>, options?: AskOptions): Answer<number>
  /** Answers a query whose kind is not known until it arrives. */
  ask(query: Query, options?: AskOptions): Answer
  /** Whether the query fits now. It costs nothing, and runs no `compute`. */
  wouldAnswer(query: Query, options?: AskOptions): boolean
}

const SERVER_OPTIONS = [
  'epsilon',
  'sensitivityLimit',
  'maxContributions',
  'neighbours',
  'budget',
  'ledger',
  'backend',
  'entropy',
]
const ASK_OPTIONS = ['epsilon']

/** The order of every answer: copy the query, charge it, store the charge, and only then read the counts. */
class Desk {
  readonly #counts: Counts
  readonly #pricing: Pricing
  readonly #loads: Loads
  readonly #record: RecordCharge | undefined
  readonly #terms: Terms
  readonly #reason: string

  constructor(counts: Counts, pricing: Pricing, loads: Loads, record: RecordCharge | undefined, terms: Terms) {
    this.#counts = counts
    this.#pricing = pricing
    this.#loads = loads
    this.#record = record
    this.#terms = terms
    this.#reason =
      `This query would take the joint sensitivity past its limit of ${terms.sensitivityLimit}, ` +
      `and so spend more than epsilon ${terms.epsilon} on some cell.`
  }

  ask(given: unknown, options: AskOptions | undefined): Answer {
    const share = readShare('ask', options)
    const query = readQuery(given, this.#counts.length)
    const charge = this.#pricing.chargeOf(query, share)
    if (!this.#loads.tryAdd(charge)) return { answered: false, reason: this.#reasonFor(charge, share) }
    let noise: Noise
    try {
      noise = this.#pricing.noiseOf(query, share)
      noise.sampler.pool.check()
      this.#record?.(toEntry(charge))
    } catch (error) {
      this.#loads.takeBack(charge)
      throw error
    }
    return { answered: true, value: noisyValue(query, this.#counts, noise.sampler), noise: noise.law }
  }

  wouldAnswer(given: unknown, options: AskOptions | undefined): boolean {
    const share = readShare('wouldAnswer', options)
    const query = readQuery(given, this.#counts.length)
    const charge = this.#pricing.chargeOf(query, share)
    if (!this.#loads.tryAdd(charge)) return false
    this.#loads.takeBack(charge)
    // A scale out of range is an error here, as it is in `ask`.
    this.#pricing.noiseOf(query, share)
    return true
  }

  #reasonFor(charge: Charge, share: number | undefined): string {
    if (fitsAlone(charge)) return this.#reason
    const cause =
      share === undefined
        ? `its own sensitivity is above the limit. That of one count is ${this.#terms.records}`
        : "its own epsilon is above the server's"
    return `${this.#reason} It would not fit even as the first query, since ${cause}.`
  }
}

function readShare(owner: string, options: AskOptions | undefined): number | undefined {
  if (options === undefined) return undefined
  checkOptions(owner, options, ASK_OPTIONS)
  const { epsilon } = options
  return epsilon === undefined ? undefined : positiveNumber('epsilon', epsilon)
}

/**
 * An ε-differentially private server of adaptively chosen queries on its own copy of `counts`. It works out where
 * queries overlap: disjoint ones cost no more than one of them.
 *
 * Running time is not constant, so do not let those who ask time the answers.
 *
 * @example queryServer(counts, { epsilon: 1, sensitivityLimit: 4 }).ask({ range: [0, 100] })
 */
export function queryServer(counts: Numbers | BigIntArray, options: QueryServerOptions): QueryServer {
  checkOptions('queryServer', options, SERVER_OPTIONS)
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const maxContributions = readMaxContributions(options.maxContributions)
  const neighbours = readNeighbours(options.neighbours)
  const records = recordsChanged({ maxContributions, neighbours })
  const { sensitivityLimit = records, backend, entropy } = options
  positiveNumber('sensitivityLimit', sensitivityLimit)
  const budget = readBudget(options.budget)
  const ledger = readLedger(options.ledger)
  if (budget && ledger) {
    const message = 'queryServer takes a budget or a ledger, but not both: each restart would charge the budget again.'
    throw new LaplaceError('INVALID_OPTION', message)
  }

  const ownCounts = new Counts(counts)
  const cells = ownCounts.length
  const terms = { cells, epsilon, sensitivityLimit, records, isBudgeted: !!budget, noiseOptions: { backend, entropy } }
  const pricing = new Pricing(terms)
  const loads = new Loads(cells)
  // These come last, so that a server that cannot be made spends nothing.
  budget?.[CHARGE](epsilon, 0)
  const settings = { owner: 'queryServer', cells, epsilon, sensitivityLimit, maxContributions, neighbours }
  const record = ledger?.[RESUME](settings, (entry) => loads.restore(entry))

  const desk = new Desk(ownCounts, pricing, loads, record, terms)
  return Object.freeze({
    epsilon,
    sensitivityLimit,
    get jointSensitivity() {
      return amountOf(loads.largest, sensitivityLimit)
    },
    get epsilonSpent() {
      return amountOf(loads.largest, epsilon)
    },
    ask: desk.ask.bind(desk) as QueryServer['ask'],
    wouldAnswer: desk.wouldAnswer.bind(desk),
  })
}
