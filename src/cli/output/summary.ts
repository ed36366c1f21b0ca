// What is said on standard error once a release is written.
import type { Accuracy } from '../../noise/accuracy.js'
import { type Bar, barChart } from './chart.js'
import { bound, confidence, figure, layoutOf, paragraph, type Screen, setting, widthOf } from './terminal.js'

export const BETA = 0.05
const LABEL_WIDTH = 10
/** Above this, e^ε is too large a factor to mean anything. */
const WEAK_EPSILON = 10

export type Line = readonly [label: string, text: string]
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

/** The guarantee. `change` is what it hides, such as "Adding or removing any one row". */
export function guaranteeInWords(epsilon: number, delta: number, change: string): string {
  const settings = `ε = ${setting(epsilon)}${delta > 0 ? `, δ = ${setting(delta)}` : ''}.`
  if (epsilon > WEAK_EPSILON) return `${settings} So large an ε protects almost nothing: treat the output as private.`
  const factor = Math.exp(epsilon)
  // It is a bound, so it is rounded up.
  const places = 10 ** Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(Math.expm1(epsilon)))))
  const exception = delta > 0 ? `, but for a chance of ${setting(delta)}` : ''
  return `${settings} ${change} makes no output more than ${Math.ceil(factor * places) / places} times as likely${exception}.`
}

export interface Law extends Accuracy {
  readonly scale: number
}

const margin = (law: Law, beta: number, cells = 1): string => `±${bound(law.errorBound({ beta, cells }))}`

export function errorInWords(law: Law, cells: number, noun = 'value', beta: number = BETA): string {
  const all = cells > 1 ? `, and for all ${figure(cells)} at once within ${margin(law, beta, cells)}` : ''
  return (
    `With ${confidence(beta)} confidence, the noise in one ${noun} is within ${margin(law, beta)}${all} ` +
    `(Laplace scale ${figure(law.scale)}).`
  )
}
