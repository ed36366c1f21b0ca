// One released table on a page: its charts, its rows and its notes.
import { listInWords } from '../../base/describe.js'
import { keyColumnsOf } from '../../tables/keys/domain.js'
import type { CellValues } from '../../tables/measures/measure.js'
import type { Plan } from '../../tables/plan/plan.js'
import { type PlannedMeasure, picksRows, type Table } from '../../tables/plan/table.js'
import { type NoisyTable, rowCountOf } from '../../tables/release/noisy-table.js'
import { confidence, counted, figure } from '../text.js'
import { bar, endsOf, rangeOf } from './chart.js'
import { formatFor, headingOf, labelsAt, meaningOf, placeReader } from './labels.js'
import { lineAxisOf, linesOf, pointOf } from './lines.js'
import { type Content, html, type Markup } from './markup.js'

/** More measures than this would not fit across a sheet of paper, so the rest go in further tables. */
export const MOST_MEASURES_ACROSS = 4
/** On a screen, a longer table scrolls within its own box. */
const MOST_UNSCROLLED_ROWS = 30
const NO_FIGURE = '–'

export interface Layout {
  /** The chance that an interval misses. */
  readonly beta: number
  readonly maxRows: number
}

export function titleOf(table: Table): string {
  return table.name || headingOf(table, table.measures[0])
}

export function tableSection(plan: Plan, index: number, noisy: NoisyTable, layout: Layout): Markup {
  const table = plan.tables[index]
  const by = keyColumnsOf(table.domain)
  const isOneCell = by.length === 0 && rowCountOf(noisy) === 1
  const meanings = table.measures.map(
    (measure) => `${headingOf(table, measure)}: the ${meaningOf(measure, plan)}${reachOf(table, measure)}.`,
  )
  const hasGaps = noisy.measures.some(({ values }) => values.some(Number.isNaN))
  const hasQuantiles = table.measures.some(({ terms }) => terms.kind === 'quantile')
  return html`<section id="table-${index + 1}">
<h2>${titleOf(table)}${by.length > 0 && html` <small>by ${listInWords(by)}</small>`}</h2>
<p class="note">${meanings.join(' ')}${!isOneCell && ` The table has ${counted(rowCountOf(noisy), 'row')}.`}</p>
${isOneCell ? headlines(table, noisy, layout) : chartsAndRows(table, noisy, layout)}
${hasGaps && html`<p class="note">${NO_FIGURE} means that there may be too few rows to give a figure.</p>`}
${hasQuantiles && html`<p class="note">A median or quantile of few rows, or of none, is mostly noise, and may lie anywhere in its bounds.</p>`}
</section>\n`
}

function reachOf({ domain }: Table, { terms }: PlannedMeasure): string {
  if (!('along' in terms)) return ''
  const { other } = domain.dimensions.find(({ columns }) => columns[0] === terms.along) ?? {}
  return `, up to and including each row${other === undefined ? '' : `, except that "${other}" has its own count`}`
}

function headlines(table: Table, noisy: NoisyTable, { beta }: Layout): Markup {
  const figures = table.measures.map((measure, at) => {
    const point = pointOf(noisy, at, 0, beta)
    const format = formatFor([point])
    const value = Number.isNaN(point.value) ? NO_FIGURE : format.value(point.value)
    const interval =
      point.interval &&
      html`<small>${confidence(beta)} interval <span>${format.interval(point.interval)}</span></small>`
    return html`<div><dt>${headingOf(table, measure)}</dt><dd><b>${value}</b> ${interval}</dd></div>`
  })
  return html`<dl class="figures">${figures}</dl>`
}

function chartsAndRows(table: Table, noisy: NoisyTable, layout: Layout): Content {
  const count = rowCountOf(noisy)
  if (count === 0) return html`<p>No row reached the threshold.</p>`
  const charts = table.measures.map((_, at) => linesOf(table, noisy, at, layout.beta))
  // Keys that were found in the data have no order of their own. Those of time keep theirs.
  const hasLines = table.measures.some((measure) => lineAxisOf(table, measure) >= 0)
  const isRanked = !hasLines && (!table.domain.isPublic || (picksRows(table) && count > layout.maxRows))
  const leader = Math.max(
    table.measures.findIndex(({ isCount }) => isCount),
    0,
  )
  const rows = isRanked
    ? largest(noisy.measures[leader].values, layout.maxRows)
    : Array.from({ length: Math.min(count, layout.maxRows) }, (_, row) => row)
  const which = isRanked
    ? `the ${figure(rows.length)} with the largest ${headingOf(table, table.measures[leader])}`
    : `the first ${figure(rows.length)}`
  const columns = table.measures.map((_, at) => ({ at, hasBars: charts[at] === undefined }))
  const grids = Array.from({ length: Math.ceil(columns.length / MOST_MEASURES_ACROSS) }, (_, group) =>
    grid(table, noisy, rows, columns.slice(group * MOST_MEASURES_ACROSS, (group + 1) * MOST_MEASURES_ACROSS), layout),
  )
  const cut = html`<p><b>Of ${figure(count)} rows, the table shows ${which}.</b> The data inside this page has them all.</p>`
  return [charts, rows.length < count && cut, grids]
}

