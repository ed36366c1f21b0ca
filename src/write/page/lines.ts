// Which measures of a table are drawn as lines, and those charts.
import { listInWords } from '../../base/describe.js'
import type { PublicDimension } from '../../tables/keys/domain.js'
import type { PlannedMeasure, Table } from '../../tables/plan/table.js'
import { type NoisyTable, rowCountOf } from '../../tables/release/noisy-table.js'
import { confidence, figure } from '../text.js'
import { lineChart, MOST_LINES, type Point } from './chart.js'
import { edgeLabel, headingOf, labelsAt, placeReader } from './labels.js'
import { html, type Markup } from './markup.js'

/** A longer axis is sampled at even steps. */
export const MOST_POINTS = 1500
const LEAST_POINTS = 3
/** Sorting more rows than this into lines would take longer than releasing them. */
const MOST_ROWS = 2 ** 20

/** The dimension along which a measure is drawn as a line, or −1 if it gets bars. It follows from the plan alone. */
export function lineAxisOf({ domain: { dimensions } }: Table, { terms }: PlannedMeasure): number {
  return dimensions.findIndex((dimension) => {
    if (dimension.kind === 'unknown' || orderedSizeOf(dimension) < LEAST_POINTS) return false
    if ('along' in terms) return dimension.columns[0] === terms.along
    return dimension.kind === 'time' && dimension.time !== 'hour' && dimension.time !== 'weekday'
  })
}

/** `other` has no place in an order. */
export function orderedSizeOf({ size, other }: PublicDimension): number {
  return other === undefined ? size : size - 1
}

/** A released value with its interval. One that is NaN has none. */
export function pointOf(noisy: NoisyTable, measure: number, row: number, beta: number): Omit<Point, 'at'> {
  const { values, intervalAt } = noisy.measures[measure]
  return { value: values[row], interval: Number.isNaN(values[row]) ? undefined : intervalAt?.(row, { beta }) }
}

/** The chart of one measure, if it is drawn as lines and has a value to draw. */
export function linesOf(table: Table, noisy: NoisyTable, at: number, beta: number): Markup | undefined {
  const measure = table.measures[at]
  const axis = lineAxisOf(table, measure)
  if (axis < 0 || rowCountOf(noisy) > MOST_ROWS) return undefined
  const { dimensions } = table.domain
  const along = dimensions[axis] as PublicDimension
  const size = orderedSizeOf(along)
  const stride = Math.ceil(size / MOST_POINTS)
  const readers = dimensions.map((_, own) => placeReader(table, noisy, own))
  const others = dimensions.map((_, own) => own).filter((own) => own !== axis)
  const { values } = noisy.measures[at]

  const groups = new Map<string, { rows: number[]; total: number }>()
  for (let row = 0; row < values.length; row++) {
    const place = readers[axis](row) as number
    if (place >= size || place % stride !== 0 || Number.isNaN(values[row])) continue
    const id = JSON.stringify(others.map((own) => readers[own](row)))
    const group = groups.get(id) ?? { rows: [], total: 0 }
    groups.set(id, group)
    group.rows.push(row)
    group.total += values[row]
  }
  if (groups.size === 0) return undefined
  const all = [...groups.values()]
  if (all.length > MOST_LINES) all.sort((a, b) => b.total - a.total)
  const series = all.slice(0, MOST_LINES).map(({ rows }) => ({
    name: others.flatMap((own) => labelsAt(dimensions[own], readers[own](rows[0]))).join(' · '),
    points: rows
      .map((row) => ({ at: (readers[axis](row) as number) / stride, ...pointOf(noisy, at, row, beta) }))
      .sort((a, b) => a.at - b.at),
  }))

  const places = Math.ceil(size / stride)
  // A running count over bins is of the values below each upper edge.
  const labelAt = (place: number): string =>
    along.kind === 'edges' ? upToLabel(along.edges[place * stride + 1]) : labelsAt(along, place * stride)[0]
  const monthStarts = Array.from({ length: places }, (_, place) => place).filter((place) =>
    /^\d{4}-\d\d-01$/.test(labelAt(place)),
  )
  const heading = `${headingOf(table, measure)} by ${along.name}`
  const notes = [
    others.length > 0 && `One line for each ${listInWords(others.flatMap((own) => dimensions[own].columns))}.`,
    all.length > MOST_LINES && `Only the ${MOST_LINES} highest of ${figure(all.length)} are drawn.`,
    stride > 1 && `One point in every ${figure(stride)} is drawn.`,
    noisy.measures[at].intervalAt && `The shading is each figure's ${confidence(beta)} interval.`,
  ]
  const chart = lineChart({
    description: `Line chart of ${heading}, from ${labelAt(0)} to ${labelAt(places - 1)}. The figures are in the table below.`,
    series,
    places,
    labelAt,
    landmarks: stride === 1 && monthStarts.length > 2 ? monthStarts : undefined,
    hasZero: measure.terms.kind !== 'mean' && measure.terms.kind !== 'quantile',
  })
  return html`<figure><figcaption>${heading}</figcaption>${chart}<p class="note">${notes.filter(Boolean).join(' ')}</p></figure>\n`
}

function upToLabel(edge: number): string {
  return Number.isFinite(edge) ? `< ${edgeLabel(edge)}` : 'all'
}
