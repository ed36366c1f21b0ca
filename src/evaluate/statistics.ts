// Each measure with no noise, straight from its definition. A mean, a variance or a quantile of no rows is NaN.
import { ABSENT } from '../columns/column.js'
import { type PublicDomain, strideOf } from '../tables/keys/domain.js'
import type { Plan } from '../tables/plan/plan.js'
import type { PlannedMeasure, Table } from '../tables/plan/table.js'
import type { Sample } from './sample.js'

/** A sample, with the cell that each of its rows has in one table. */
export interface TableSample extends Sample {
  readonly own: Int32Array
  /** How many cells the table has. */
  readonly size: number
}

/** A measure's value in each cell, before and after its values are clipped, scaled down or rounded to a grid. */
export interface Stages {
  readonly raw: Float64Array
  readonly clipped: Float64Array
}

/** The options of every kind of measure. Each kind reads only its own. */
interface Terms {
  readonly kind: string
  readonly column: string
  readonly lower: number
  readonly upper: number
  readonly clip?: 'cellTotal'
  readonly maxTotal?: number
  readonly at: number
  readonly step: number
  readonly along: string
}

/** Gives the stages of a table's measures over one sample. What several of them need is worked out once. */
export function stagesOver(plan: Plan, table: Table, sample: TableSample): (measure: PlannedMeasure) => Stages {
  const sorted = new Map<string, Float64Array[]>()
  return (measure) => {
    const terms = measure.terms as Terms
    if (!('column' in measure.terms)) {
      const raw = terms.kind === 'distinct' && sample.ends ? unitCounts(sample, sample.ends) : rowCounts(plan, sample)
      if (terms.kind === 'cumulative') addUpAlong(raw, table.domain as PublicDomain, terms.along)
      return { raw, clipped: raw }
    }
    const values = sample.values[plan.valueColumns.indexOf(terms.column)]
    if (terms.kind === 'quantile') {
      const cells = sorted.get(terms.column) ?? sortedByCell(sample, values)
      sorted.set(terms.column, cells)
      return { raw: quantiles(cells, terms.at, (value) => value), clipped: quantiles(cells, terms.at, onGrid(terms)) }
    }
    const statistic = terms.kind === 'mean' ? means : terms.kind === 'variance' ? variances : sums
    return { raw: statistic(sample, values), clipped: statistic(sample, bounded(sample, values, terms)) }
  }
}

export function rowCounts({ protection }: Plan, sample: TableSample): Float64Array {
  return protection.kind === 'counted' ? sums(sample, sample.values[0]) : counts(sample)
}

/** With `values`, it counts only the rows that have one. */
function counts({ own, size }: TableSample, values?: Float64Array): Float64Array {
  const totals = new Float64Array(size)
  for (let row = 0; row < own.length; row++) {
    if (own[row] !== ABSENT && !(values && Number.isNaN(values[row]))) totals[own[row]]++
  }
  return totals
}

function unitCounts({ own, size }: TableSample, ends: Int32Array): Float64Array {
  const [totals, lastUnit] = [new Float64Array(size), new Int32Array(size).fill(-1)]
  for (let unit = 0, row = 0; unit < ends.length; unit++) {
    for (; row < ends[unit]; row++) {
      if (own[row] === ABSENT || lastUnit[own[row]] === unit) continue
      lastUnit[own[row]] = unit
      totals[own[row]]++
    }
  }
  return totals
}

function addUpAlong(totals: Float64Array, domain: PublicDomain, along: string): void {
  const axis = domain.dimensions.findIndex(({ columns }) => columns[0] === along)
  const [{ size, other }, stride] = [domain.dimensions[axis], strideOf(domain, axis)]
  for (let cell = 0; cell < totals.length; cell++) {
    const bin = Math.floor(cell / stride) % size
    if (bin > 0 && (other === undefined || bin < size - 1)) totals[cell] += totals[cell - stride]
  }
}

