import type { BigIntArray } from '../base/arrays.js'
import { checkOptions, conflict, positiveNumber } from '../base/options.js'
import { CHARGE, type PrivacyBudget, readBudget } from '../base/spending.js'
import { type Ledger, type LedgerEntry, RESUME, readLedger } from '../budget/entries.js'
import { readLabel, readSwitch } from '../budget/options.js'
import { amountOf } from '../budget/units.js'
import type { NoiseOptions } from '../kernel/sampler.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../noise/laws.js'
import type { ComputeQuery, CountQuery, Numbers, PartitionQuery, Query, WeightedQuery } from '../sensitivity/queries.js'
import type { UnitOptions } from '../sensitivity/units.js'
import { readMaxContributions, readNeighbours, recordsChanged } from '../sensitivity/units.js'
import { Counts } from './counts.js'
import { type Answer, type AskOptions, Desk } from './desk.js'
import { Loads } from './loads.js'
import { Memory, readAnswer } from './memory.js'
import { Pricing } from './pricing.js'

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
  /** Names the data and the layout of its cells. The ledger keeps the first name given, and refuses any other. */
  readonly dataset?: string | undefined
  /**
   * Gives a linear query that was answered before, at the same ε, the same answer at no cost. A ledger then **holds the
   * released answers**, so that this lasts across restarts, and needs a `dataset`.
   */
  readonly remember?: boolean | undefined
}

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
  /** Whether the query fits now, or has a remembered answer. It costs nothing, and runs no `compute`. */
  wouldAnswer(query: Query, options?: AskOptions): boolean
}

const SERVER_OPTIONS = [
  'epsilon',
  'sensitivityLimit',
  'maxContributions',
  'neighbours',
  'budget',
  'ledger',
  'dataset',
  'remember',
  'backend',
  'entropy',
]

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
  const dataset = options.dataset === undefined ? undefined : readLabel('dataset', options.dataset)
  const memory = readSwitch('remember', options.remember) ? new Memory() : undefined
  if (budget && ledger) {
    throw conflict('queryServer takes a budget or a ledger, but not both: each restart would charge the budget again.')
  }
  if (memory && ledger && !dataset) {
    throw conflict(
      "remember with a ledger needs dataset, a name for these counts such as 'visits 2026-12, by age'. Without one, " +
        'other counts would be given the answers that the ledger holds.',
    )
  }

  const ownCounts = new Counts(counts)
  const cells = ownCounts.length
  const terms = { cells, epsilon, sensitivityLimit, records, isBudgeted: !!budget, noiseOptions: { backend, entropy } }
  const pricing = new Pricing(terms)
  const loads = new Loads(cells)
  // These come last, so that a server that cannot be made spends nothing.
  budget?.[CHARGE](epsilon, 0)
  const settings = { owner: 'queryServer', cells, epsilon, sensitivityLimit, maxContributions, neighbours, dataset }
  const record = ledger?.[RESUME](settings, () => (entry) => replayEntry(entry, loads, memory))

  const desk = new Desk(ownCounts, pricing, loads, memory, record, terms)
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

/** Takes in an entry of a server's ledger: a charge, which may hold its answer, or an answer stored apart from it. */
export function replayEntry(entry: LedgerEntry, loads: Loads, memory?: Memory): boolean {
  const answer = readAnswer(entry.remembered ?? entry)
  if (answer) memory?.set(...answer)
  return entry.units === undefined ? answer !== undefined : loads.restore(entry)
}
