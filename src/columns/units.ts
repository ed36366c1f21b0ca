// The privacy units of a batch as packed keys, and what becomes of a row that has none.
import type { Batch } from './batch.js'
import { ABSENT, type Chunk, type Column, valueAt } from './column.js'
import { whyNoKey } from './key-text.js'
import { packChunk } from './numbering/pack-column.js'
import { BAD_KEY, NO_KEY, type PackedKeys, sizeOf } from './numbering/packed-keys.js'

export interface UnitColumn {
  readonly column: Column
  /** Throws for a row whose unit is missing, unless such rows are skipped. */
  checkMissing(row: number): void
  /** The error for a row that holds something that cannot be a unit. */
  refusal(row: number): Error
}

export function unitsIn(batch: Batch, name: string, skipsMissing: boolean): UnitColumn {
  const column = batch.units(name)
  return {
    column,
    checkMissing(row) {
      if (!skipsMissing && !batch.skipsMissing)
        throw batch.fault(name, row, 'is missing, so the row has no unit.', true)
    },
    refusal: (row) => batch.fault(name, row, whyNoKey(valueAt(column, row))),
  }
}

/**
 * Fills `keys` with the units of each block of a chunk in turn, and hands `take` the block's rows, which are counted
 * from `first`. A row with no cell has `NO_KEY`, and a row that is skipped for having no unit loses its cell.
 */
export function packUnits(
  units: UnitColumn,
  chunk: Chunk,
  first: number,
  cells: Int32Array,
  keys: PackedKeys,
  take: (start: number, end: number) => void,
): void {
  packChunk(chunk, first, cells, keys, (start, end) => {
    if (keys.hasGaps) checkKeyless(units, keys.words, cells, start, end)
    take(start, end)
    return true
  })
}

function checkKeyless(units: UnitColumn, words: Int32Array, cells: Int32Array, start: number, end: number): void {
  for (let row = start, at = 0; row < end; row++, at += sizeOf(words[at])) {
    if (words[at] > NO_KEY || cells[row] === ABSENT) continue
    if (words[at] === BAD_KEY) throw units.refusal(row)
    units.checkMissing(row)
    cells[row] = ABSENT
  }
}
