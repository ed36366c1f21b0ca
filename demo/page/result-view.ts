// Shows one draw: its terms, what it left out, and the chart.
import type { Drawn } from '../shared/messages.js'
import { deltaOf, measureName, needsBounds, type Settings } from '../shared/settings.js'
import { drawChart, formatValue } from './chart.js'
import { byId, counted, element, formatNumber, show } from './dom.js'

function notesOn(drawn: Drawn, { statistic }: Settings): string[] {
  const { bars, keys, keysReleased, threshold, step, warnings } = drawn
  const { rowsOverCap, rowsOutsideDomain, rowsMissing, valuesClipped } = drawn.diagnostics
  const effect = statistic === 'count' ? ', so released counts run low' : ''
  return [
    rowsOverCap > 0 &&
      `The cap left out ${counted(rowsOverCap, 'row')}${effect}. The error shown covers the noise, and not that loss.`,
    needsBounds(statistic) &&
      valuesClipped > 0 &&
      `Moved to the lowest or the highest value: ${counted(valuesClipped, 'number')}. The error shown does not cover that.`,
    statistic === 'counted' &&
      'Rows with one key are added up. A row of totals, or a column of running totals, counts a person more than once: take it out, or raise the cap.',
    statistic === 'mean' &&
      'A mean of few rows is mostly noise. Where a group cannot be told from an empty one, it reads “too few”, and a download leaves it empty.',
    step !== undefined &&
      `A median has no band. It is off in two ways: by the rows that may lie between it and the middle one, and by up to ${formatValue(step / 2)}, ` +
        `since values are rounded to steps of ${formatValue(step)}. A closer lowest and highest value give smaller steps.`,
    threshold !== undefined &&
      `A key could give someone away, so one is released only if its noisy count is ${formatNumber(threshold)} or more. ` +
        `That withholds ${formatNumber(keys - keysReleased)} of ${counted(keys, 'key')}. Listing the groups shows them all.`,
    rowsOutsideDomain > 0 &&
      `Left out for an empty or unlisted key: ${counted(rowsOutsideDomain, 'row')}. Letter case matters.`,
    rowsMissing > 0 && `Left out for a missing person or number: ${counted(rowsMissing, 'row')}.`,
    keys > bars.length &&
      `The chart has the ${bars.length} keys with the most rows, of ${formatNumber(keys)}. A download has all that are released.`,
    ...warnings,
  ].filter((note) => note !== false)
}

function errorInWords({ error, step }: Drawn): string {
  if (error === undefined) return 'See each band'
  if (step === undefined) return `± ${formatValue(error)}`
  return `± ${counted(Math.ceil(error), 'row')}, in steps of ${formatValue(step)}`
}

/** What the list of releases says of one. */
export function summaryOf(drawn: Drawn, settings: Settings, fileName: string): string {
  const { keysReleased, error } = drawn
  const { columns, epsilon } = settings
  const figure = `${measureName(settings)}${columns.value === undefined ? '' : ` of “${columns.value}”`}`
  const size = keysReleased > 0 ? counted(keysReleased, 'group') : 'no groups, as no key had enough'
  const accuracy = error === undefined || keysReleased === 0 ? '' : ` Its 95% error is ${errorInWords(drawn)}.`
  return `The ${figure} by “${columns.key}” in ${fileName} spent ε = ${epsilon}, and has ${size}.${accuracy}`
}

function whyEmpty({ keysReleased, threshold = 0 }: Drawn): string {
  if (keysReleased > 0) return ''
  return (
    `No key reached a noisy count of ${formatNumber(threshold)}, so a download would have no rows. ` +
    'List the groups to publish, group by a column with fewer keys, or raise ε.'
  )
}

export function showResult(drawn: Drawn, settings: Settings, isReleased: boolean): void {
  const delta = deltaOf(settings)
  const deltaInWords = delta > 0 ? [', ', element('span', 'unbroken', `δ = ${delta.toExponential()}`)] : []
  byId('guarantee').replaceChildren(`ε = ${settings.epsilon}`, ...deltaInWords)
  show('error', errorInWords(drawn))
  show('backend', drawn.backend === 'wasm' ? 'WebAssembly' : 'JavaScript')
  show('stage', isReleased ? 'Released' : 'Preview')
  byId('preview-hint').hidden = isReleased
  byId('release-hint').hidden = !isReleased
  show('empty', whyEmpty(drawn))
  show('rows', counted(drawn.diagnostics.rows, 'row'))
  byId('notes').replaceChildren(...notesOn(drawn, settings).map((note) => element('li', '', note)))
  drawChart(drawn, settings)
}
