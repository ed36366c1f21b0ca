// The default engine: streams the file through the library's `histogram`, in this process.
import { histogram } from '../../histogram/histogram.js'
import type { HistogramOptions } from '../../histogram/options.js'
import { RowError } from '../../histogram/records/row-error.js'
import { type Column, type Field, readRecords, type Source } from '../input/records.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'
import type { Outcome } from './engine.js'

export async function streamingEngine(source: Source, given: HistogramOptions, session: Session): Promise<Outcome> {
  const { options, inputs } = inputsOf(given)
  const fields = [...inputs.values()]
  const names = [...inputs.keys()]
  const numbered = names.filter((name) => Object.hasOwn(Object(options.by[name]), 'count'))
  const counter = histogram(options)

  const tally = await readRecords(source, fields, session, (records) => {
    const columns = Object.fromEntries(names.map((name, place) => [name, records.columns[place]]))
    for (const name of numbered.filter((name) => hasPaddedNumber(columns[name]))) {
      session.warnings.add(
        `--count left out values of "${name}" with a leading zero: 01 is not 1. Use --edges or --keys.`,
      )
    }
    try {
      // With no column in use, any one tells the number of rows.
      counter.add(names.length > 0 ? columns : { position: records.positions })
    } catch (error) {
      if (!(error instanceof RowError)) throw error
      const { column } = inputs.get(error.column) as Field
      throw records.faultAt(column, error.row, error.isMissing ? undefined : error.problem.replace(/\.$/, ''))
    }
  })

  const result = counter.release()
  const secret = counter.diagnostics()
  const diagnostics: Diagnostic[] = [
    ['rows read', tally.read],
    ['left out by --where', tally.filteredOut],
    ['matched no key', secret.rowsOutsideDomain],
    ['skipped for a missing unit or value', secret.rowsMissing],
    ['dropped by the cap', secret.rowsOverCap],
    ['kept', secret.rowsKept],
  ]
  if ('lower' in result.measure) diagnostics.push(['values clipped', secret.valuesClipped])
  if (options.unit !== undefined) diagnostics.push(['units', secret.units], ['units capped', secret.unitsCapped])
  if (secret.rowsMissing > 0 && secret.rowsKept === 0) session.warnings.add('--skip-missing left out every row.')
  return { result, diagnostics, mostMatchedNoKey: 2 * secret.rowsOutsideDomain > secret.rows }
}

/** The field behind each column that the library reads. What is missing is left for the library to judge. */
export function inputsOf(options: HistogramOptions): { options: HistogramOptions; inputs: Map<string, Field> } {
  const inputs = new Map<string, Field>()
  const read = (column: string, type: Field['type'], name = column): void =>
    void inputs.set(name, { column, type, required: false })
  for (const [name, dimension] of Object.entries(options.by)) {
    const { columns = [name], edges }: { columns?: string[]; edges?: number[] } = Object(dimension)
    for (const column of columns) read(column, edges ? 'number' : 'text')
  }
  if (options.unit !== undefined) read(options.unit, 'text')

  const kind = (['sum', 'mean', 'counted'] as const).find((name) => options[name])
  const measure = kind && options[kind]
  if (!measure) return { options, inputs }
  // A column that is also a key must stay text there, so its numbers go under another name.
  const name = inputs.get(measure.column)?.type === 'text' ? `${measure.column} (as a number)` : measure.column
  read(measure.column, 'number', name)
  return { options: { ...options, [kind]: { ...measure, column: name } }, inputs }
}

function hasPaddedNumber(column: Column): boolean {
  return (column as (string | null)[]).some((key) => key !== null && key[0] === '0' && /^0\d+$/.test(key))
}
