// Contribution bounding in memory. specification.ts says which rows are kept, and this file when they are sampled: a batch
// is checked and put in a backlog, which is emptied into the shards when it is full or when the rows are asked for.
import { LaplaceError } from '../../base/errors.js'
import { sharedDictionary } from '../../columns/dictionary.js'
import { PackedKeys } from '../../columns/numbering/packed-keys.js'
import type { UnitColumn } from '../../columns/units.js'
import type { Rows } from '../rows.js'
import { Backlog, type Layout } from './backlog.js'
import { addByEntry, MOST_ENTRIES } from './dictionary.js'
import { type KeptRows, type Sampler, type SamplerSettings, samplerFor } from './samplers.js'
import { Shards } from './shards.js'

export interface CapSettings extends SamplerSettings {
  readonly valueColumns: number
}

/** The sizes at which a cap changes path or refuses. Tests make them small. */
export interface Sizes {
  /** Up to this many rows are in one shard, which costs little to make. */
  readonly fewRows: number
  readonly few: Layout
  readonly many: Layout
  /** From this many rows, a batch whose units are a dictionary is read by its entries. */
  readonly dictionaryRows: number
  readonly mostUnits: number
  /** So that every count of rows, and every place among them, is a 32-bit integer. */
  readonly mostRows: number
}

export const SIZES: Sizes = {
  fewRows: 2 ** 15,
  few: { shards: 1, pageRows: 256, pages: 4 },
  // With pages of a power of two, all the open ones would compete for the same few lines of the cache.
  many: { shards: 128, pageRows: 1040, pages: 2048 },
  dictionaryRows: 2 ** 16,
  mostUnits: 2 ** 25,
  mostRows: 2 ** 31 - 2,
}

interface State {
  readonly keys: PackedKeys
  readonly sampler: Sampler
  backlog: Backlog
  /** Absent while there are few rows. Those all stay in the backlog, so that they can be split among shards later. */
  shards?: Shards
  /** A sample of those few rows, which serves until the next batch. */
  sampleOfFew?: Shards | undefined
}

/** Chooses which of each unit's rows to keep, at random and by that unit's rows alone. */
export class Cap {
  readonly #settings: CapSettings
  readonly #sizes: Sizes
  /** Made for the first batch, since some runtimes give no entropy at start-up. */
  #state: State | undefined

  constructor(settings: CapSettings, sizes: Sizes = SIZES) {
    this.#settings = settings
    this.#sizes = sizes
  }

  /**
   * Takes in all of a batch, or throws and takes in none. A row that is skipped for having no unit loses its cell.
   * The batch is read into a copy of the backlog, which takes its place once every check has passed.
   */
  add(units: UnitColumn, rows: Rows): void {
    const { length } = rows.cells
    const state = this.#readyFor(length)
    const backlog = state.backlog.copy()
    const dictionary = length >= this.#sizes.dictionaryRows ? sharedDictionary(units.column, length) : undefined
    if (dictionary && dictionary.rows <= MOST_ENTRIES) addByEntry(backlog, units, dictionary, rows, state.keys)
    else backlog.add(units, rows, state.keys)
    if (state.shards) this.#checkLimits(state.shards, backlog)
    state.backlog = backlog
    state.sampleOfFew = undefined
  }

  /**
   * The rows kept so far, some whole units at a time, and the same rows until the next batch. A block's arrays last
   * until then too. A reader may change `isCapped`, and nothing else.
   */
  *kept(): Generator<KeptRows> {
    const state = this.#state
    if (state === undefined) return
    if (state.shards) {
      sampleBacklog(state, state.shards)
      yield* state.shards.kept()
      return
    }
    if (state.sampleOfFew === undefined) {
      const sample = new Shards(1, state.sampler, state.keys.seed)
      sample.takeAll(state.backlog.copy())
      state.sampleOfFew = sample
    }
    yield* state.sampleOfFew.kept()
  }

  /** Does whatever work on earlier batches is due before one of `length` rows. */
  #readyFor(length: number): State {
    this.#state ??= this.#start()
    const state = this.#state
    const { backlog, shards, keys, sampler } = state
    if (shards) {
      // Sampling copies all that is held, so it needs enough new rows to repay that.
      const isDue = backlog.isFull() && backlog.rows >= shards.heldCount / 4
      const rows = backlog.rows + length
      if (isDue || this.#mayPassUnits(shards, rows) || this.#mayPassRows(shards, rows)) sampleBacklog(state, shards)
    } else if (backlog.rows + length > this.#sizes.fewRows) {
      const split = new Backlog(this.#sizes.many, keys.seed, this.#settings.valueColumns)
      for (const page of backlog.pagesOf(0)) split.addKeyed(page.keys, page, 0, page.cells.length)
      state.shards = new Shards(split.layout.shards, sampler, keys.seed)
      state.backlog = split
    }
    return state
  }

  /** The seed of the hashes is drawn, so that no file can be made to collide, and so that seeded entropy repeats a release. */
  #start(): State {
    const { pool, valueColumns } = this.#settings
    const seed = pool.int32()
    const backlog = new Backlog(this.#sizes.few, seed, valueColumns)
    return { keys: new PackedKeys(seed), sampler: samplerFor(this.#settings, seed), backlog }
  }

  #checkLimits(shards: Shards, backlog: Backlog): void {
    const { mostUnits } = this.#sizes
    if (this.#mayPassRows(shards, backlog.rows)) {
      const message = 'There are too many rows to hold in memory. Lower the cap, or use laplace-dp/sql.'
      throw new LaplaceError('LIMIT_EXCEEDED', message)
    }
    if (this.#mayPassUnits(shards, backlog.rows) && shards.unitCountWith(backlog) > mostUnits) {
      const message = `There are more than ${mostUnits} units. Cap and count them in a database, with laplace-dp/sql.`
      throw new LaplaceError('LIMIT_EXCEEDED', message)
    }
  }

  #mayPassUnits({ unitCount }: Shards, rows: number): boolean {
    return unitCount + rows > this.#sizes.mostUnits
  }

  #mayPassRows({ heldCount, mostOffered }: Shards, rows: number): boolean {
    return Math.max(heldCount, mostOffered) + rows > this.#sizes.mostRows
  }
}

function sampleBacklog(state: State, shards: Shards): void {
  shards.takeAll(state.backlog)
  state.backlog = state.backlog.emptied()
}
