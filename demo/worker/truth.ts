// The true figures that the chart sets beside the released ones. They are secret, and no download holds them.
import type { Settings, Statistic } from '../shared/settings.js'
import { readRows } from './rows.js'
import type { Source } from './source.js'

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

/** The last truths of each file, which hold while only ε, the cap or the bounds change. */
const remembered = new WeakMap<Source, { subject: string; truths: Map<string, Truth> }>()

/** The truth for each key in the data, before any cap or clipping. */
export async function truthsOf(source: Source, settings: Settings): Promise<ReadonlyMap<string, Truth>> {
  const { statistic, publicKeys } = settings
  const columns = { ...settings.columns, unit: undefined }
  // Listed keys change the reading only where a number may be spelled in two ways, such as 13 and 13.0.
  const listed = publicKeys.filter((key) => /^-?\d[\d.,]*$/.test(key))
  const subject = JSON.stringify([statistic, columns, listed])
  const last = remembered.get(source)
  if (last?.subject === subject) return last.truths

  const groups = new Map<string, Group>()
  await readRows(source, columns, listed, ({ keys, values }) => {
    for (const [row, key] of keys.entries()) {
      const value = values?.[row] ?? 0
      if (key === null || Number.isNaN(value)) continue
      const group = groups.get(key) ?? { rows: 0, sum: 0, values: statistic === 'median' ? [] : undefined }
      if (group.rows++ === 0) groups.set(key, group)
      group.sum += value
      group.values?.push(value)
    }
  })
  const truths = new Map<string, Truth>()
  for (const [key, group] of groups) truths.set(key, { rows: group.rows, value: figureOf(statistic, group) })
  remembered.set(source, { subject, truths })
  return truths
}
