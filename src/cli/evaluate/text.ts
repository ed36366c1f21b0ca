import { NOT_PRIVATE } from '../../evaluate/evaluate.js'
import type { Trial } from '../../evaluate/types.js'
import { printable } from '../../write/text.js'
import { linesText } from '../output/summary.js'
import { paragraph, type Screen } from '../output/terminal.js'
import { adviceOf, type Finding, findingsOf, gridOf, keyOf } from './findings.js'

/** With no `terminal`, no line is wrapped. */
export function tuningText(trials: readonly Trial[], runs: number, terminal?: Screen): string {
  const screen = terminal ?? ({} as Screen)
  const advice = adviceOf(trials)
  const tables = findingsOf(trials).map((finding) => tableText(finding, advice.length > 0))
  return [paragraph(screen, '', NOT_PRIVATE), ...tables, linesText(screen, keyOf(runs)), linesText(screen, advice)]
    .filter(Boolean)
    .join('\n')
}

function tableText(finding: Finding, marksBest: boolean): string {
  const grid = gridOf(finding).map((row) => row.map(printable))
  const widths = grid[0].map((_, column) => Math.max(...grid.map((row) => row[column].length)))
  const lines = grid.map((row, at) => {
    const mark = marksBest && finding.outcomes[at - 1]?.isBest ? '  best' : ''
    return `  ${row.map((cell, column) => cell.padStart(widths[column])).join('  ')}${mark}\n`
  })
  return `${printable(finding.title)}\n${lines.join('')}`
}
