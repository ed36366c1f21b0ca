// The chart is a table, so that it reads as well as it looks.
import type { Drawn } from '../shared/messages.js'
import { needsBounds, type Settings } from '../shared/settings.js'
import { byId, element, formatNumber, place, rowHeader, show } from './dom.js'

const LONG_KEY = 16
const LONG_FIGURE = 8

/** Shows three figures or the whole part, and more where rounding would be as large as `error`. */
export function formatValue(value: number, error = 0): string {
  const decimalsOf = (size: number, figures: number): number =>
    size > 0 && Number.isFinite(size) ? figures - 1 - Math.floor(Math.log10(size)) : 0
  const decimals = Math.max(0, decimalsOf(Math.abs(value), 3), decimalsOf(error, 1))
  return formatNumber(value, { maximumFractionDigits: Math.min(decimals, 20) })
}

export function drawChart({ bars, error = 0, step, threshold }: Drawn, { statistic, columns }: Settings): void {
  // The threshold is on a count, so it has no place on the axis of any other figure.
  const line = needsBounds(statistic) ? undefined : threshold
  // The ends allow for usual noise, so that they seldom move when it is drawn again.
  const room = statistic === 'median' ? 0 : 2 * error
  const ends = bars.flatMap(({ truth = 0, released = truth, band }) => [
    truth - room,
    truth + room,
    band?.lower ?? released,
    band?.upper ?? released,
  ])
  const finite = ends.filter(Number.isFinite)
  const least = Math.min(0, ...finite)
  const span = Math.max(0, line ?? 0, ...finite) - least || 1
  const mark = (className: string, from: number, to: number): HTMLElement =>
    place(element('span', className), (from - least) / span, (to - least) / span)

  const rows = bars.map(({ key, truth, released, band }) => {
    const fineness = band ? (band.upper - band.lower) / 2 : step
    const isNumber = released !== undefined && !Number.isNaN(released)
    const track = element('div', 'track', mark('zero', 0, 0))
    if (band) track.append(mark('band', band.lower, band.upper))
    if (isNumber) track.append(mark('released', 0, released))
    if (truth !== undefined) track.append(mark('true', 0, truth))
    if (line !== undefined) track.append(mark('threshold', line, line))
    return element(
      'tr',
      '',
      rowHeader(key),
      element('td', 'plot', track),
      element('td', 'number quiet', truth === undefined ? 'no rows' : formatValue(truth, fineness)),
      isNumber
        ? element('td', 'number strong', formatValue(released, fineness))
        : element('td', 'number withheld', released === undefined ? 'withheld' : 'too few'),
    )
  })
  show('key-name', columns.key)
  byId('bars').replaceChildren(...rows)
  const figures = [...byId('bars').querySelectorAll('.number')].map(({ textContent }) => textContent?.length ?? 0)
  const { classList } = byId('chart')
  classList.toggle('long-keys', Math.max(...bars.map(({ key }) => key.length)) > LONG_KEY)
  classList.toggle('long-figures', Math.max(...figures) > LONG_FIGURE)
  byId('chart').style.setProperty('--figure', String(Math.max(...figures)))
  byId('threshold-legend').hidden = line === undefined
  byId('band-legend').hidden = statistic === 'median'
}
