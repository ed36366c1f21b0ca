// The stand-in data, read once and kept for every run.

import { typedArrayName } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import type { Batch } from '../columns/batch.js'
import type { Column } from '../columns/column.js'
import { batchOf } from '../columns/records.js'
import { columnsOf, type Need, type Target } from '../columns/target.js'
import { isUtc } from '../columns/time/zone.js'
import { RowFinder } from '../tables/tally/row-finder.js'
import { Tally } from '../tables/tally/tally.js'
import type { Experiment } from './settings.js'

export class KeptBatches implements Target {
  readonly needs: readonly Need[]
  readonly batches: Batch[] = []
  /** Takes each batch as it comes, so that a bad row stops the reading there, with the usual error. */
  readonly #checker: Tally

  constructor({ candidates }: Experiment) {
    this.needs = candidates.flatMap(({ plan }) => new RowFinder(plan).needs)
    this.#checker = new Tally(candidates[0].plan)
  }

  add(batch: Batch): void {
    // Only a file's batch has `rematch`, and only it owns its memory.
    const kept = batch.rematch ? remembering(batch) : copyOf(batch, columnsOf(this.needs))
    this.#checker.add(batch)
    this.batches.push(kept)
  }
}

function copyOf(batch: Batch, names: readonly string[]): Batch {
  const copies = new Map<unknown, unknown>()
  return batchOf(batch.rows, new Map(names.map((name) => [name, copied(batch.keys(name), copies) as Column])))
}

/** `structuredClone` would copy the whole buffer behind each view. Chunks that share a dictionary still do. */
function copied(data: unknown, copies: Map<unknown, unknown>): unknown {
  if (typeof data !== 'object' || data === null) return data
  let copy = copies.get(data)
  if (copy !== undefined) return copy
  // The `slice` of Node's Buffer does not copy.
  if (typedArrayName(data)) return copies.set(data, Uint8Array.prototype.slice.call(data)).get(data)
  if (Array.isArray(data)) copy = data.map((item) => copied(item, copies))
  else if (describeType(data) !== 'an object') return data
  else copy = Object.fromEntries(Object.entries(data).map(([name, field]) => [name, copied(field, copies)]))
  copies.set(data, copy)
  return copy
}

/** Keys, units and times are read from a file's text once, and not in every run. */
function remembering(batch: Batch): Batch {
  const known = new Map<string, unknown>()
  function once<Value>(key: readonly unknown[], read: () => Value): Value {
    const id = JSON.stringify(key)
    if (!known.has(id)) known.set(id, read())
    return known.get(id) as Value
  }
  return {
    rows: batch.rows,
    skipsMissing: batch.skipsMissing,
    keys: (name) => once(['keys', name], () => batch.keys(name)),
    units: (name) => once(['units', name], () => batch.units(name)),
    // Another zone's offsets cover only the days of one dimension, so its hours cannot be shared.
    hours(name, clock) {
      if (!isUtc(clock.zone)) return batch.hours(name, clock)
      return once(['hours', name, clock.epoch, clock.takesTimeOfDay], () => batch.hours(name, clock)).slice()
    },
    numbers: (name, among) => batch.numbers(name, among),
    binned: (name) => batch.binned(name),
    rematch: (name, list, ids) => batch.rematch?.(name, list, ids),
    fault: (name, row, problem, isMissing) => batch.fault(name, row, problem, isMissing),
  }
}
