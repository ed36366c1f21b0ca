// One draw of the noise, with the true figures that the page shows beside it.
import { type ReportResult, tabulate } from 'laplace-dp'
import type { Bar, Drawn, Published } from '../shared/messages.js'
import { BETA, measureName, optionsOf, type Settings } from '../shared/settings.js'
import { compareKeys } from './key-order.js'
import { forTheCommand, warningInWords } from './plain-words.js'
import type { Source } from './source.js'
import { type Truth, truthOfNoRows, truthsOf } from './truth.js'

const MOST_BARS = 30
/** The true figures take memory for each key, and for a median each row. */
const MOST_ROWS = 10_000_000

/** Of too many keys, those with the most rows are charted. They keep their order. */
function largest(truths: readonly [string, Truth][]): [string, Truth][] {
  const sizes = Float64Array.from(truths, ([, { rows }]) => rows).sort()
  const least = sizes.at(-MOST_BARS) ?? 0
  let ties = MOST_BARS - sizes.filter((rows) => rows > least).length
  return truths.filter(([, { rows }]) => rows > least || (rows === least && ties-- > 0))
}

async function draw(source: Source, settings: Settings): Promise<{ drawn: Drawn; result: ReportResult }> {
  const { statistic, publicKeys } = settings
  const report = tabulate(optionsOf(settings))
  const warnings = (await source.into(report)).map(warningInWords)
  const result = report.release()
  const diagnostics = report.diagnostics()
  if (diagnostics.rows > MOST_ROWS) throw forTheCommand('has over ten million rows')
  const table = result.tables.result
  const measure = table.measures[measureName(settings)]
  const rows = new Map(Array.from(table.rows(), ({ key }, row) => [String(key), row]))

  const found = await truthsOf(source, settings)
  const listed = publicKeys.map((key): [string, Truth] => [key, found.get(key) ?? truthOfNoRows(statistic)])
  const truths = listed.length > 0 ? listed : [...found]
  const bars = largest(truths).map(([key, { value: truth }]): Bar => {
    const row = rows.get(key)
    if (row === undefined) return { key, truth, released: undefined, band: undefined }
    const released = measure.values[row]
    const hasBand = measure.kind !== 'quantile' && !Number.isNaN(released)
    return { key, truth, released, band: hasBand ? measure.interval(row, { beta: BETA }) : undefined }
  })
  // Public keys stay as they were listed.
  if (listed.length === 0) bars.sort((a, b) => compareKeys(a.key, b.key))
  const accuracy =
    measure.kind === 'quantile'
      ? { error: measure.rankError({ beta: BETA }), step: measure.step }
      : { error: statistic === 'mean' ? undefined : measure.errorBound({ beta: BETA }), step: undefined }

  const counts = { keys: truths.length, keysReleased: rows.size, threshold: table.threshold, diagnostics }
  return { drawn: { bars, ...counts, ...accuracy, backend: result.backend, warnings }, result }
}

export async function preview(source: Source, settings: Settings): Promise<Drawn> {
  return (await draw(source, settings)).drawn
}

/** The release names each column by its job. If the file has no header, its own names are one person's row. */
export async function publish(source: Source, settings: Settings): Promise<Published> {
  const { drawn, result } = await draw(source, settings)
  const jobs = new Map(Object.entries(settings.columns).map(([job, name]) => [name, job]))
  const json = JSON.stringify(result, (field, value) =>
    field === 'column' || field === 'unit' ? (jobs.get(value) ?? value) : value,
  )
  return { ...drawn, json }
}
