// One release of a table, with the true counts that the page shows beside it.
import { type HistogramResult, histogram } from 'laplace-dp'
import Papa from 'papaparse'
import { composed } from '../../src/table/values.js'
import type { Table } from './table.js'

export const DELTA = 1e-6
const BETA = 0.05

export interface Settings {
  readonly epsilon: number
  /** The place of the column to count by. */
  readonly column: number
  /** The place of the column that says whose a row is. With none, each row is one person. */
  readonly unit: number | undefined
  readonly maxContributions: number
  /** With none, the keys are found in the data, and δ pays for them. */
  readonly publicKeys: readonly string[]
}

export interface Bar {
  readonly key: string
  readonly truth: number
  /** Undefined where the key was withheld. */
  readonly released: number | undefined
}

export interface Release {
  /** The only part that may be published. */
  readonly result: HistogramResult
  readonly keyName: string
  readonly bars: readonly Bar[]
  readonly scale: number
  /** Each count is within this of the capped truth, with probability 95%. */
  readonly error: number
  readonly rowsUnlisted: number
  readonly rowsWithoutUnit: number
  readonly rowsOverCap: number
}

export function release({ names, columns }: Table, settings: Settings): Release {
  const { epsilon, column, unit, maxContributions, publicKeys } = settings
  // The release takes no names from the file: if it has no header, they are one person's row.
  const counts = histogram({
    epsilon,
    ...(publicKeys.length > 0 ? { by: { key: publicKeys } } : { by: { key: 'unknown' }, delta: DELTA }),
    ...(unit === undefined ? { rowIsUnit: true } : { unit: 'unit', maxContributions, missing: 'skip' }),
  })
  counts.add({ key: columns[column], ...(unit === undefined ? {} : { unit: columns[unit] }) })
  const result = counts.release()
  const { rowsOutsideDomain, rowsMissing, rowsOverCap } = counts.diagnostics()

  const truth = new Map(publicKeys.map((key) => [key, 0]))
  for (const field of columns[column]) {
    const key = field && composed(field)
    if (key !== null && (publicKeys.length === 0 || truth.has(key))) truth.set(key, (truth.get(key) ?? 0) + 1)
  }
  const released = new Map(Array.from(result.rows(), (row) => [row.key, row.value]))
  return {
    result,
    keyName: names[column],
    bars: Array.from(truth, ([key, count]) => ({ key, truth: count, released: released.get(key) })),
    scale: result.noise.scale,
    error: result.noise.errorBound({ beta: BETA }),
    rowsUnlisted: rowsOutsideDomain,
    rowsWithoutUnit: rowsMissing,
    rowsOverCap,
  }
}

/** The released rows alone. A key that a spreadsheet would run as a formula is marked as text. */
export function toCsv({ result }: Release): string {
  const rows = Array.from(result.rows(), (row) => [row.key, row.value])
  const formula = /^(?!-\d+(\.\d+)?$)'*[=+\-@\t\r]/
  // Some spreadsheets split at semicolons and tabs, which could start a new cell with a formula.
  const quotes = (field: unknown): boolean => /[;\t]/.test(String(field))
  return `${Papa.unparse([['key', 'value'], ...rows], { escapeFormulae: formula, quotes, newline: '\n' })}\n`
}
