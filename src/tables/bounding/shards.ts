// Numbers the units of each shard, and offers the rows of a backlog to them.
import { KeyTable } from '../../columns/numbering/key-table.js'
import { type Backlog, joinPages, type Page } from './backlog.js'
import { gatherIntegers, Scratch } from './moves.js'
import { type Held, type KeptRows, NOTHING_HELD, type Sampler } from './samplers.js'

/** Some of the units, and what they keep of the rows that they have been offered. */
interface Shard {
  readonly units: KeyTable
  held: Held
  offered: number
}

export class Shards {
  unitCount = 0
  /** How many rows they hold, with each pair of a unit and a cell counted as two. */
  heldCount = 0
  /** The most rows that one shard has been offered. */
  mostOffered = 0
  readonly #shards: readonly Shard[]
  readonly #sampler: Sampler
  readonly #seed: number
  readonly #scratch = new Scratch()

  constructor(count: number, sampler: Sampler, seed: number) {
    this.#shards = Array.from({ length: count }, () => ({ units: newTable(seed), held: NOTHING_HELD, offered: 0 }))
    this.#sampler = sampler
    this.#seed = seed
  }

  /**
   * Moves every row out of `backlog`. If that fails, each shard has taken all of its rows or none. It may have numbered
   * their units, but those get the same numbers when the rows are offered again.
   */
  takeAll(backlog: Backlog): void {
    for (const [index, shard] of this.#shards.entries()) {
      const pages = backlog.pagesOf(index)
      if (pages.length === 0) continue
      const rows = joinPages(pages, this.#scratch)
      const ids = this.#idsOfRows(pages, rows, this.#find(shard.units, rows.keys, keyCountOf(pages), true))
      shard.held = this.#sampler.offer(shard.held, ids, rows, shard.units.size)
      shard.offered += ids.length
      backlog.clear(index)
    }
    this.unitCount = this.heldCount = 0
    for (const { units, held, offered } of this.#shards) {
      this.unitCount += units.size
      this.heldCount += held.rows.cells.length + held.wholeCells.cells.length + held.pairs.length
      this.mostOffered = Math.max(this.mostOffered, offered)
    }
  }

  *kept(): Generator<KeptRows> {
    for (const { held, offered } of this.#shards) if (offered > 0) yield this.#sampler.kept(held)
  }

  /** How many units there would be with those of `backlog`. It changes nothing. */
  unitCountWith(backlog: Backlog): number {
    let count = 0
    for (const [index, { units }] of this.#shards.entries()) {
      const pages = backlog.pagesOf(index)
      const { keys } = joinPages(pages, this.#scratch)
      const known = this.#find(units, keys, keyCountOf(pages), false).slice()
      const own = this.#find(newTable(this.#seed), keys, known.length, true)
      count += units.size
      for (let key = 0, distinct = 0; key < own.length; key++) {
        if (own[key] < distinct) continue
        distinct++
        if (known[key] < 0) count++
      }
    }
    return count
  }

  #find(units: KeyTable, keys: Int32Array, count: number, mayAdd: boolean): Int32Array {
    const ids = this.#scratch.integers('idOfKey', count)
    units.findPacked(keys, ids, 0, count, mayAdd)
    return ids
  }

  #idsOfRows(pages: readonly Page[], rows: Page, idOfKey: Int32Array): Int32Array {
    if (!pages.some(({ dictionary }) => dictionary)) return idOfKey
    const ids = this.#scratch.integers('idOfRow', rows.cells.length)
    let [key, row] = [0, 0]
    for (const page of pages) {
      const own = idOfKey.subarray(key, key + keyCountOf([page]))
      if (page.dictionary) gatherIntegers(own, page.dictionary.keyOfRow, ids.subarray(row))
      else ids.set(own, row)
      key += own.length
      row += page.cells.length
    }
    return ids
  }
}

/** It needs no limit of its own, since the cap checks the number of units before it accepts a batch. */
function newTable(seed: number): KeyTable {
  return new KeyTable(Number.POSITIVE_INFINITY, '', seed)
}

function keyCountOf(pages: readonly Page[]): number {
  return pages.reduce((sum, { dictionary, cells }) => sum + (dictionary?.size ?? cells.length), 0)
}
