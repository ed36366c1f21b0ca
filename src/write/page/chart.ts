// Charts as SVG, drawn with no browser. Places are percentages, so a chart fills any width and its text keeps its size.
import type { Interval } from '../../noise/accuracy.js'
import { html, type Markup } from './markup.js'

/** As many lines as the style has colours and dashes. */
export const MOST_LINES = 6
/** Longer labels on an axis or in a legend are cut. */
const [LONGEST_TICK, LONGEST_NAME] = [12, 60]
const MOST_TICKS = 6
/** Up to this many places, each point gets a dot. */
const MOST_DOTTED = 24

export interface Point {
  /** Its place along the axis, from 0. The line breaks where a place has no point. */
  readonly at: number
  readonly value: number
  readonly interval?: Interval | undefined
}

export interface Series {
  readonly name: string
  /** Which colour and dashes it has, if not those of its place in the list. */
  readonly look?: number
  /** In order. */
  readonly points: readonly Point[]
}

export interface LineChart {
  /** What it shows, for those who cannot see it. */
  readonly description: string
  readonly series: readonly Series[]
  /** How many evenly spaced places the axis has. */
  readonly places: number
  labelAt(place: number): string
  /** The places that are best labelled, if not all are alike. */
  readonly landmarks?: readonly number[] | undefined
  /** Whether the vertical axis reaches 0, as it should for a total. */
  readonly hasZero: boolean
}

/** The least range that holds the finite ones among some numbers. */
export function rangeOf(numbers: Iterable<number>): Interval {
  let [lower, upper] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]
  for (const number of numbers) {
    if (Number.isFinite(number)) [lower, upper] = [Math.min(lower, number), Math.max(upper, number)]
  }
  return lower <= upper ? { lower, upper } : { lower: 0, upper: 0 }
}

/** A point's value, and the ends of its interval. */
export function endsOf({ value, interval }: Omit<Point, 'at'>): number[] {
  return interval ? [value, interval.lower, interval.upper] : [value]
}

function percentOf(value: number, { lower, upper }: Interval): number {
  const share = (value / 2 - lower / 2) / (upper / 2 - lower / 2) || 0
  return Math.round(Math.min(Math.max(share, 0), 1) * 1e4) / 100
}

/** A bar from 0 and its interval, for a cell of a table that gives the same figures as text. */
export function bar({ value, interval }: Omit<Point, 'at'>, range: Interval): Markup {
  const [zero, end] = [percentOf(0, range), percentOf(value, range)]
  const [from, to] = interval ? [percentOf(interval.lower, range), percentOf(interval.upper, range)] : []
  const width = Math.abs(end - zero).toFixed(2)
  const whisker = interval && html`<line x1="${from}%" x2="${to}%" y1="50%" y2="50%"/>`
  return html`<svg class="bar" aria-hidden="true"><rect x="${Math.min(zero, end)}%" width="${width}%" height="100%"/>${whisker}</svg>`
}

