// The two halves of the specification's `keptRows`, for all the units of a shard: a cap on rows, and a cap on cells.
import { allocateOrRefuse } from '../../base/arrays.js'
import type { EntropyPool } from '../../base/entropy.js'
import { hashOf } from '../../columns/numbering/packed-keys.js'
import type { Rows, Units } from '../rows.js'
import { gatherIntegers, gatherReals, NO_INTEGERS, Scratch } from './moves.js'
import { NO_SAMPLE, Reservoirs, type Sample } from './reservoirs.js'
import type { Limits } from './specification.js'

/** The kept rows of some whole units. */
export interface KeptRows extends Rows {
  readonly units: Units
}

/** All that a shard remembers of the rows that it has been offered. A cap on rows alone uses only `rows`. */
export interface Held {
  /** The rows kept of each unit or, under `maxCells`, of each entry of `chosen`. */
  readonly rows: Sample
  readonly wholeCells: Sample
  /** Each distinct pair of a unit and a cell so far, as two words. A cell must be offered to its unit only once. */
  readonly pairs: Int32Array
  /** The cells chosen for each unit, by their numbers in `pairs`. */
  readonly chosen: Sample
}

export const NOTHING_HELD: Held = { rows: NO_SAMPLE, wholeCells: NO_SAMPLE, pairs: NO_INTEGERS, chosen: NO_SAMPLE }

export interface Sampler {
  /** What is held once each row has been offered to its unit in `units`. Unless it throws, `before` is used up. */
  offer(before: Held, units: Int32Array, rows: Rows, unitCount: number): Held
  kept(held: Held): KeptRows
}

export interface SamplerSettings extends Limits {
  /** With `maxCells`, also keeps every row of the chosen cells. */
  readonly keepsWholeCells?: boolean | undefined
  readonly pool: EntropyPool
}

export function samplerFor(settings: SamplerSettings, seed: number): Sampler {
  const { maxRows, maxCells, pool } = settings
  return maxCells === undefined ? rowSampler(new Reservoirs(maxRows, pool)) : new CellSampler(settings, maxCells, seed)
}

function rowSampler(reservoirs: Reservoirs): Sampler {
  return {
    offer(before, units, rows, unitCount) {
      const sample = reservoirs.offer(before.rows, units, rows, unitCount)
      reservoirs.recycle(before.rows)
      return { ...before, rows: sample }
    },
    kept: ({ rows: { cells, values, starts, offered } }) => ({
      cells,
      values,
      units: { ends: starts.subarray(1), isCapped: areOver(offered, reservoirs.size) },
    }),
  }
}

class CellSampler implements Sampler {
  readonly #cells: Reservoirs
  readonly #rows: Reservoirs
  readonly #wholeCells: Reservoirs | undefined
  readonly #seed: number
  readonly #scratch = new Scratch()

  constructor({ maxRows, keepsWholeCells, pool }: SamplerSettings, maxCells: number, seed: number) {
    this.#cells = new Reservoirs(maxCells, pool)
    this.#rows = new Reservoirs(maxRows, pool)
    if (keepsWholeCells) this.#wholeCells = new Reservoirs(Number.POSITIVE_INFINITY, pool)
    this.#seed = seed
  }

