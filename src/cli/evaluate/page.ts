// The trials as a page, with a chart of each measure's error against each varied setting. It holds no release.
import { NOT_PRIVATE } from '../../evaluate/evaluate.js'
import type { Trial } from '../../evaluate/types.js'
import { lineChart, type Series } from '../../write/page/chart.js'
import { documentOf } from '../../write/page/document.js'
import { html, type Markup } from '../../write/page/markup.js'
import { factList } from '../../write/page/methods.js'
import {
  adviceOf,
  type Finding,
  findingsOf,
  gridOf,
  keyOf,
  type Outcome,
  STEPS,
  settingsText,
  valueText,
} from './findings.js'

export function tuningPage(trials: readonly Trial[], runs: number): Iterable<string> {
  const advice = adviceOf(trials)
  const body = html`<main><p class="alert"><b>${NOT_PRIVATE}</b></p>
<h1>The whole error, on stand-in data</h1>
${advice.map(([label, text]) => html`<p><b>${label}:</b> ${text}</p>`)}
${findingsOf(trials).map((finding) => sectionOf(finding, advice.length > 0))}
<section><h2>What the columns mean</h2>${factList(keyOf(runs))}</section></main>\n`
  return documentOf('NOT PRIVATE: the error of a plan', [body.markup])
}

function sectionOf(finding: Finding, marksBest: boolean): Markup {
  const { title, outcomes } = finding
  const [heading, ...grid] = gridOf(finding)
  const rows = grid.map((row, at) => {
    const isBest = marksBest && outcomes[at].isBest
    return html`<tr>${row.map((cell) => html`<td>${isBest ? html`<b>${cell}</b>` : cell}</td>`)}<td>${isBest && 'best'}</td></tr>\n`
  })
  return html`<section><h2>${title}</h2>
${Object.keys(outcomes[0].settings).map((path) => chartOf(finding, path))}
<div class="rows" role="group" aria-label="${title}" tabindex="0"><table>
<thead><tr>${heading.map((name) => html`<th scope="col">${name}</th>`)}<td></td></tr></thead><tbody>${rows}</tbody></table></div></section>\n`
}

/** The other settings are held at the values that have the least error. */
function chartOf({ title, outcomes, steps }: Finding, path: string): Markup | undefined {
  const othersOf = ({ settings: { [path]: _, ...others } }: Outcome): string => settingsText(others)
  const held = othersOf(outcomes.reduce((least, one) => (one.overall.rmse < least.overall.rmse ? one : least)))
  const tried = outcomes.filter((outcome) => othersOf(outcome) === held)
  if (tried.length < 2) return undefined
  tried.sort((a, b) => Number(a.settings[path]) - Number(b.settings[path]) || 0)
  const seriesOf = (name: string, errorOf: (outcome: Outcome) => number, look: number): Series => ({
    name,
    look,
    points: tried.map((outcome, at) => ({ at, value: errorOf(outcome) })).filter(({ value }) => Number.isFinite(value)),
  })
  const chart = lineChart({
    description: `Line chart of the error of ${title} against ${path}. The figures are in the table below.`,
    series: [
      seriesOf('whole error', ({ overall }) => overall.rmse, 0),
      ...steps.map((step) => seriesOf(step, ({ costs }) => costs[step].rmse, 1 + STEPS.indexOf(step))),
    ],
    places: tried.length,
    labelAt: (place) => valueText(tried[place].settings[path]),
    hasZero: true,
  })
  return html`<figure><figcaption>Error against ${path} ${held && html`<small>with ${held}</small>`}</figcaption>${chart}</figure>\n`
}
