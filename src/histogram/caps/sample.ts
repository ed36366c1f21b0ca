// What the units of one shard keep, under either kind of cap.
import type { EntropyPool } from '../../base/entropy.js'
import { withRoom } from '../../base/growth.js'
import type { Rows } from '../records/rows.js'
import { CellChooser, NO_UNIT_CELLS, type UnitCells } from './cell-chooser.js'
import { Choices } from './choices.js'
import { type GroupedRows, NO_RESERVOIRS, offer, type Reservoirs } from './reservoirs.js'

export interface Limits {
  /** The most rows that a unit keeps in all, or in each cell if there is `maxCells`. It may be infinite. */
  readonly maxRows: number
  readonly maxCells: number | undefined
}

export interface Sample {
  readonly unitCount: number
  readonly reservoirs: Reservoirs
  /** Empty without `maxCells`. */
  readonly unitCells: UnitCells
}

/** New rows for a sample, grouped by unit. */
export interface Arrivals {
  readonly sample: Sample
  readonly unitCount: number
  readonly rows: GroupedRows
}

export const NO_SAMPLE: Sample = { unitCount: 0, reservoirs: NO_RESERVOIRS, unitCells: NO_UNIT_CELLS }

/** No count reaches this, so it stands for any larger limit. */
const NO_LIMIT = 2 ** 31 - 1

/** What each sample becomes with its new rows. Nothing is changed, and the random bits are wiped even if it throws. */
export function resample(all: readonly Arrivals[], limits: Limits, pool: EntropyPool, seed: number): Sample[] {
  const maxRows = Math.min(limits.maxRows, NO_LIMIT) | 0
  const choices = new Choices(
    pool,
    all.reduce((count, { rows }) => count + rows.groups.length, 0),
  )
  const chooser =
    limits.maxCells === undefined ? undefined : new CellChooser(Math.min(limits.maxCells, NO_LIMIT) | 0, choices, seed)
  try {
    return all.map(({ sample, unitCount, rows }) => {
      if (rows.groups.length === 0) return sample
      if (chooser === undefined) {
        const reservoirs = offer(sample.reservoirs, undefined, unitCount, rows, maxRows, choices)
        return { unitCount, reservoirs, unitCells: NO_UNIT_CELLS }
      }
      const { unitCells, origins, rows: chosen } = chooser.choose(sample.unitCells, unitCount, rows)
      const reservoirs = offer(sample.reservoirs, origins, origins.length, chosen, maxRows, choices)
      return { unitCount, reservoirs, unitCells }
    })
  } finally {
    choices.wipe()
    chooser?.wipe()
  }
}

/** How many rows and cells a sample holds, which is about what it costs to make it anew. */
export function sizeOfSample({ reservoirs, unitCells }: Sample): number {
  return reservoirs.cells.length + unitCells.cells.length
}

/** Copies of the samples' rows, a sample at a time. A block's arrays last until the next is asked for. */
export function* blocksOf(samples: readonly Sample[], maxCells: number | undefined): Generator<Required<Rows>> {
  let cellRoom = new Int32Array(0)
  const valueRoom: Float64Array[] = []
  for (const sample of samples) {
    if (sample.unitCount === 0) continue
    const ends = new Int32Array(sample.unitCount)
    const isCapped = new Uint8Array(sample.unitCount)
    describeUnits(sample, maxCells, ends, isCapped)
    const length = ends[ends.length - 1]
    cellRoom = withRoom(cellRoom, length)
    cellRoom.set(sample.reservoirs.cells.subarray(0, length))
    const values = sample.reservoirs.values.map((kept, column) => {
      valueRoom[column] = withRoom(valueRoom[column] ?? new Float64Array(0), length)
      valueRoom[column].set(kept.subarray(0, length))
      return valueRoom[column].subarray(0, length)
    })
    yield { cells: cellRoom.subarray(0, length), values, units: { ends, isCapped } }
  }
}

function describeUnits(sample: Sample, maxCells: number | undefined, ends: Int32Array, isCapped: Uint8Array): void {
  const { seen, starts } = sample.reservoirs
  const cellStarts = sample.unitCells.starts
  for (let unit = 0, group = 0; unit < ends.length; unit++) {
    const groupsSeen = maxCells === undefined ? 1 : cellStarts[unit + 1] - cellStarts[unit]
    const end = group + Math.min(groupsSeen, maxCells ?? 1)
    let lost = groupsSeen - (end - group)
    for (; group < end; group++) lost |= seen[group] - (starts[group + 1] - starts[group])
    ends[unit] = starts[end]
    isCapped[unit] = (0 - lost) >>> 31
  }
}
