// The methods note of a page. It follows from the plan alone.
import type { Plan } from '../../tables/plan/plan.js'
import { picksRows, type Table } from '../../tables/plan/table.js'
import {
  accuracyInWords,
  binsInWords,
  capsInWords,
  hidingInWords,
  keysInWords,
  type Line,
  privacyInWords,
  rowsInWords,
} from '../in-words.js'
import { confidence, figure, setting } from '../text.js'
import { headingOf } from './labels.js'
import { html, type Markup } from './markup.js'
import { titleOf } from './table.js'

export function methodsSection(plan: Plan, beta: number): Markup {
  const caps = capsInWords(plan).map(([, text]): Line => ['Caps and bounds', `${text} ${lossesInWords(plan)}`])
  const lines: Line[] = [
    ['Who is protected', protectedInWords(plan)],
    [
      'Privacy',
      `${privacyInWords(plan)[1]} A smaller ε is more private. The ε of other releases about the same people adds to it.`,
    ],
    ...caps,
    ...binsInWords(plan),
    ...rowsInWords(plan),
    ['Intervals', coverageInWords(plan, beta, caps.length > 0)],
    ['The data', 'This file holds every released figure, as JSON. "laplace-dp show" writes them out as CSV or JSON.'],
  ]
  const tables = plan.tables.map(
    (table) => html`<h3>Noise in ${titleOf(table)}</h3>${factList(noiseInWords(table, beta))}`,
  )
  return html`<section id="methods"><h2>How these figures were made</h2>${factList(lines)}${tables}</section>\n`
}

export function factList(lines: readonly Line[]): Markup {
  const texts = new Map<string, string[]>()
  for (const [label, text] of lines) texts.set(label, [...(texts.get(label) ?? []), text])
  const facts = Array.from(texts, ([label, own]) => html`<dt>${label}</dt><dd>${own.join(' ')}</dd>\n`)
  return html`<dl class="facts">${facts}</dl>`
}

function protectedInWords({ protection }: Plan): string {
  if (protection.kind === 'rowIsUnit') return 'Each row of the data. A person who has several rows is protected less.'
  if (protection.kind !== 'counted') return `Each "${protection.unit}" in the data, with all of its rows.`
  return `Each person who adds at most ${setting(protection.sensitivity)} to the counts in "${protection.column}".`
}

function lossesInWords({ protection, tables }: Plan): string {
  const isCapped = 'maxContributions' in protection || 'maxCells' in protection
  const isClipped = tables.some(({ measures }) => measures.some(({ clip }) => clip))
  const sentences = [
    isCapped && 'Rows beyond the cap are left out, so a count can be lower than the real one.',
    isClipped && 'A value beyond a bound counts as that bound.',
    'How much this cuts off is private, and is not stated here.',
  ]
  return sentences.filter(Boolean).join(' ')
}

function coverageInWords({ tables, fitCounts }: Plan, beta: number, hasCaps: boolean): string {
  const sentences = [
    `An interval covers the noise alone: at least ${confidence(beta)} of the time, it holds the figure as it was before noise was added.`,
    `It does not cover ${hasCaps ? 'what the caps and bounds cut off, which can be far more, nor ' : ''}sampling error or mistakes in the data.`,
    'Among many intervals, expect a few to miss.',
    tables.some(picksRows) &&
      'Rows that only just reached a threshold tend to be too high, and their intervals miss more often.',
    !fitCounts && 'Noise can make a small count negative, and parts need not add up to their total.',
  ]
  return sentences.filter(Boolean).join(' ')
}

function noiseInWords(table: Table, beta: number): Line[] {
  const shown = [hidingInWords(table), keysInWords(table)].filter(Boolean).join(' ')
  const measures = table.measures.map(
    (measure): Line => [
      headingOf(table, measure),
      `ε = ${figure(measure.epsilon)}. ${accuracyInWords(table, measure, beta)}`,
    ],
  )
  return shown ? [['Threshold', `${shown} A row that is absent need not be 0.`], ...measures] : measures
}
