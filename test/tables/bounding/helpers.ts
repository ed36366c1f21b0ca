import * as arrow from 'apache-arrow'
import { EntropyPool } from '../../../src/base/entropy.js'
import { readBatch } from '../../../src/columns/records.js'
import { unitsIn } from '../../../src/columns/units.js'
import { Cap, SIZES } from '../../../src/tables/bounding/cap.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { times } from '../cases.js'

/** Sizes at which a few hundred rows take every path. A page has room for a key of up to 40 bytes. */
export const SMALL = {
  ...SIZES,
  fewRows: 40,
  few: { shards: 1, pageRows: 6, pages: 2 },
  many: { shards: 4, pageRows: 6, pages: 12 },
  dictionaryRows: 41,
}

export function newCap(settings, sizes = SIZES, entropy = insecureSeededEntropy(1)) {
  return new Cap({ maxCells: undefined, valueColumns: 0, pool: new EntropyPool(entropy), ...settings }, sizes)
}

export function add(cap, user, cells, values = [], skipsMissing = false) {
  const rows = { cells: Int32Array.from(cells), values: values.map((column) => Float64Array.from(column)) }
  cap.add(unitsIn(readBatch({ user }, ['user']), 'user', skipsMissing), rows)
}

function unitsOf({ cells, values, units }) {
  const listed = times(units.ends.length, (unit) => {
    const start = units.ends[unit - 1] ?? 0
    const rows = times(units.ends[unit] - start, (at) => [cells, ...values].map((column) => column[start + at]))
    return { rows, isCapped: units.isCapped[unit] }
  })
  units.isCapped.fill(1)
  return listed
}

/** Each unit's rows, as [cell, ...values], and its whole cells if those are kept. It spoils `isCapped`, as a reader may. */
export function keptBy(cap) {
  return [...cap.kept()].flatMap((block) => {
    const whole = block.wholeCells && unitsOf(block.wholeCells)
    return unitsOf(block).map((unit, at) => (whole ? { ...unit, wholeCells: whole[at] } : unit))
  })
}

export function groupBy(items, keyOf) {
  const groups = new Map()
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item])
  return groups
}

const texts = (ids) => ids.map((id) => (id === null ? null : String(id)))

/** The forms of a column of units. These take any id, and null. */
export const FORMS = {
  values: (ids) => ids,
  strings: texts,
  utf8: (ids) => arrow.vectorFromArray(texts(ids), new arrow.Utf8()),
  dictionary(ids) {
    const vector = arrow.vectorFromArray(texts(ids), new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32()))
    return ids.length > 3 ? vector.slice(0, 3).concat(vector.slice(3)) : vector
  },
}

/** These take 32-bit integers only. */
export const INTEGER_FORMS = {
  int32: (ids) => Int32Array.from(ids),
  int64: (ids) => BigInt64Array.from(ids, BigInt),
  doubles: (ids) => Float64Array.from(ids),
  bigints: (ids) => ids.map(BigInt),
}
