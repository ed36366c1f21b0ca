// Contribution bounding in memory: which of its rows each unit keeps.
import type { EntropyPool } from '../../base/entropy.js'
import { chunkOf } from '../../columns/column.js'
import { pickRows } from '../../columns/dictionary.js'
import type { UnitColumn } from '../../columns/units.js'
import type { Rows } from '../rows.js'
import { Choices } from './choices.js'
import { Log } from './log.js'
import { sortRows } from './moves.js'
import { type Limits, NO_SAMPLE, RowSampler, type Sample, sizeOfSample } from './sample.js'
import { type Shard, Shards, tooManyRows } from './shards.js'
import { MOST_SLOTS, Slots } from './slots.js'

/** Up to this many rows go to one shard, which costs little to make. */
const FEW_ROWS = 2 ** 15
const SHARDS = 128
/** How many rows may wait beside a small sample, and beside a large one. */
const LEAST_WAIT = 2 ** 17
const LONG_WAIT = 2 ** 21
const MOST_HELD = 2 ** 31 - 1

export interface CapSettings extends Limits {
  readonly valueColumns: number
  readonly keepsWholeCells?: boolean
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
}

const NOTHING_SAMPLED: Sampled = { samples: [], size: 0, rows: 0 }

/**
 * Chooses which of each unit's rows to keep, at random and by that unit's rows alone. Rows wait, and are sampled many
 * at a time. Each is offered exactly once to its unit's sample, so when that happens does not change its chances.
 */
export class Cap {
  readonly #settings: CapSettings
  /** With no cap on rows or cells there is nothing to choose, so every row waits until it is read. */
  readonly #keepsAll: boolean
  #shards: Shards
  #sampled: Sampled = NOTHING_SAMPLED

  constructor(settings: CapSettings) {
    this.#settings = settings
    this.#keepsAll = settings.maxRows > MOST_HELD && settings.maxCells === undefined
    // The order of one shard's units does not depend on its seed, which need only be hard to guess.
    this.#shards = new Shards(1, settings.valueColumns, (Date.now() ^ (performance.now() * 1e6)) | 0)
  }

  /** Takes in all of a batch, or throws and takes in none. A row that is skipped for having no unit loses its cell. */
  add(units: UnitColumn, rows: Rows): void {
    const isOutgrown = this.#shards.count === 1 && this.#shards.added + rows.cells.length > FEW_ROWS
    const shards = isOutgrown ? this.#manyShards(units) : this.#shards
    const sampled = isOutgrown ? NOTHING_SAMPLED : this.#sampled
    shards.allOrNone(() => {
      shards.add(units, rows)
      if (shards.hasSlots) return
      const waiting = shards.added - sampled.rows
      if (sampled.size + waiting > MOST_HELD) throw tooManyRows()
      this.#sampled = !this.#keepsAll && waiting >= longestWait(sampled) ? this.#sample(shards, sampled) : sampled
    })
    this.#shards = shards
  }

  /**
   * The rows kept so far, some whole units at a time, and the same rows until the next batch. A block's arrays last
   * until the next is asked for. A reader may change `isCapped`, and nothing else.
   */
  *kept(): Generator<Rows & Required<Pick<Rows, 'units'>>> {
    const shards = this.#shards
    if (shards.hasSlots || this.#keepsAll) {
      const room = new Log(this.#settings.valueColumns)
      for (const shard of shards.flushed()) {
        if (shard.given > 0) yield shard.slots?.kept(shard.units.size, room) ?? allRows(shard, room)
      }
      return
    }
    if (shards.added > this.#sampled.rows) this.#sampled = this.#sample(shards, this.#sampled)
    for (const { cells, values, units } of this.#sampled.samples) {
      if (cells.length > 0) yield { cells, values, units: { ends: units.ends, isCapped: units.isCapped.slice() } }
    }
  }

  /** Offers the waiting rows to their samples. If it throws, they still wait. */
  #sample(shards: Shards, before: Sampled): Sampled {
    // A lone shard keeps all of its rows, so that they can be dealt out to many, and samples them afresh each time.
    const earlier = shards.count > 1 ? before.samples : []
    const sampler = new RowSampler(this.#settings, shards.added, shards.seed)
    try {
      const samples = shards.flushed().map((shard, index) => sampler.resample(earlier[index] ?? NO_SAMPLE, shard))
      if (shards.count > 1) shards.clear()
      return { samples, size: samples.reduce((sum, sample) => sum + sizeOfSample(sample), 0), rows: shards.added }
    } finally {
      sampler.wipe()
    }
  }

  /** New shards with all the rows of the lone one. Their seed is drawn, so that seeded entropy repeats a release. */
  #manyShards(checks: UnitColumn): Shards {
    const [{ units, waiting }] = this.#shards.flushed()
    const texts = Array.from({ length: units.size }, (_, id) => units.textOf(id))
    const { maxRows, maxCells, valueColumns, pool } = this.#settings
    const isSmall = maxRows <= MOST_SLOTS && maxCells === undefined
    const inSlots = isSmall ? { slots: new Slots(maxRows, valueColumns), choices: new Choices(pool, 1024) } : undefined
    const shards = new Shards(SHARDS, valueColumns, pool.int32(), inSlots)
    for (const rows of waiting) shards.add({ ...checks, column: [pickRows(chunkOf(texts), rows.ids)] }, rows)
    return shards
  }
}

/** Every row of a shard that has never been sampled, unit by unit, in `room`. */
function allRows({ units, waiting, given }: Shard, room: Log): Rows & Required<Pick<Rows, 'units'>> {
  const [rows, ends] = [room.takeAgain(given), new Int32Array(units.size)]
  sortRows(waiting, ends, rows)
  return { cells: rows.cells, values: rows.values, units: { ends, isCapped: new Uint8Array(units.size) } }
}

/** Sampling copies every sample, so it waits for enough rows to repay that, but for no more than have come so far. */
function longestWait({ size, rows }: Sampled): number {
  return Math.max(size / 2, Math.min(rows, LEAST_WAIT + 2 * size, LONG_WAIT))
}
