// The chart is a table, so that it reads as well as it looks.
import type { Drawn } from '../shared/messages.js'
import { needsBounds, type Settings } from '../shared/settings.js'
import { byId, element, formatNumber, place, rowHeader, show } from './dom.js'

/** Fractions are shown to three figures, and whole parts in full. */
export function formatValue(value: number): string {
  return formatNumber(value, Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 })
}

export function drawChart({ bars, error = 0, threshold }: Drawn, { statistic, columns }: Settings): void {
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
  const least = Math.min(0, ...ends)
  const span = Math.max(0, line ?? 0, ...ends) - least || 1
  const mark = (className: string, from: number, to: number): HTMLElement =>
    place(element('span', className), (from - least) / span, (to - least) / span)

  const rows = bars.map(({ key, truth, released, band }) => {
    const track = element('div', 'track', mark('zero', 0, 0))
    if (band) track.append(mark('band', band.lower, band.upper))
    if (released !== undefined) track.append(mark('released', 0, released))
    if (truth !== undefined) track.append(mark('true', 0, truth))
    if (line !== undefined) track.append(mark('threshold', line, line))
    return element(
      'tr',
      '',
      rowHeader(key),
      element('td', 'plot', track),
      element('td', 'number quiet', truth === undefined ? 'no rows' : formatValue(truth)),
      released === undefined
        ? element('td', 'number withheld', 'withheld')
        : element('td', 'number strong', formatValue(released)),
    )
  })
  show('key-name', columns.key)
  byId('bars').replaceChildren(...rows)
  byId('bars').parentElement?.classList.toggle(
    'long-keys',
    bars.some(({ key }) => key.length > 16),
  )
  byId('threshold-legend').hidden = line === undefined
  byId('band-legend').hidden = statistic === 'median'
}
