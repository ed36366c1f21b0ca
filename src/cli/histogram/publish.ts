// From a release to its output and its summary, whichever engine made it.

import type { Protection } from '../../histogram/caps/protection.js'
import type { HistogramMeasure as Measure } from '../../histogram/options.js'
import type { Plan as Description } from '../../histogram/plan/plan.js'
import type { HistogramResult } from '../../histogram/release/result.js'
import type { Bar } from '../output/chart.js'
import { csvChunks } from '../output/csv.js'
import type { Destination } from '../output/destination.js'
import { type Format, jsonChunks } from '../output/format.js'
import { errorInWords, guaranteeInWords, type Law, type Line, meanErrorInWords } from '../output/summary.js'
import { counted, figure, setting } from '../output/terminal.js'

/** Gives false if the reader closed the pipe first. */
export function writeRelease(
  result: HistogramResult,
  by: readonly string[],
  format: Format,
  destination: Destination,
): Promise<boolean> {
  const header = [...by, 'value', ...(result.measure.kind === 'mean' ? ['count', 'sum'] : [])]
  function* rows(): Generator<unknown[]> {
    for (const row of result.rows()) yield header.map((name) => row[name])
  }
  return destination.write(format === 'json' ? jsonChunks(result) : csvChunks(header, rows(), destination.isTerminal))
}

export function* barsOf(result: HistogramResult, by: readonly string[], { domain }: Description): Generator<Bar> {
  const binNames = by.map((name) => {
    const dimension = domain.dimensions.find((one) => one.name === name)
    if (dimension?.kind !== 'edges') return undefined
    const { edges } = dimension
    return new Map<unknown, string>(edges.map((edge, bin) => [edge, `[${edge}, ${edges[bin + 1]})`]))
  })
  for (const row of result.rows()) {
    yield { keys: by.map((name, place) => binNames[place]?.get(row[name]) ?? row[name]), value: row.value }
  }
}

export function describeRelease(result: HistogramResult, destination: Destination, plan: Description): Line[] {
  const { measure, protection, threshold, hideBelow, values } = result
  const shown = hideBelow === undefined ? values.length : values.reduce((n, value) => n + Number(value >= hideBelow), 0)
  const noun = measure.kind === 'scaledSum' ? 'sum' : measure.kind
  const hidden = hideBelow === undefined ? '' : ` Those below ${setting(hideBelow)} are left out.`
  const lines: Line[] = [
    ['Released', `${counted(shown, noun)}, to ${destination.path ?? 'standard output'}.${hidden}`],
    ['Privacy', guaranteeInWords(result.epsilon, result.delta, changeInWords(protection))],
  ]
  const caps = [capInWords(protection), boundInWords(measure)].filter(Boolean)
  if (caps.length > 0) lines.push(['Caps', caps.join(' ')])
  if (threshold !== undefined) {
    lines.push([
      'Keys',
      `A key is shown only if its noisy count is at least ${figure(threshold)}, so rare keys are absent.`,
    ])
  }
  for (const dimension of plan.domain.dimensions) {
    const top = dimension.kind === 'edges' ? dimension.edges.at(-1) : undefined
    if (top === undefined || top === Number.POSITIVE_INFINITY) continue
    lines.push([
      'Bins',
      `A value of "${dimension.name}" equal to the top edge, ${setting(top)}, is left out: a bin includes only its lower edge.`,
    ])
  }
  // The threshold picks keys by their noise, so no bound holds for all of those shown.
  const cells = threshold === undefined ? values.length : 1
  const accuracy =
    result.noise === undefined
      ? meanErrorInWords(result.sum?.noise as Law, result.count?.noise as Law)
      : errorInWords(result.noise, cells, noun)
  lines.push(['Accuracy', caps.length > 0 ? `${accuracy} This does not count what the caps cut off.` : accuracy])
  return lines
}

function changeInWords(protection: Protection): string {
  if (protection.kind === 'rowIsUnit') return 'Adding or removing any one row'
  if (protection.kind !== 'counted') return `Adding or removing all the rows of any one "${protection.unit}"`
  return `Adding or removing a person, who counts ${setting(protection.sensitivity)} at most,`
}

function capInWords(protection: Protection): string | undefined {
  if (protection.kind === 'maxContributions') {
    return `Each "${protection.unit}" keeps at most ${counted(protection.maxContributions, 'row')}, picked at random.`
  }
  if (protection.kind !== 'maxCells') return undefined
  const [rows, cells] = [counted(protection.maxPerCell, 'row'), counted(protection.maxCells, 'cell')]
  return `Each "${protection.unit}" keeps at most ${cells}, with ${rows} in each, picked at random.`
}

function boundInWords(measure: Measure): string | undefined {
  if (measure.kind === 'count') return undefined
  return measure.kind === 'scaledSum'
    ? `Each person's "${measure.column}" is scaled down to ${setting(measure.maxTotal)} in all.`
    : `"${measure.column}" is clipped to between ${setting(measure.lower)} and ${setting(measure.upper)}.`
}
