// One draw of the noise, with the true figures that the page shows beside it.
import { type ReportResult, tabulate } from 'laplace-dp'
import { csvChunks } from '../../src/write/csv.js'
import type { Bar, Drawn, Published } from '../shared/messages.js'
import { BETA, measureName, optionsOf, type Settings } from '../shared/settings.js'
import type { Data } from './columns.js'
import { compareKeys } from './key-order.js'
import { type Truth, truthOfNoRows, truthsOf } from './truth.js'

const MOST_BARS = 30

/** A release takes no names from the file: if it has no header, they are one person's row. */
function withoutNames(settings: Settings): Settings {
  const { unit, value } = settings.columns
  return { ...settings, columns: { key: 'key', unit: unit && 'unit', value: value && 'value' } }
}

/** Of too many keys, those with the most rows are charted. They keep their order. */
function largest(truths: readonly [string, Truth][]): [string, Truth][] {
  const sizes = Float64Array.from(truths, ([, { rows }]) => rows).sort()
  const least = sizes.at(-MOST_BARS) ?? 0
  let ties = MOST_BARS - sizes.filter((rows) => rows > least).length
  return truths.filter(([, { rows }]) => rows > least || (rows === least && ties-- > 0))
}

function draw(data: Data, named: Settings): { drawn: Drawn; result: ReportResult; rows: [string, number][] } {
  const settings = withoutNames(named)
  const { statistic, publicKeys } = settings
  const report = tabulate(optionsOf(settings))
  for (const batch of data.batches) report.add(batch)
  const result = report.release()
  const table = result.tables.result
  const name = measureName(settings)
  const measure = table.measures[name]
  const rows = Array.from(table.rows(), (row): [string, number] => [String(row.key), Number(row[name])])
  const cells = new Map(rows.map(([key], cell) => [key, cell]))

  const found = truthsOf(data, statistic)
  const listed = publicKeys.map((key): [string, Truth] => [key, found.get(key) ?? truthOfNoRows(statistic)])
  const truths = listed.length > 0 ? listed : [...found]
  const bars = largest(truths).map(([key, { value }]): Bar => {
    const cell = cells.get(key)
    if (cell === undefined) return { key, truth: value, released: undefined, band: undefined }
    const band = measure.kind === 'quantile' ? undefined : measure.interval(cell, { beta: BETA })
    return { key, truth: value, released: rows[cell][1], band }
  })
  // Public keys stay as they were listed.
  if (listed.length === 0) {
    bars.sort((a, b) => compareKeys(a.key, b.key))
    rows.sort(([a], [b]) => compareKeys(a, b))
  }
  let error: number | undefined
  if (measure.kind === 'quantile') error = measure.rankError({ beta: BETA })
  else if (statistic !== 'mean') error = measure.errorBound({ beta: BETA })

  const { warnings, isPlain } = data
  const counts = { keys: truths.length, keysReleased: rows.length, diagnostics: report.diagnostics() }
  const drawn = { bars, ...counts, threshold: table.threshold, error, backend: result.backend, warnings, isPlain }
  return { drawn, result, rows }
}

export function preview(data: Data, settings: Settings): Drawn {
  return draw(data, settings).drawn
}

export function publish(data: Data, settings: Settings): Published {
  const { drawn, result, rows } = draw(data, settings)
  const header = ['key', measureName(withoutNames(settings))]
  return {
    ...drawn,
    csv: new Blob([...csvChunks(header, rows)], { type: 'text/csv' }),
    json: new Blob([JSON.stringify(result)], { type: 'application/json' }),
  }
}