  offer(before: Held, units: Int32Array, rows: Rows, unitCount: number): Held {
    const scratch = this.#scratch
    // Number the pairs of a unit and a cell, and offer each new one to its unit.
    const known = before.pairs.length / 2
    const allPairs = scratch.integers('pairs', 2 * (known + units.length))
    allPairs.set(before.pairs)
    const pairOfRow = scratch.integers('pairOfRow', units.length)
    const table = scratch.integers('table', 2 ** (33 - Math.clz32(known + units.length))).fill(-1)
    const pairCount = numberPairs(units, rows.cells, allPairs, known, table, this.#seed, pairOfRow)
    const pairs = allocateOrRefuse(pairCount, () => allPairs.slice(0, 2 * pairCount))
    const newUnits = scratch.integers('newUnits', pairCount - known)
    const newPairs = scratch.integers('newPairs', pairCount - known)
    listPairs(pairs, known, newUnits, newPairs)
    const chosen = this.#cells.offer(before.chosen, newUnits, { cells: newPairs, values: [] }, unitCount)

    // Each chosen pair is a group. A pair that has lost its slot never gets one again, so its rows are dropped.
    const groupOfPair = table.fill(-1, 0, pairCount)
    invert(chosen.cells, groupOfPair)
    const renumbered = gatherIntegers(
      groupOfPair,
      before.chosen.cells,
      scratch.integers('renumbered', before.chosen.cells.length),
    )
    const groups = gatherIntegers(groupOfPair, pairOfRow, pairOfRow)
    const picked = scratch.integers('picked', units.length)
    const count = dropUngrouped(groups, picked)
    const inChosen = this.#pick(rows, picked.subarray(0, count))
    const offerTo = (reservoirs: Reservoirs, sample: Sample): Sample =>
      reservoirs.offer(sample, groups.subarray(0, count), inChosen, chosen.cells.length, renumbered)
    const kept = offerTo(this.#rows, before.rows)
    const wholeCells = this.#wholeCells ? offerTo(this.#wholeCells, before.wholeCells) : NO_SAMPLE

    this.#cells.recycle(before.chosen)
    this.#rows.recycle(before.rows)
    this.#wholeCells?.recycle(before.wholeCells)
    return { rows: kept, wholeCells, pairs, chosen }
  }

  kept({ rows, wholeCells, chosen }: Held): KeptRows {
    const byUnit = ({ cells, values, starts, offered }: Sample, maxRows: number): KeptRows => {
      const isCapped = areOver(chosen.offered, this.#cells.size)
      for (let unit = 0, group = 0; unit < isCapped.length; unit++) {
        for (; group < chosen.starts[unit + 1]; group++) isCapped[unit] |= (maxRows - offered[group]) >>> 31
      }
      const ends = gatherIntegers(starts, chosen.starts.subarray(1), new Int32Array(isCapped.length))
      return { cells, values, units: { ends, isCapped } }
    }
    const kept = byUnit(rows, this.#rows.size)
    return this.#wholeCells ? { ...kept, wholeCells: byUnit(wholeCells, this.#wholeCells.size) } : kept
  }

  #pick({ cells, values }: Rows, rows: Int32Array): Rows {
    const scratch = this.#scratch
    return {
      cells: gatherIntegers(cells, rows, scratch.integers('cells', rows.length)),
      values: values.map((reals, column) => gatherReals(reals, rows, scratch.reals(column, rows.length))),
    }
  }
}

function areOver(offered: Int32Array, size: number): Uint8Array {
  const flags = new Uint8Array(offered.length)
  for (let group = 0; group < offered.length; group++) flags[group] = (size - offered[group]) >>> 31
  return flags
}

/**
 * Sets `numbers` to the number of each row's pair, adds the new ones to the `known` that are in `pairs`, and returns how many
 * there now are. The hash table starts as all −1. It is rebuilt each time, since keeping it would double a pair's memory.
 */
function numberPairs(
  units: Int32Array,
  cells: Int32Array,
  pairs: Int32Array,
  known: number,
  table: Int32Array,
  seed: number,
  numbers: Int32Array,
): number {
  const mask = (table.length - 1) | 0
  for (let pair = 0; pair < known; pair++) {
    let slot = hashOf(pairs[2 * pair], pairs[2 * pair + 1], seed) & mask
    while (table[slot] >= 0) slot = (slot + 1) & mask
    table[slot] = pair
  }
  let count = known | 0
  for (let row = 0; row < units.length; row++) {
    const unit = units[row]
    const cell = cells[row]
    let slot = hashOf(unit, cell, seed) & mask
    let pair = table[slot]
    while (pair >= 0 && (pairs[2 * pair] !== unit || pairs[2 * pair + 1] !== cell)) {
      slot = (slot + 1) & mask
      pair = table[slot]
    }
    if (pair < 0) {
      pair = count++
      table[slot] = pair
      pairs[2 * pair] = unit
      pairs[2 * pair + 1] = cell
    }
    numbers[row] = pair
  }
  return count
}

/** Lists the unit and the number of each pair from `first` on. */
function listPairs(pairs: Int32Array, first: number, units: Int32Array, numbers: Int32Array): void {
  for (let at = 0; at < units.length; at++) {
    units[at] = pairs[2 * (first + at)]
    numbers[at] = first + at
  }
}

function invert(numbers: Int32Array, places: Int32Array): void {
  for (let at = 0; at < numbers.length; at++) places[numbers[at]] = at
}

/** Moves the groups that are not −1 to the front, lists their rows, and returns how many. */
function dropUngrouped(groups: Int32Array, rows: Int32Array): number {
  let count = 0
  for (let row = 0; row < groups.length; row++) {
    const group = groups[row]
    groups[count] = group
    rows[count] = row
    count += ~group >>> 31
  }
  return count
}
