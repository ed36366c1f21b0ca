// Contribution bounding in memory: which of its rows each unit keeps.
import type { EntropyPool } from '../../base/entropy.js'
import type { Batch } from '../records/columns.js'
import type { Rows } from '../records/rows.js'
import { blocksOf, type Limits, NO_SAMPLE, resample, type Sample, sizeOfSample } from './sample.js'
import { tooManyRows } from './shard.js'
import { Shards, type UnitColumn } from './shards.js'

/** Up to this many rows go to one shard, which costs little to make. */
const FEW_ROWS = 2 ** 15
const SHARDS = 128
/** How many rows may wait beside a small sample, and beside a large one. */
const LEAST_WAIT = 2 ** 17
const LONG_WAIT = 2 ** 21
const MOST_HELD = 2 ** 31 - 1

export interface CapSettings extends Limits, UnitColumn {
  readonly pool: EntropyPool
}

/** The rows that have been sampled. Those that came later wait in the shards. */
interface Sampled {
  /** One a shard. */
  readonly samples: readonly Sample[]
  /** The sum of their sizes. */
  readonly size: number
  /** How many rows they were drawn from. */
  readonly rows: number
  /** How many of those rows are still in the shards. A lone shard keeps all, so that they can be dealt out to many. */
  readonly rowsRetained: number
}

const NOTHING_SAMPLED: Sampled = { samples: [], size: 0, rows: 0, rowsRetained: 0 }

/**
 * Chooses which of each unit's rows to keep, at random and by that unit's rows alone. Rows wait, and are sampled many
 * at a time. Each is offered exactly once to its unit's sample, so when that happens does not change its chances.
 */
export class Cap {
  readonly #settings: CapSettings
  #shards: Shards
  #sampled: Sampled = NOTHING_SAMPLED

  constructor(settings: CapSettings) {
    this.#settings = settings
    // The order of one shard's units does not depend on its seed, which need only be hard to guess.
    this.#shards = new Shards(1, settings, (Date.now() ^ (performance.now() * 1e6)) | 0)
  }

  /** Takes in all of a batch, or throws and takes in none. A row that is skipped for having no unit loses its cell. */
  add(batch: Batch, rows: Rows): void {
    const isOutgrown = this.#shards.count === 1 && this.#shards.length + batch.rows > FEW_ROWS
    const shards = isOutgrown ? this.#manyShards() : this.#shards
    const sampled = isOutgrown ? NOTHING_SAMPLED : this.#sampled
    shards.allOrNone(() => {
      shards.add(batch.chunks(this.#settings.unit), rows)
      const waiting = shards.length - sampled.rowsRetained
      if (sampled.size + waiting > MOST_HELD) throw tooManyRows()
      this.#sampled = waiting >= longestWait(sampled) ? this.#sample(shards, sampled) : sampled
    })
    this.#shards = shards
  }

  /**
   * The rows kept so far, some whole units at a time, and the same rows until the next batch. A block is a copy, whose
   * arrays last until the next is asked for.
   */
  kept(): Generator<Required<Rows>> {
    if (this.#shards.length > this.#sampled.rowsRetained) this.#sampled = this.#sample(this.#shards, this.#sampled)
    return blocksOf(this.#sampled.samples, this.#settings.maxCells)
  }

  /** Offers the waiting rows to their samples. If it throws, they still wait. */
  #sample(shards: Shards, before: Sampled): Sampled {
    const arrivals = shards.flushed().map((shard, index) => ({
      sample: before.samples[index] ?? NO_SAMPLE,
      rows: shard.from(before.rowsRetained),
      unitCount: shard.units.size,
    }))
    const samples = resample(arrivals, this.#settings, this.#settings.pool, shards.seed)
    const rows = before.rows + shards.length - before.rowsRetained
    if (shards.count > 1) shards.clear()
    const size = samples.reduce((sum, sample) => sum + sizeOfSample(sample), 0)
    return { samples, size, rows, rowsRetained: shards.length }
  }

  /** New shards with all the rows of the lone one. Their seed is drawn, so that seeded entropy repeats a release. */
  #manyShards(): Shards {
    const [lone] = this.#shards.flushed()
    const rows = lone.from(0)
    const texts = Array.from({ length: lone.units.size }, (_, id) => lone.units.textOf(id))
    const shards = new Shards(SHARDS, this.#settings, this.#settings.pool.int32())
    shards.add([{ rows: rows.groups.length, entries: texts, indices: rows.groups }], rows)
    return shards
  }
}

/** Sampling copies every sample, so it waits for enough rows to repay that, but for no more than have come so far. */
function longestWait({ size, rows }: Sampled): number {
  return Math.max(size / 2, Math.min(rows, LEAST_WAIT + 2 * size, LONG_WAIT))
}
