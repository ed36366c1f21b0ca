// Results as Markdown tables, padded so that they read well in a terminal too.
import type { ContestResult, Timing } from './contest.js'

export function figure(value: number): string {
  return value >= 1000 ? Math.round(value).toLocaleString('en') : String(Number(value.toPrecision(value >= 10 ? 3 : 2)))
}

function duration({ nanosecondsPerValue: time, spread }: Timing): string {
  return `${time >= 1e6 ? `${figure(time / 1e6)} ms` : `${figure(time)} ns`} ±${Math.round(100 * spread)}%`
}

export function markdownTable(header: string[], rows: string[][]): string {
  const widths = header.map((_, column) => Math.max(3, ...[header, ...rows].map((row) => row[column].length)))
  const line = (row: string[]): string => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')
}

export function speedTable(results: ContestResult[]): string {
  const safety = ({ name, isSafe }: Timing): string =>
    isSafe === undefined ? name : `${name} (${isSafe ? 'safe' : 'unsafe'})`
  const cell = (timing: Timing, index: number): string =>
    index === 0 ? duration(timing) : `${figure(timing.speedup)}× (${duration(timing)})`
  // The floor counts the kernel's bits, so without it there is no such column.
  const bits = (timings: Timing[]): string[] => timings.flatMap(({ bitsPerValue }) => bitsPerValue?.toFixed(1) ?? [])
  return markdownTable(
    ['Work', ...results[0].timings.map(safety), ...bits(results[0].timings).map(() => 'Bits a value')],
    results.map(({ name, timings }) => [name, ...timings.map(cell), ...bits(timings)]),
  )
}

export function costTable(results: ContestResult[]): string {
  const rows = results.flatMap(({ name, timings }) =>
    timings.map((timing, index) =>
      index === 0
        ? [name, timing.name, duration(timing), '']
        : ['', timing.name, duration(timing), `${(1 / timing.speedup).toFixed(2)}×`],
    ),
  )
  return markdownTable(['Contest', 'Case', 'Time a value', 'Over the first case'], rows)
}