/** The rows with the largest values, from the largest down. */
function largest(values: CellValues, most: number): number[] {
  const ranked = Float64Array.from(values, (value) => (Number.isNaN(value) ? -Number.MAX_VALUE : value))
  const least = ranked.slice().sort()[Math.max(values.length - most, 0)]
  const [above, tied]: number[][] = [[], []]
  for (let row = 0; row < ranked.length; row++) {
    if (ranked[row] > least) above.push(row)
    else if (ranked[row] === least && tied.length < most) tied.push(row)
  }
  return [...above.sort((a, b) => ranked[b] - ranked[a]), ...tied].slice(0, most)
}

function grid(
  table: Table,
  noisy: NoisyTable,
  rows: readonly number[],
  measures: readonly { at: number; hasBars: boolean }[],
  { beta }: Layout,
): Markup {
  const isAlone = measures.length === 1
  const intervalHeading = `${confidence(beta)} interval`
  const columns = measures.map(({ at, hasBars }) => {
    const points = rows.map((row) => pointOf(noisy, at, row, beta))
    const [format, range] = [formatFor(points), rangeOf([0, ...points.flatMap(endsOf)])]
    const hasIntervals = noisy.measures[at].intervalAt !== undefined
    const name = headingOf(table, table.measures[at])
    const cells = points.map((point) => {
      const isKnown = !Number.isNaN(point.value)
      const value = isKnown ? html`<b>${format.value(point.value)}</b>` : NO_FIGURE
      const interval = point.interval && format.interval(point.interval)
      const mark = hasBars && isKnown && bar(point, range)
      if (!isAlone) return html`<td>${value}${mark} <small>${interval}</small></td>`
      return html`<td>${value}</td>${hasIntervals && html`<td class="range">${interval}</td>`}${hasBars && html`<td class="wide" aria-hidden="true">${mark}</td>`}`
    })
    const heading = isAlone
      ? html`<th scope="col">${name}</th>${hasIntervals && html`<th scope="col">${intervalHeading}</th>`}${hasBars && html`<th aria-hidden="true"></th>`}`
      : html`<th scope="col">${name}${hasIntervals && html`<br><small>${intervalHeading}</small>`}</th>`
    return { heading, cells }
  })
  const { dimensions } = table.domain
  const readers = dimensions.map((_, axis) => placeReader(table, noisy, axis))
  const alongs = measures.map(({ at }) => (table.measures[at].terms as { along?: string }).along)
  const areRunning = dimensions.map((dimension) => alongs.every((along) => along === dimension.columns[0]))
  const body = rows.map((row, place) => {
    const labels = dimensions.flatMap((dimension, axis) => labelsAt(dimension, readers[axis](row), areRunning[axis]))
    const keys = labels.map((label) => html`<th scope="row" class="key">${label}</th>`)
    return html`<tr>${keys}${columns.map(({ cells }) => cells[place])}</tr>\n`
  })
  const keyHeadings = keyColumnsOf(table.domain).map((name) => html`<th scope="col" class="key">${name}</th>`)
  const isCharted = measures.every(({ hasBars }) => !hasBars)
  const isNarrow = isCharted && isAlone && keyHeadings.length === 1
  return html`<div class="rows${rows.length > MOST_UNSCROLLED_ROWS && ' long'}${isCharted && ' charted'}${isNarrow && ' narrow'}${!isAlone && ' several'}" role="group" aria-label="${titleOf(table)}" tabindex="0"><table>
<thead><tr>${keyHeadings}${columns.map(({ heading }) => heading)}</tr></thead>
<tbody>${body}</tbody></table></div>\n`
}
