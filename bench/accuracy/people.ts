// The people whose tables are released: made up, or read from an excerpt of the American Community Survey.
import { readFileSync } from 'node:fs'
import Papa from 'papaparse'

export interface People {
  readonly name: string
  /** Of those who have one. */
  readonly incomes: readonly number[]
  readonly ages: readonly number[]
  /** Five columns of keys, each numbered from 0. */
  readonly keys: Readonly<Record<string, Int32Array>>
}

const KEY_COLUMNS = ['SEX', 'HISP', 'MSP', 'RAC1P', 'EDU']

/** A seeded uniform number from 0 to 1. It makes data, and no noise. */
export function uniforms(seed: number): () => number {
  let state = seed
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0
    return (((Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) + 0.5) / 2 ** 32) % 1
  }
}

export function normal(next: () => number): number {
  return Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next())
}

export function madeUpPeople(): People {
  const [next, length] = [uniforms(1), 25_000]
  const keys = [2, 5, 7, 9, 13].map((size, at) => [
    KEY_COLUMNS[at],
    Int32Array.from({ length }, () => Math.floor(size * next() ** 2)),
  ])
  return {
    name: 'made-up people',
    incomes: Array.from({ length }, () => (next() < 0.12 ? 0 : Math.round(Math.exp(10.4 + 1.1 * normal(next))))),
    ages: Array.from({ length }, () => Math.floor(92 * next() ** 1.2)),
    keys: Object.fromEntries(keys),
  }
}

export function readPeople(path: string): People {
  const { data: rows } = Papa.parse<Record<string, string>>(readFileSync(path, 'utf8'), {
    header: true,
    skipEmptyLines: true,
  })
  const absent = ['PINCP', 'AGEP', ...KEY_COLUMNS].filter((column) => !(column in (rows[0] ?? {})))
  if (absent.length > 0) throw new Error(`${path} lacks these columns of the survey: ${absent.join(', ')}.`)
  const numbered = (column: string): Int32Array => {
    const keys = [...new Set(rows.map((row) => row[column]))]
    return Int32Array.from(rows, (row) => keys.indexOf(row[column]))
  }
  return {
    name: path,
    incomes: rows.map((row) => Number(row.PINCP)).filter(Number.isFinite),
    ages: rows.map((row) => Number(row.AGEP)),
    keys: Object.fromEntries(KEY_COLUMNS.map((column) => [column, numbered(column)])),
  }
}
