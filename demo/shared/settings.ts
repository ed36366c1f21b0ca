// What the controls say, and the options of `tabulate` that they stand for. The worker, the code and the command all
// take their options from here, so they cannot drift apart.
import type { ReportOptions, TableMeasure } from 'laplace-dp'

export const DELTA = 1e-6
/** The chance that a band misses. */
export const BETA = 0.05

/** `counted` is for a table whose rows hold counts already. */
export type Statistic = 'count' | 'sum' | 'mean' | 'median' | 'counted'

/** The columns in use, by name. */
export interface Columns {
  readonly key: string
  /** It says whose a row is. With none, each row is one person. */
  readonly unit?: string | undefined
  /** Absent for a count of rows. */
  readonly value?: string | undefined
}

export interface Settings {
  readonly epsilon: number
  readonly statistic: Statistic
  readonly columns: Columns
  /** The most rows of one unit, or the most that one person adds to a table that is already counted. */
  readonly cap: number
  readonly lower: number
  readonly upper: number
  /** With none, the keys are found in the data, and δ pays for them. */
  readonly publicKeys: readonly string[]
}

export const needsBounds = (statistic: Statistic): boolean => statistic !== 'count' && statistic !== 'counted'
export const deltaOf = ({ publicKeys }: Settings): number => (publicKeys.length > 0 ? 0 : DELTA)

/** The name of the released column. */
export const measureName = ({ statistic }: Settings): string => (statistic === 'counted' ? 'count' : statistic)

export function dimensionsOf({ columns, publicKeys }: Settings): ReportOptions['dimensions'] {
  const column = columns.key
  return { key: publicKeys.length > 0 ? { column, keys: publicKeys } : { column, keys: 'unknown' } }
}

type Protection =
  | { counted: { column: string; sensitivity: number } }
  | { rowIsUnit: true }
  | { unit: string; maxContributions: number }

function protectionOf({ statistic, columns: { unit, value = '' }, cap }: Settings): Protection {
  if (statistic === 'counted') return { counted: { column: value, sensitivity: cap } }
  return unit === undefined ? { rowIsUnit: true } : { unit, maxContributions: cap }
}

function measureOf({ statistic, columns: { value = '' }, lower, upper }: Settings): TableMeasure {
  if (statistic === 'count' || statistic === 'counted') return { kind: 'count' }
  const clipped = { column: value, lower, upper }
  if (statistic === 'median') return { kind: 'quantile', at: 0.5, ...clipped }
  return statistic === 'sum' ? { kind: 'sum', ...clipped } : { kind: 'mean', ...clipped }
}

export function optionsOf(settings: Settings): ReportOptions {
  const { epsilon, columns } = settings
  const delta = deltaOf(settings)
  return {
    epsilon,
    ...(delta > 0 && { delta }),
    ...protectionOf(settings),
    ...((columns.unit ?? columns.value) !== undefined && { missing: 'skip' }),
    dimensions: dimensionsOf(settings),
    tables: { result: { by: ['key'], measures: { [measureName(settings)]: measureOf(settings) } } },
  }
}
