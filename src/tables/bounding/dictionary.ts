// A unit column that is a dictionary names each unit once, so each is read and looked up once, and not for every row.
import { newDoubles, withRoom } from '../../base/growth.js'
import { ABSENT, type Chunk, type Column } from '../../columns/column.js'
import { entriesInUse } from '../../columns/dictionary.js'
import type { PackedKeys } from '../../columns/numbering/packed-keys.js'
import type { UnitColumn } from '../../columns/units.js'
import type { Rows } from '../rows.js'
import { Backlog, joinPages } from './backlog.js'
import { NO_INTEGERS, Scratch, scatterReals } from './moves.js'

/** An entry's address is its shard, in the lowest seven bits, and its number among the entries of that shard. */
export const MOST_ENTRIES: number = 2 ** 24

/** Does what `backlog.add` does, for a column whose rows all hold entries of `dictionary`. Each shard gets one page. */
export function addByEntry(backlog: Backlog, units: UnitColumn, dictionary: Chunk, rows: Rows, keys: PackedKeys): void {
  const addresses = entriesInUse(units.column, rows.cells, (row) => {
    units.checkMissing(row)
    rows.cells[row] = ABSENT
  })
  // Each entry in use finds its shard as a row whose cell is the entry's index.
  const entries = new Backlog(backlog.layout, keys.seed, 0)
  entries.add({ ...units, column: [dictionary] }, { cells: addresses, values: [] }, keys)
  const shards = Array.from({ length: backlog.layout.shards }, (_, shard) => {
    const own = joinPages(entries.pagesOf(shard), new Scratch())
    for (let key = 0; key < own.cells.length; key++) addresses[own.cells[key]] = (key << 7) | shard
    return own
  })

  // Sort the rows by shard. Those with no cell go to one more place at the end.
  const places = addressesOfRows(units.column, addresses, rows.cells)
  const starts = startsOfShards(places, shards.length)
  const length = starts[shards.length] + 1
  const [keyOfRow, cells] = [withRoom(NO_INTEGERS, length), withRoom(NO_INTEGERS, length)]
  sortByShard(places, rows.cells, starts.slice(), keyOfRow, cells)
  const values = rows.values.map((column) => scatterReals(column, places, newDoubles(length)))
  for (const [shard, own] of shards.entries()) {
    const [start, end] = [starts[shard], starts[shard + 1]]
    backlog.addPage(shard, {
      keys: own.keys,
      dictionary: { size: own.cells.length, keyOfRow: keyOfRow.subarray(start, end) },
      cells: cells.subarray(start, end),
      values: values.map((column) => column.subarray(start, end)),
    })
  }
}

function addressesOfRows(column: Column, addresses: Int32Array, cells: Int32Array): Int32Array {
  const found = withRoom(NO_INTEGERS, cells.length)
  let row = 0
  for (const chunk of column) {
    const indices = chunk.indices as Int32Array
    for (let at = 0; at < indices.length; at++, row++) found[row] = cells[row] < 0 ? -1 : addresses[indices[at]]
  }
  return found
}

function startsOfShards(addresses: Int32Array, shards: number): Int32Array {
  const starts = new Int32Array(shards + 1)
  for (let row = 0; row < addresses.length; row++) if (addresses[row] >= 0) starts[(addresses[row] & 127) + 1]++
  for (let shard = 0; shard < shards; shard++) starts[shard + 1] += starts[shard]
  return starts
}

/** Moves each row to the `next` place of its shard, and replaces its address by that place. */
function sortByShard(
  addresses: Int32Array,
  cells: Int32Array,
  next: Int32Array,
  keyOfRow: Int32Array,
  sortedCells: Int32Array,
): void {
  for (let row = 0; row < addresses.length; row++) {
    const address = addresses[row]
    const place = address < 0 ? next[next.length - 1] : next[address & 127]++
    keyOfRow[place] = address >> 7
    sortedCells[place] = cells[row]
    addresses[row] = place
  }
}
