import { figure, printable } from '../../write/text.js'
import type { Layout } from './terminal.js'

const MOST_BARS = 12
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉']

export interface Bar {
  readonly keys: readonly unknown[]
  readonly value: number
}

/** Draws released values: all of them in order if they are few, and otherwise the largest. */
export function barChart(bars: Iterable<Bar>, width: number, { displayWidth, toWidth }: Layout): string {
  let shown: Bar[] = []
  let count = 0
  for (const bar of bars) {
    if (++count > MOST_BARS + 1 && bar.value <= shown[MOST_BARS - 1].value) continue
    shown.push(bar)
    if (count > MOST_BARS) shown = shown.sort((a, b) => b.value - a.value).slice(0, MOST_BARS)
  }
  if (count < 2) return ''

  const labels = shown.map(({ keys }) => printable(keys.join(' · ').slice(0, width)))
  const figures = shown.map(({ value }) => figure(value))
  const labelWidth = Math.min(Math.max(...labels.map((label) => displayWidth(label))), Math.floor(width * 0.4))
  const figureWidth = Math.max(...figures.map(({ length }) => length))
  const room = Math.max(1, width - labelWidth - figureWidth - 7)
  const largest = Math.max(...shown.map(({ value }) => Math.abs(value))) || 1
  const lines = shown.map(({ value }, index) => {
    const eighths = Math.round((Math.abs(value) / largest) * room * 8)
    const bar = value < 0 ? '░'.repeat(Math.round(eighths / 8)) : '█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7]
    return `  ${toWidth(labels[index], labelWidth)}  ${figures[index].padStart(figureWidth)}  ${bar}`.trimEnd()
  })
  if (count > MOST_BARS) lines.push(`  (the largest ${MOST_BARS} of ${figure(count)} released values)`)
  return `${lines.join('\n')}\n`
}
