// A release as one page, with no script and no request. It is made from the result alone, so it holds nothing secret.
import { describeType, listInWords } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, invalidOption, wholeNumber } from '../base/options.js'
import { keyColumnsOf } from '../tables/keys/domain.js'
import type { Plan } from '../tables/plan/plan.js'
import type { NoisyTable } from '../tables/release/noisy-table.js'
import { releasedBehind } from '../tables/release/report.js'
import { BETA, WEAK_EPSILON } from './in-words.js'
import { documentOf } from './page/document.js'
import { meaningOf } from './page/labels.js'
import { html, type Markup } from './page/markup.js'
import { methodsSection } from './page/methods.js'
import { jsonInPage } from './page/stored.js'
import { tableSection, titleOf } from './page/table.js'
import { confidence, setting } from './text.js'

export const DEFAULT_MAX_ROWS = 500

/** How a page is written. */
export interface HtmlOptions {
  /** The page's heading, as plain text. */
  readonly title?: string | undefined
  /** The chance that an interval misses. The default is 0.05, for 95% intervals. */
  readonly intervals?: number | undefined
  /** The most rows that a table shows, 500 by default. A longer one says that it was cut, and the JSON has every row. */
  readonly maxRows?: number | undefined
}

/**
 * One page for a released report or histogram: its tables with intervals and charts, a note on how they were made, and
 * the release's JSON. It runs no script and makes no request.
 *
 * @example
 * toHtml(report.release(), { title: 'Visits in 2026' })
 */
export function toHtml(result: { toJSON(): object }, options: HtmlOptions = {}): string {
  checkOptions('toHtml', options, ['title', 'intervals', 'maxRows'])
  const { title, intervals: beta, maxRows } = options
  if (title !== undefined && typeof title !== 'string') throw invalidOption('title', 'text', title)
  if (beta !== undefined && !(typeof beta === 'number' && beta > 0 && beta <= 0.5)) {
    throw invalidOption('intervals', 'the chance of a miss, up to 0.5: 0.05 for 95% intervals', beta)
  }
  if (maxRows !== undefined) wholeNumber('maxRows', maxRows, 1)
  const { plan, tables } = releaseBehind(result)
  return [...pageOf(plan, tables, result.toJSON(), options)].join('')
}

/** The plan and all the noisy tables of a result. */
export function releaseBehind(result: unknown): { plan: Plan; tables: NoisyTable[] } {
  const { tables = [result], toJSON } = Object(result)
  const released = Object.values(Object(tables)).flatMap((table) => releasedBehind(table) ?? [])
  if (released.length === 0 || typeof toJSON !== 'function') {
    const message = `toHtml takes the whole result of release() or of parseRelease, but got ${describeType(result)} that is neither.`
    throw new LaplaceError('INVALID_INPUT', message)
  }
  const [{ plan }] = released
  const noisy = new Map(released.map(({ table, noisy }) => [table, noisy]))
  return { plan, tables: plan.tables.map((table) => noisy.get(table) as NoisyTable) }
}

/** The page in pieces. With no `tables` and empty `json`, it is the part that follows from the plan alone. */
export function pageOf(
  plan: Plan,
  tables: readonly NoisyTable[],
  json: object,
  options: HtmlOptions,
): Iterable<string> {
  const { intervals: beta = BETA, maxRows = DEFAULT_MAX_ROWS } = options
  const title = options.title?.trim() || defaultTitleOf(plan)
  function* body(): Generator<string> {
    yield `${headerOf(plan, title, beta).markup}<main>\n`
    for (const [index, noisy] of tables.entries()) yield tableSection(plan, index, noisy, { beta, maxRows }).markup
    yield `${methodsSection(plan, beta).markup}</main>\n`
    yield* jsonInPage(json)
  }
  return documentOf(title, body())
}

function defaultTitleOf(plan: Plan): string {
  const [{ path, domain, measures }] = plan.tables
  if (path !== '') return 'Released tables'
  const by = keyColumnsOf(domain)
  return `The ${meaningOf(measures[0], plan)}${by.length > 0 ? `, by ${listInWords(by)}` : ''}`
}

function headerOf({ epsilon, delta, tables }: Plan, title: string, beta: number): Markup {
  const hasIntervals = tables.some(({ measures }) => measures.some(({ rankError }) => !rankError))
  const links = tables.map((table, at) => html`<li><a href="#table-${at + 1}">${titleOf(table)}</a></li>`)
  return html`<header><h1>${title}</h1>
${epsilon > WEAK_EPSILON && html`<p class="alert">So large an ε protects almost nothing. Treat this page as private.</p>`}
<p>Random noise was added to every figure, for differential privacy at <span>ε = ${setting(epsilon)}</span>${delta > 0 && html` and <span>δ = ${setting(delta)}</span>`}.
${hasIntervals && `The ${confidence(beta)} intervals allow for that noise, and for no other error. `}See <a href="#methods">how the figures were made</a>.</p>
${tables.length > 1 && html`<nav aria-label="Tables"><ul>${links}</ul></nav>`}</header>\n`
}
