import { readBatch } from '../../src/columns/records.js'
import { columnsOf } from '../../src/columns/target.js'
import { histogram } from '../../src/tables/histogram.js'
import { CellNumbers } from '../../src/tables/keys/cell-numbers.js'
import { ExactSums } from '../../src/tables/measures/exact-sums.js'
import { planHistogram as planOnly } from '../../src/tables/plan/histogram-plan.js'
import { chargeAndNoise } from '../../src/tables/release/noising.js'
import { histogramResult } from '../../src/tables/stored/results.js'
import { Tally } from '../../src/tables/tally/tally.js'
import { TrueCells } from '../../src/tables/tally/true-cells.js'
import { insecureSeededEntropy } from '../../src/testing.js'

/** A histogram whose ε is so large that counts get no noise, and sums almost none. */
export function noiseless(options) {
  return histogram({ epsilon: 1e9, entropy: insecureSeededEntropy(1), ...options })
}

export function valuesOf(options, ...batches) {
  const made = noiseless(options)
  for (const batch of batches) made.add(batch)
  return [...made.release().values]
}

export function rowsOf(options, records) {
  return [...noiseless(options).add(records).release().rows()]
}

/** The cells before noise. */
export function trueCells(options, ...batches) {
  const plan = planHistogram({ epsilon: 1, entropy: insecureSeededEntropy(1), ...options })
  const tally = new Tally(plan)
  for (const batch of batches) tally.add(readBatch(batch, columnsOf(tally.needs)))
  const { cells, diagnostics } = tally.total()
  return { plan, cells: plainCells(cells), diagnostics }
}

/** A histogram's plan, with its count, its sum and the sum's grid to hand. */
export function planHistogram(options) {
  const plan = planOnly(options)
  const [count, sum] = ['count', 'sum'].map((name) => plan.tables[0].parts.find((part) => part.name === name))
  return { ...plan, count, sum, grid: sum?.newTotals(0).grid }
}

/** A histogram's true cells as arrays. Unknown keys are listed for the cells up to the last that holds a row. */
export function plainCells({ tables: [{ table, totalsOf, keysOf }] }) {
  const totals = table.parts.map(totalsOf)
  // A mean's two parts add up to its rows, and the first has what the values add.
  const [high, low] = totals.filter((total) => total.sums).map(({ sums }) => sums)
  const rowsAt = (_, cell) => Number((high.get(cell) + low.get(cell)) >> 51n)
  const counts =
    totals.find((total) => total.values)?.values ?? (low && Array.from({ length: table.domain.size }, rowsAt))
  const found = table.selection && new Int32Array(counts.findLastIndex(Boolean) + 1).map((_, cell) => cell)
  return { keys: found && keysOf(found), counts, sums: high }
}

export function emptyCells(plan, size) {
  return { counts: new Float64Array(size), sums: plan.sum && new ExactSums(size) }
}

/** Releases true cells that were worked out by hand, as a database's are. */
export function releaseCells(plan, { keys, counts, sums }) {
  const numbers = new CellNumbers(plan.domain)
  const isPublic = (axis) => plan.dimensions[axis].kind !== 'unknown'
  const truth = new TrueCells(plan, numbers, (axis, code) => (isPublic(axis) ? code : keys[axis][code]))
  const rows = []
  for (let row = 0; row < counts.length; row++) if (counts[row] > 0) rows.push(row)
  const codesIn = (axis) => Int32Array.from(rows, (row) => (isPublic(axis) ? keys[axis][row] : row))
  const cells = keys ? numbers.find(rows.length, codesIn) : Int32Array.from(rows)
  truth.addTotals(cells, (part) => ({
    totals: rows.map((row) => (part === plan.count ? BigInt(counts[row]) : sums.get(row))),
  }))
  return histogramResult(plan, chargeAndNoise(plan, truth))
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index))
}

export function total(values) {
  return [...values].reduce((sum, value) => sum + value, 0)
}
