// The true figures that the chart sets beside the released ones. They are secret, and no download holds them.
import { composed } from '../../src/read/composed.js'
import type { Statistic } from '../shared/settings.js'
import type { Data } from './columns.js'

export interface Truth {
  readonly rows: number
  readonly value: number | undefined
}

interface Group {
  rows: number
  sum: number
  readonly values: number[] | undefined
}

function figureOf(statistic: Statistic, { rows, sum, values = [] }: Group): number | undefined {
  if (statistic === 'count') return rows
  if (statistic === 'sum' || statistic === 'counted') return sum
  if (rows === 0) return undefined
  if (statistic === 'mean') return sum / rows
  const sorted = Float64Array.from(values).sort()
  return (sorted[(rows - 1) >> 1] + sorted[rows >> 1]) / 2
}

export const truthOfNoRows = (statistic: Statistic): Truth => ({
  rows: 0,
  value: figureOf(statistic, { rows: 0, sum: 0, values: undefined }),
})

let last: { data: WeakRef<Data>; statistic: Statistic; truths: Map<string, Truth> } | undefined

/** The truth for each key in the data, before any cap or clipping. */
export function truthsOf(data: Data, statistic: Statistic): ReadonlyMap<string, Truth> {
  if (last?.data.deref() === data && last.statistic === statistic) return last.truths
  const groups = new Map<string, Group>()
  for (const { key: keys, value: values } of data.batches) {
    for (const [row, field] of keys.entries()) {
      const value = values?.[row] ?? 0
      if (field === null || Number.isNaN(value)) continue
      const key = composed(field)
      const group = groups.get(key) ?? { rows: 0, sum: 0, values: statistic === 'median' ? [] : undefined }
      if (group.rows++ === 0) groups.set(key, group)
      group.sum += value
      group.values?.push(value)
    }
  }
  const truths = new Map<string, Truth>()
  for (const [key, group] of groups) truths.set(key, { rows: group.rows, value: figureOf(statistic, group) })
  last = { data: new WeakRef(data), statistic, truths }
  return truths
}