export function lineChart(chart: LineChart): Markup {
  const { description, places, hasZero } = chart
  const series = chart.series.slice(0, MOST_LINES).map((one, look) => ({ look, ...one }))
  const levels = levelsOver(rangeOf([...series.flatMap(({ points }) => points.flatMap(endsOf)), hasZero ? 0 : NaN]))
  const x = (place: number): number => (places > 1 ? percentOf(place, { lower: 0, upper: places - 1 }) : 50)
  const y = (value: number): number => percentOf(-value, { lower: -levels[0], upper: -levels[levels.length - 1] })
  const pathOf = (points: readonly Point[], height: (point: Point) => number): string =>
    points.map((point) => `${x(point.at)} ${y(height(point))}`).join('L')

  const bands = series.map(({ points, look }) => {
    const shapes = unbroken(points.filter(({ interval }) => interval)).map((run) => {
      const top = pathOf(run, ({ interval }) => (interval as Interval).upper)
      return `M${top}L${pathOf([...run].reverse(), ({ interval }) => (interval as Interval).lower)}Z`
    })
    return shapes.length > 0 && html`<path class="band s${look}" d="${shapes.join('')}"/>`
  })
  const lines = series.map(({ points, look }) => {
    const runs = unbroken(points)
    const dotted = places <= MOST_DOTTED ? points : runs.filter((run) => run.length === 1).flat()
    // A line of no length with round ends is a dot, which stays round however the chart is stretched.
    const dots = dotted.map(({ at, value }) => `M${x(at)} ${y(value)}h0`).join('')
    const path = runs.map((run) => `M${pathOf(run, ({ value }) => value)}`).join('')
    return html`<path class="line s${look}" d="${path}"/><path class="dots s${look}" d="${dots}"/>`
  })
  const grid = levels.map((level) => html`<path class="${level === 0 ? 'zero' : 'grid'}" d="M0 ${y(level)}H100"/>`)
  const ticks = ticksOf(chart).map((place, index) => {
    const at = x(place)
    const anchor = at > 92 ? 'end' : at < 4 && chart.labelAt(place).length > 7 ? 'start' : 'middle'
    const label = html`<text x="${at}%" y="20" text-anchor="${anchor}">${cut(chart.labelAt(place), LONGEST_TICK)}</text>`
    const isMinor = index % 2 === 1 && chart.labelAt(place).length > 5
    return html`<g class="${isMinor ? 'minor' : 'major'}"><line x1="${at}%" x2="${at}%" y2="5"/>${label}</g>`
  })
  const legend = series.map(
    ({ name, look }) =>
      html`<li><svg aria-hidden="true"><path class="line s${look}" d="M2 5H30"/></svg>${cut(name, LONGEST_NAME)}</li>`,
  )
  return html`${series.length > 1 && html`<ul class="legend">${legend}</ul>`}
<div class="chart" role="img" aria-label="${description}">
<div class="levels">${levelLabels(levels).map((label) => html`<span>${label}</span>`)}</div>
<svg class="plot" viewBox="0 0 100 100" preserveAspectRatio="none">${grid}${bands}${lines}</svg>
<svg class="ticks">${ticks}</svg></div>`
}

function unbroken(points: readonly Point[]): Point[][] {
  const runs: Point[][] = []
  for (const [index, point] of points.entries()) {
    if (index > 0 && points[index - 1].at === point.at - 1) runs[runs.length - 1].push(point)
    else runs.push([point])
  }
  return runs
}

/** Round numbers, evenly spaced from the top down, that take in the range. */
function levelsOver({ lower, upper }: Interval): number[] {
  const rough = Math.max(upper / 5 - lower / 5, Math.abs(upper) * 1e-9) || 0.2
  const power = 10 ** Math.floor(Math.log10(rough))
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10)
  const [bottom, top] = [Math.floor(lower / step), Math.ceil(upper / step)]
  const count = Math.max(top - bottom, 1) + 1
  return Array.from({ length: count }, (_, at) => Number(((bottom + count - 1 - at) * step).toPrecision(12)))
}

function levelLabels(levels: readonly number[]): string[] {
  const notation = levels[0] - levels[1] >= 1e4 ? 'compact' : 'standard'
  const isExtreme = levels.some((level) => level !== 0 && (Math.abs(level) >= 1e15 || Math.abs(level) < 1e-6))
  const format = new Intl.NumberFormat('en', {
    notation: isExtreme ? 'scientific' : notation,
    maximumSignificantDigits: 12,
  })
  return levels.map((level) => format.format(level + 0))
}

function ticksOf({ places, landmarks, labelAt }: LineChart): number[] {
  const count = landmarks?.length ?? places
  const areShort =
    count <= 2 * MOST_TICKS &&
    Array.from({ length: count }).every((_, at) => labelAt(landmarks?.[at] ?? at).length <= 3)
  const stride = areShort ? 1 : Math.ceil(count / MOST_TICKS)
  return Array.from({ length: Math.ceil(count / stride) }, (_, at) => landmarks?.[at * stride] ?? at * stride)
}

function cut(text: string, most: number): string {
  const characters = [...text.slice(0, 2 * most + 2)]
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text
}
