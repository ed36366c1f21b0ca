// Contribution bounding in memory: which of its rows each unit keeps.
import type { EntropyPool } from '../../base/entropy.js'
import { withRoom } from '../../base/growth.js'
import { idsOf } from '../keys/cell-finder.js'
import { pairUp } from '../keys/cell-numbers.js'
import { allOrNone, KeyTable } from '../keys/key-table.js'
import type { Batch } from '../records/columns.js'
import { RowError } from '../records/row-error.js'
import { ABSENT, type Rows } from '../records/rows.js'
import { clusterByUnit, type UnitRows } from './clustering.js'
import { type Offer, Reservoirs } from './reservoirs.js'

const MOST_UNITS = 2 ** 25
/** The most distinct pairs of a unit and a cell under `maxCells`. */
const MOST_PAIRS = 2 ** 27
const UNITS_A_BLOCK = 1024

export interface CapSettings {
  readonly unit: string
  /** The most rows that a unit keeps in all, or in each cell if there is `maxCells`. It may be infinite. */
  readonly maxRows: number
  readonly maxCells: number | undefined
  readonly valueColumns: number
  readonly skipsMissing: boolean
  readonly pool: EntropyPool
}

/**
 * Chooses which of each unit's rows to keep, at random and by that unit's rows alone. Under `maxCells`, each pair of a
 * unit and a cell samples its rows, and each unit samples its pairs.
 */
export class Cap {
  readonly #settings: CapSettings
  readonly #units = new KeyTable(
    MOST_UNITS,
    `There are more than ${MOST_UNITS} units. Cap and count them in a database, with laplace-dp/sql.`,
  )
  readonly #pairs = new KeyTable(
    MOST_PAIRS,
    `There are more than ${MOST_PAIRS} distinct pairs of a unit and a cell. Use maxContributions, or laplace-dp/sql.`,
  )
  readonly #rows: Reservoirs
  readonly #chosenPairs: Reservoirs | undefined

  constructor(settings: CapSettings) {
    const { maxRows, maxCells, valueColumns, pool } = settings
    this.#settings = settings
    this.#rows = new Reservoirs(maxRows, valueColumns, pool)
    this.#chosenPairs = maxCells === undefined ? undefined : new Reservoirs(maxCells, 0, pool)
  }

  /** Takes in all of a batch, or throws and takes in none. A row that is skipped for having no unit loses its cell. */
  add(batch: Batch, rows: Rows): void {
    allOrNone([this.#units, this.#pairs], () => {
      const numbered = this.#withUnits(batch, rows)
      if (this.#chosenPairs) this.#addByPair(this.#chosenPairs, numbered)
      else this.#rows.offer(numbered.ids, this.#units.size).keep(numbered.cells, numbered.values)
    })
  }

  /** The rows kept so far, some whole units at a time. A block's arrays last until the next is asked for. */
  *kept(): Generator<Required<Rows>> {
    const rows = this.#rows
    const chosen = this.#chosenPairs
    let cells = new Int32Array(0)
    let values = rows.values.map(() => new Float64Array(0))
    for (let first = 0; first < this.#units.size; first += UNITS_A_BLOCK) {
      const ends = new Int32Array(Math.min(UNITS_A_BLOCK, this.#units.size - first))
      const isCapped = new Uint8Array(ends.length)
      let end = 0
      for (let at = 0, unit = first; at < ends.length; at++, unit++) {
        if (chosen?.isOverCap(unit)) isCapped[at] = 1
        for (let index = 0; index < (chosen?.keptBy(unit) ?? 1); index++) {
          const group = chosen ? chosen.items[chosen.startOf(unit) + index] : unit
          const [start, length] = [rows.startOf(group), rows.keptBy(group)]
          if (rows.isOverCap(group)) isCapped[at] = 1
          if (end + length > cells.length) {
            cells = withRoom(cells, end + length)
            values = values.map((column) => withRoom(column, cells.length))
          }
          for (let row = start; row < start + length; row++, end++) {
            cells[end] = rows.items[row]
            for (let column = 0; column < values.length; column++) values[column][end] = rows.values[column][row]
          }
        }
        ends[at] = end
      }
      yield { cells: cells.subarray(0, end), values, units: { ends, isCapped } }
    }
  }

  #withUnits(batch: Batch, { cells, values }: Rows): UnitRows {
    const { unit, skipsMissing } = this.#settings
    const clustered = clusterByUnit(this.#units, batch.column(unit), { cells, values })
    if (clustered !== undefined) return clustered
    const ids = idsOf(this.#units, unit, batch, true, cells)
    for (let row = ids.indexOf(ABSENT); row >= 0 && row < ids.length; row++) {
      if (ids[row] !== ABSENT || cells[row] === ABSENT) continue
      if (!skipsMissing) throw new RowError(unit, row, 'is missing, so the row has no unit.', true)
      cells[row] = ABSENT
    }
    return { ids, cells, values }
  }

  #addByPair(chosen: Reservoirs, { ids, cells, values }: UnitRows): void {
    const pairs = this.#pairs
    const known = pairs.size
    const rowPairs = pairUp(pairs, ids, cells.slice(), true)
    const newPairs = new Int32Array(pairs.size - known).map((_, index) => known + index)
    const owners = newPairs.map((pair) => pairs.firstOf(pair))
    const rowOffer = this.#rows.offer(rowPairs, pairs.size)
    let pairOffer: Offer
    try {
      pairOffer = chosen.offer(owners, this.#units.size)
    } catch (error) {
      rowOffer.withdraw()
      throw error
    }
    rowOffer.keep(cells, values)
    pairOffer.keep(newPairs)
  }
}
