// Shows one draw: its terms, what it left out, and the chart.
import type { Drawn } from '../shared/messages.js'
import { deltaOf, needsBounds, type Settings } from '../shared/settings.js'
import { drawChart, formatValue } from './chart.js'
import { byId, counted, element, formatNumber, show } from './dom.js'
import { inPlainWords } from './plain-words.js'

function notesOn(drawn: Drawn, { statistic }: Settings): string[] {
  const { bars, keys, keysReleased, threshold, warnings } = drawn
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
      'A mean of few rows is mostly noise, and a download has no bands. Publish a count beside it.',
    statistic === 'median' &&
      'A median has no band. Its error is in rank: how many rows may lie between it and the middle one.',
    threshold !== undefined &&
      `A key could give someone away, so one is released only if its noisy count is ${formatNumber(threshold)} or more. ` +
        `That withholds ${formatNumber(keys - keysReleased)} of ${counted(keys, 'key')}. Listing the groups shows them all.`,
    rowsOutsideDomain > 0 &&
      `Left out for an empty or unlisted key: ${counted(rowsOutsideDomain, 'row')}. Letter case matters.`,
    rowsMissing > 0 && `Left out for a missing person or number: ${counted(rowsMissing, 'row')}.`,
    keys > bars.length &&
      `The chart has the ${bars.length} keys with the most rows, of ${formatNumber(keys)}. A download has all that are released.`,
    ...warnings.map(inPlainWords),
  ].filter((note) => note !== false)
}

function errorInWords({ error }: Drawn, { statistic }: Settings): string {
  if (error === undefined) return 'See each band'
  return statistic === 'median' ? `± ${counted(Math.ceil(error), 'row')}` : `± ${formatValue(error)}`
}

function whyEmpty({ keysReleased, threshold = 0 }: Drawn): string {
  if (keysReleased > 0) return ''
  return (
    `No key reached a noisy count of ${formatNumber(threshold)}, so a download would have no rows. ` +
    'List public keys, group by a column with fewer keys, or raise ε.'
  )
}

export function showResult(drawn: Drawn, settings: Settings, isReleased: boolean): void {
  const delta = deltaOf(settings)
  const deltaInWords = delta > 0 ? [', ', element('span', 'unbroken', `δ = ${delta.toExponential()}`)] : []
  byId('guarantee').replaceChildren(`ε = ${settings.epsilon}`, ...deltaInWords)
  show('error', errorInWords(drawn, settings))
  show('backend', drawn.backend === 'wasm' ? 'WebAssembly' : 'JavaScript')
  show('stage', isReleased ? 'Released' : 'Preview')
  show('empty', whyEmpty(drawn))
  show('rows', counted(drawn.diagnostics.rows, 'row'))
  byId('notes').replaceChildren(...notesOn(drawn, settings).map((note) => element('li', '', note)))
  drawChart(drawn, settings)
}
