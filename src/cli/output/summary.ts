// What is said on standard error once a release is written.
import type { Line } from '../../write/in-words.js'
import { figure } from '../../write/text.js'
import { type Bar, barChart } from './chart.js'
import { layoutOf, paragraph, type Screen, widthOf } from './terminal.js'

const LABEL_WIDTH = 10

export type Diagnostic = readonly [what: string, count: number]

export interface Summary {
  readonly lines: readonly Line[]
  /** Released values only. */
  readonly bars?: Iterable<Bar>
  /** Secret. They are printed only under --diagnostics. */
  readonly diagnostics?: readonly Diagnostic[] | undefined
}

/** `session` is typed by its shape, since a session itself is built on this folder. */
export function printSummary(session: { streams: { stderr: Screen }; warnings: Set<string> }, summary: Summary): void {
  const { stderr } = session.streams
  const { lines, bars = [], diagnostics } = summary
  const parts = [linesText(stderr, [...lines, ...warningLines(session.warnings)])]
  const layout = layoutOf(stderr)
  if (layout) parts.unshift(barChart(bars, widthOf(stderr), layout))
  if (diagnostics) {
    const width = Math.max(...diagnostics.map(([, count]) => figure(count).length))
    const rows = diagnostics.map(([what, count]) => `  ${figure(count).padStart(width)}  ${what}\n`)
    parts.push(`SECRET diagnostics: these figures have no noise. Do not publish them.\n${rows.join('')}`)
  }
  stderr.write((stderr.isTTY ? '\n' : '') + parts.filter(Boolean).join('\n'))
}

export function linesText(screen: Screen, lines: readonly Line[]): string {
  return lines.map(([label, text]) => paragraph(screen, label.padEnd(LABEL_WIDTH), text)).join('')
}

export function warningLines(warnings: Iterable<string>): Line[] {
  return Array.from(warnings, (warning) => ['Warning', warning])
}
