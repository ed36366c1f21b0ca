import type { ContestResult } from './contest.js'
import { figure } from './tables.js'

const WIDTH = 820
const LABELS = 300
const TOP = 76
const ROW = 34
const SERIES = [
  { name: 'wasm', label: 'WebAssembly kernel (exact)', colour: '#1f6feb', offset: 3, height: 15 },
  { name: 'js', label: 'JavaScript back end (exact)', colour: '#d18616', offset: 19, height: 9 },
]

/** A bar chart of how many times as fast as the one-liner each back end is. It has its own ground, for any page. */
export function speedChart(results: ContestResult[]): string {
  const speedup = ({ timings }: ContestResult, name: string): number =>
    timings.find((timing) => timing.name === name)?.speedup ?? 0
  const most = Math.max(...results.map((result) => speedup(result, 'wasm')))
  const x = (ratio: number): number => Math.round(LABELS + (ratio / most) * (WIDTH - LABELS - 60))
  const bottom = TOP + ROW * results.length
  const legend = SERIES.map(
    ({ label, colour }, index) =>
      `<rect x="${LABELS + 220 * index}" y="46" width="12" height="12" fill="${colour}"/><text x="${LABELS + 220 * index + 18}" y="57">${label}</text>`,
  )
  const rows = results.flatMap((result, index) => {
    const y = TOP + ROW * index
    const bars = SERIES.map(({ name, colour, offset, height }) => {
      const ratio = speedup(result, name)
      const bar = `<rect x="${LABELS}" y="${y + offset}" width="${x(ratio) - LABELS}" height="${height}" fill="${colour}"/>`
      const style = name === 'wasm' ? 'font-weight="600"' : 'font-size="11"'
      return `${bar}<text x="${x(Math.max(ratio, 1)) + 6}" y="${y + offset + height - (name === 'wasm' ? 3 : 0)}" ${style}>${figure(ratio)}×</text>`
    })
    return [`<text x="${LABELS - 10}" y="${y + 19}" text-anchor="end">${result.name}</text>`, ...bars]
  })
  return `${[
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="system-ui, sans-serif" font-size="13" fill="#1f2328" role="img">`,
    '<title>How many times as fast as the unsafe one-liner</title>',
    `<rect width="${WIDTH}" height="${bottom + 32}" rx="8" fill="#fff"/>`,
    '<text x="20" y="30" font-size="17" font-weight="600">How many times as fast as the unsafe one-liner</text>',
    ...legend,
    ...rows,
    `<path d="M${x(1)} ${TOP}V${bottom + 6}" stroke="#1f2328" stroke-dasharray="3 3"/>`,
    `<text x="${x(1)}" y="${bottom + 20}" text-anchor="middle">one-liner</text>`,
    '</svg>',
  ].join('\n')}\n`
}
