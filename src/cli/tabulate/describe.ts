// A report's plan in words: what --explain prints, and what a summary says of a release.

import { keyColumnsOf } from '../../tables/keys/domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { Table } from '../../tables/plan/table.js'
import type { Line } from '../../write/in-words.js'
import {
  accuracyInWords,
  binsInWords,
  capsInWords,
  hidingInWords,
  keysInWords,
  privacyInWords,
  rowsInWords,
} from '../../write/in-words.js'
import { counted, figure } from '../../write/text.js'
import type { OutputFlags } from '../flags.js'
import { formatOf } from '../output/format.js'
import { intervalsInWords } from '../output/intervals.js'
import { consistentInWords } from './consistent.js'

export interface ReportFlags {
  readonly intervals?: number
  readonly consistent?: readonly string[]
}

/** `shown` has the number of rows of each table, once it is released. */
export function describeReport(plan: Plan, flags: ReportFlags & OutputFlags, shown?: readonly number[]): Line[] {
  const { intervals, consistent } = flags
  const caps = capsInWords(plan).map(
    ([label, text]): Line => [label, `${text} No error below counts what that cuts off.`],
  )
  const lines = [privacyInWords(plan), ...caps, ...binsInWords(plan), ...rowsInWords(plan)]
  if (consistent) lines.push(consistentInWords(consistent))
  if (intervals !== undefined && formatOf(flags) === 'csv') {
    const arePicked = plan.tables.some(({ hide, selection }) => hide || selection)
    lines.push(intervalsInWords(intervals, arePicked))
  }
  for (const [index, table] of plan.tables.entries()) {
    lines.push(['Table', tableInWords(table, shown?.[index])])
    for (const measure of table.measures) {
      lines.push(['', `${measure.name}: ε = ${figure(measure.epsilon)}. ${accuracyInWords(table, measure, intervals)}`])
    }
  }
  return lines
}

function tableInWords(table: Table, shown: number | undefined): string {
  const { name, domain, selection, measures } = table
  const by = keyColumnsOf(domain)
  const cells = domain.isPublic ? counted(domain.size, 'cell') : 'keys found in the data'
  const isCountAdded = selection && !measures.some(({ parts }) => parts.includes(selection.count))
  const sentences = [
    `${name}${by.length > 0 ? `, by ${by.join(', ')}` : ''}: ${shown === undefined ? cells : counted(shown, 'row')}.`,
    hidingInWords(table),
    keysInWords(table),
    isCountAdded && `That count is not written, and takes ε = ${figure(selection.count.epsilon)}.`,
  ]
  return sentences.filter(Boolean).join(' ')
}
