// The chart is a table, so that it reads as well as it looks.
import { byId, element, formatNumber, place, rowHeader } from './dom.js'
import type { Bar, Release } from './release.js'

export const MOST_BARS = 30

const naturally = new Intl.Collator('en', { numeric: true })

/** The collator alone would put −1 before −2, and 0.5 before 0.25. */
function byKey({ key: a }: Bar, { key: b }: Bar): number {
  const [x, y] = [a, b].map((key) => (Number.isFinite(Number(key)) ? Number(key) : Number.MAX_VALUE))
  return x - y || naturally.compare(a, b)
}

/** Public keys stay as listed, and found ones are sorted. Of too many, the largest are shown. */
function barsToShow({ bars, result }: Release): Bar[] {
  const largest = new Set(bars.toSorted((a, b) => b.truth - a.truth).slice(0, MOST_BARS))
  const shown = bars.filter((bar) => largest.has(bar))
  return result.threshold === undefined ? shown : shown.sort(byKey)
}

export function drawChart(release: Release): void {
  const { error, result, keyName } = release
  const bars = barsToShow(release)
  // The ends allow for usual noise, so that they seldom move when it is drawn again.
  const ends = bars.flatMap(({ truth, released = truth }) => [
    truth - 2 * error,
    truth + 2 * error,
    released - error,
    released + error,
  ])
  const least = Math.min(0, ...ends)
  const most = Math.max(1, result.threshold ?? 0, ...ends)
  const mark = (className: string, from: number, to: number): HTMLElement =>
    place(element('span', className), (from - least) / (most - least), (to - least) / (most - least))

  const rows = bars.map(({ key, truth, released }) => {
    const track = element('div', 'track', mark('zero', 0, 0))
    if (released !== undefined)
      track.append(mark('band', released - error, released + error), mark('released', 0, released))
    track.append(mark('true', 0, truth))
    if (result.threshold !== undefined) track.append(mark('threshold', result.threshold, result.threshold))
    return element(
      'tr',
      '',
      Object.assign(rowHeader(key), { title: key }),
      element('td', 'plot', track),
      element('td', 'number quiet', formatNumber(truth)),
      released === undefined
        ? element('td', 'number withheld', 'withheld')
        : element('td', 'number strong', formatNumber(released)),
    )
  })
  byId('key-name').textContent = keyName
  byId('bars').replaceChildren(...rows)
  byId('threshold-legend').hidden = result.threshold === undefined
}
