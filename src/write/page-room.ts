// The most bytes that a page can take without its JSON, whatever the noise. Rows that the noise picks are not counted.
import { keyColumnsOf, type PublicDimension } from '../tables/keys/domain.js'
import type { Plan } from '../tables/plan/plan.js'
import { type PlannedMeasure, picksRows, type Table } from '../tables/plan/table.js'
import { DEFAULT_MAX_ROWS, type HtmlOptions, pageOf } from './html.js'
import { MOST_LINES } from './page/chart.js'
import { labelsAt, meaningOf } from './page/labels.js'
import { lineAxisOf, MOST_POINTS, orderedSizeOf } from './page/lines.js'
import { markupOf } from './page/markup.js'
import { MOST_MEASURES_ACROSS } from './page/table.js'

/** For the tags and the fixed sentences around a table or a measure. */
const FRAME = 1024
/** A key's tags, and the label of a number, a bin or a time. */
const KEY = 128
/** Three numbers of 33 characters, a bar, and their tags. */
const FIGURE = 400
/** Four pairs of coordinates: in the line, in its dots, and in both edges of its band. */
const POINT = 56
/** The axes, the notes and the legend of a chart, whose labels are cut short. */
const CHART = 8192
/** The most times that a name is written for one measure: in notes, headings and a chart's description. */
const MENTIONS = 6

const encoder = /* @__PURE__ */ new TextEncoder()
const bytesOf = (text: string): number => encoder.encode(text).length
const textBytes = (texts: readonly string[]): number => bytesOf(markupOf(texts))

export function pageRoom(plan: Plan, options: HtmlOptions): number {
  let room = bytesOf([...pageOf(plan, [], {}, options)].join(''))
  for (const table of plan.tables) {
    const { name, domain, measures } = table
    const by = keyColumnsOf(domain)
    const cells = domain.isPublic && !picksRows(table) ? domain.size : 0
    const rows = Math.min(cells, options.maxRows ?? DEFAULT_MAX_ROWS)
    let keys = 0
    for (const dimension of domain.dimensions) if (dimension.kind !== 'unknown') keys += longestKeyOf(dimension)
    room += rows * (KEY + keys) * Math.ceil(measures.length / MOST_MEASURES_ACROSS)
    for (const measure of measures) {
      const names = textBytes([name, measure.name, meaningOf(measure, plan), ...by]) + KEY * by.length
      room += FRAME + MENTIONS * names + 2 * keys + rows * FIGURE + chartRoom(table, measure, cells)
    }
  }
  return room
}

function longestKeyOf(dimension: PublicDimension): number {
  // Of keys that are not listed, only the last can be text of any length.
  const first = 'keys' in dimension ? 0 : dimension.size - 1
  let longest = 0
  for (let at = first; at < dimension.size; at++) longest = Math.max(longest, textBytes(labelsAt(dimension, at)))
  return longest + KEY * dimension.columns.length
}

function chartRoom(table: Table, measure: PlannedMeasure, cells: number): number {
  const along = table.domain.dimensions[lineAxisOf(table, measure)] as PublicDimension | undefined
  if (along === undefined) return 0
  return CHART + POINT * Math.min(cells, MOST_LINES * Math.min(orderedSizeOf(along), MOST_POINTS))
}
