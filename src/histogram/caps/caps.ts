import type { EntropyPool } from '../../base/entropy.js'
import { pairUp } from '../keys/cell-finder.js'
import { KeyTable } from '../keys/key-table.js'
import type { Protection } from '../plan/terms.js'
import { type Offer, Reservoirs } from './reservoirs.js'

/** The most distinct pairs of a unit and a cell under `maxCells`. */
const MOST_PAIRS = 2 ** 27

/** The rows of a batch, in parallel arrays. A row whose unit is `ABSENT` is left out. */
export interface UnitRows {
  readonly units: Int32Array
  readonly cells: Int32Array
  readonly values: Float64Array | undefined
}

/** Chooses which of each unit's rows to keep, at random and by that unit's rows alone. */
export interface Cap {
  /** Holds the cells and values of the rows kept. */
  readonly rows: Reservoirs
  /** The tables that grow with the data. */
  readonly tables: readonly KeyTable[]
  /** Takes in a batch whose units are below `unitCount`. If it throws, only `tables` have changed. */
  add(batch: UnitRows, unitCount: number): void
  /** How many groups of `rows` a unit keeps. */
  groupCountOf(unit: number): number
  /** One of the groups of `rows` that a unit keeps. */
  groupOf(unit: number, index: number): number
  /** Whether the unit lost whole groups. */
  hasLostGroups(unit: number): boolean
}

export function capFor(protection: Protection, hasValues: boolean, pool: EntropyPool): Cap {
  if (protection.kind === 'maxCells') return cellCap(protection.maxCells, protection.maxPerCell, hasValues, pool)
  const mostRows = protection.kind === 'maxContributions' ? protection.maxContributions : Number.POSITIVE_INFINITY
  const rows = new Reservoirs(mostRows, hasValues, pool)
  return {
    rows,
    tables: [],
    add: ({ units, cells, values }, unitCount) => rows.offer(units, unitCount).keep(cells, values),
    groupCountOf: () => 1,
    groupOf: (unit) => unit,
    hasLostGroups: () => false,
  }
}

/** Each pair of a unit and a cell samples its rows, and each unit samples its pairs, offered once each. */
function cellCap(maxCells: number, maxPerCell: number, hasValues: boolean, pool: EntropyPool): Cap {
  const pairs = new KeyTable(
    MOST_PAIRS,
    `There are more than ${MOST_PAIRS} distinct pairs of a unit and a cell. Use maxContributions, or laplace-dp/sql.`,
  )
  const rows = new Reservoirs(maxPerCell, hasValues, pool)
  const chosen = new Reservoirs(maxCells, false, pool)
  return {
    rows,
    tables: [pairs],
    add({ units, cells, values }, unitCount) {
      const known = pairs.size
      const rowPairs = pairUp(pairs, units, cells.slice(), true)
      const newPairs = new Int32Array(pairs.size - known).map((_, index) => known + index)
      const owners = newPairs.map((pair) => pairs.firstOf(pair))
      const rowOffer = rows.offer(rowPairs, pairs.size)
      let pairOffer: Offer
      try {
        pairOffer = chosen.offer(owners, unitCount)
      } catch (error) {
        rowOffer.withdraw()
        throw error
      }
      rowOffer.keep(cells, values)
      pairOffer.keep(newPairs, undefined)
    },
    groupCountOf: (unit) => chosen.keptBy(unit),
    groupOf: (unit, index) => chosen.items[chosen.startOf(unit) + index],
    hasLostGroups: (unit) => chosen.isOverCap(unit),
  }
}