function sums({ own, size }: TableSample, values: Float64Array): Float64Array {
  const totals = new Float64Array(size)
  for (let row = 0; row < own.length; row++) if (own[row] !== ABSENT) totals[own[row]] += values[row] || 0
  return totals
}

function means(sample: TableSample, values: Float64Array): Float64Array {
  const rows = counts(sample, values)
  return sums(sample, values).map((sum, cell) => sum / rows[cell])
}

function variances(sample: TableSample, values: Float64Array): Float64Array {
  const [centres, squares] = [means(sample, values), new Float64Array(values.length)]
  const { own } = sample
  for (let row = 0; row < own.length; row++)
    if (own[row] !== ABSENT) squares[row] = (values[row] - centres[own[row]]) ** 2
  return means(sample, squares)
}

/** The values as the measure bounds them. One that is missing stays NaN. */
function bounded(sample: TableSample, values: Float64Array, terms: Terms): Float64Array {
  const { maxTotal } = terms
  if (maxTotal !== undefined && sample.ends) return scaledDown(sample, sample.ends, values, maxTotal)
  const [lower, upper] = maxTotal === undefined ? [terms.lower, terms.upper] : [-maxTotal, maxTotal]
  const amounts = terms.clip && sample.ends ? cellTotals(sample, sample.ends, values) : values.slice()
  for (let row = 0; row < amounts.length; row++) amounts[row] = Math.min(Math.max(amounts[row], lower), upper)
  return amounts
}

function scaledDown({ own }: TableSample, ends: Int32Array, values: Float64Array, maxTotal: number): Float64Array {
  const scaled = values.slice()
  for (let unit = 0, start = 0; unit < ends.length; start = ends[unit++]) {
    let total = 0
    for (let row = start; row < ends[unit]; row++) if (own[row] !== ABSENT) total += Math.abs(values[row] || 0)
    if (total > maxTotal) for (let row = start; row < ends[unit]; row++) scaled[row] *= maxTotal / total
  }
  return scaled
}

/** The first of a unit's rows in a crossed cell carries their total, and the others NaN. */
function cellTotals({ cells }: TableSample, ends: Int32Array, values: Float64Array): Float64Array {
  const totals = new Float64Array(values.length).fill(Number.NaN)
  for (let unit = 0, row = 0; unit < ends.length; unit++) {
    for (let first = row; row < ends[unit]; row++) {
      if (cells[row] !== cells[first]) first = row
      if (!Number.isNaN(values[row])) totals[first] = (totals[first] || 0) + values[row]
    }
  }
  return totals
}

function sortedByCell(sample: TableSample, values: Float64Array): Float64Array[] {
  const { own } = sample
  const rows = counts(sample, values)
  const next = new Int32Array(rows.length)
  for (let cell = 1; cell < rows.length; cell++) next[cell] = next[cell - 1] + rows[cell - 1]
  const all = new Float64Array(values.length)
  for (let row = 0; row < own.length; row++) {
    if (own[row] !== ABSENT && !Number.isNaN(values[row])) all[next[own[row]]++] = values[row]
  }
  const none = all.subarray(0, 0)
  return Array.from(next, (end, cell) => (rows[cell] > 0 ? all.subarray(end - rows[cell], end).sort() : none))
}

/** Where the rank falls between two values, it is midway, as for the usual median. `moved` must keep their order. */
function quantiles(cells: readonly Float64Array[], at: number, moved: (value: number) => number): Float64Array {
  return Float64Array.from(cells, (sorted) => {
    if (sorted.length === 0) return Number.NaN
    const rank = at * sorted.length
    const [below, above] = [Math.max(Math.ceil(rank) - 1, 0), Math.min(Math.floor(rank), sorted.length - 1)]
    return (moved(sorted[below]) + moved(sorted[above])) / 2
  })
}

function onGrid({ lower, upper, step }: Terms): (value: number) => number {
  const last = Math.floor((upper - lower) / step + 1e-6)
  return (value) => lower + step * Math.min(Math.max(Math.round((value - lower) / step), 0), last)
}
