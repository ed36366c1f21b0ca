import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { type HistogramDimension, histogram } from 'laplace-dp'
import { bareCount, oneLiner } from './baselines.js'
import { CAPPING } from './capping.js'
import { randomIntegers } from './records.js'
import { type Finding, median, milliseconds, race, timed } from './timing.js'

const ROWS = 1e7
const UNITS = 1e6
const CAP = 3

function counting(cells: number, dimension: HistogramDimension, isPlain = false): Finding {
  const typed = randomIntegers(ROWS, cells, 1)
  const key = isPlain ? Array.from(typed) : typed
  const ours = (): unknown =>
    histogram({ epsilon: 1, by: { key: dimension }, rowIsUnit: true })
      .add({ key })
      .release()
  return timed(
    race(11, ours, () => bareCount(key, cells)),
    '`counts[key]++`',
  )
}

function memoryHeld(): number {
  // Array buffers are freed one collection late.
  globalThis.gc?.()
  globalThis.gc?.()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return (heapUsed + arrayBuffers) / 1e6
}

function memoryByRows(): Finding {
  const before = memoryHeld()
  const capped = histogram({ epsilon: 1, by: { key: { count: 1000 } }, unit: 'user', maxContributions: CAP })
  const [early, late] = [10, 40].map((batches) => {
    for (let batch = 0; batch < batches; batch++) {
      capped.add({
        key: randomIntegers(1e6, 1000, batches + batch),
        user: randomIntegers(1e6, UNITS, 99 * batches + batch),
      })
    }
    return memoryHeld() - before
  })
  if (capped.diagnostics().rows !== 5e7) throw new Error('Some rows were not added.')
  return {
    ours: `${late.toFixed(0)} MB held`,
    baseline: `after 10⁷ rows, ${early.toFixed(0)} MB`,
    outcome: `${(late / early).toFixed(2)}× the memory`,
  }
}

function manyUnits(): Finding {
  const capped = histogram({ epsilon: 1, by: { key: { count: 1000 } }, unit: 'user', maxContributions: CAP })
  const key = randomIntegers(1e5, 1000, 1)
  const time = milliseconds(() => {
    for (let start = 0; start < 2e7; start += key.length) {
      capped.add({ key, user: Array.from(key, (_, row) => `user-${(start + row).toString(36)}`) })
    }
    capped.release()
  })
  if (capped.diagnostics().units !== 2e7) throw new Error('Some units were merged.')
  const peak = (process.resourceUsage().maxRSS * 1024) / 1e9
  return {
    ours: `${(time / 1000).toFixed(1)} s`,
    baseline: 'a `Map` stops at 2²⁴',
    outcome: `peak ${peak.toFixed(2)} GB`,
  }
}

function pageViews(): Finding {
  const example = fileURLToPath(new URL('../../examples/page-views.ts', import.meta.url))
  const [values, out] = [0, 1].map(() => new Float64Array(125e6 / 4).fill(1))
  const rounds = Array.from({ length: 3 }, () => {
    const report = execFileSync(process.execPath, [...process.execArgv, example, '500000'], { encoding: 'utf8' })
    const [, seconds, mebibytes] = /^125000000 cells.*took ([\d.]+) s.*peaked at (\d+) MiB/ms.exec(report) ?? []
    if (seconds === undefined) throw new Error(`The example printed something else:\n${report}`)
    const baseline = milliseconds(() => oneLiner(values, out, 30))
    return { ours: 1000 * Number(seconds), baseline, peak: (Number(mebibytes) * 2 ** 20) / 1e9 }
  })
  const times: [number, number] = [
    median(rounds.map(({ ours }) => ours)),
    median(rounds.map(({ baseline }) => baseline)),
  ]
  const finding = timed(times, 'the one-liner on a quarter of them')
  const peak = Math.max(...rounds.map((round) => round.peak))
  return { ...finding, outcome: `${finding.outcome}, peak ${peak.toFixed(2)} GB` }
}

export const CASES: Readonly<Record<string, () => Finding>> = {
  'Count 10⁷ rows, `Int32Array`, 1,000 cells': () => counting(1000, { count: 1000 }),
  'Count 10⁷ rows, `Int32Array`, 1,000 listed keys': () => counting(1000, [...Array(1000).keys()]),
  'Count 10⁷ rows, `number[]`, 1,000 cells': () => counting(1000, { count: 1000 }, true),
  'Count 10⁷ rows, `Int32Array`, 10⁶ cells': () => counting(1e6, { count: 1e6 }),
  ...CAPPING,
  'Cap 5·10⁷ rows at 3, 10⁶ units, in batches': memoryByRows,
  'Cap 2·10⁷ units with string ids, in batches': manyUnits,
  'Noise and list 125 million cells (`examples/page-views.ts`)': pageViews,
}
