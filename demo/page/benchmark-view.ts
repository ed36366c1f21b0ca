import { discreteLaplaceMechanism } from 'laplace-dp'
import type { ContestResult } from '../../bench/contest.js'
import type { ContenderName } from '../../bench/suite.js'
import { figure } from '../../bench/tables.js'
import { runInWorker } from '../../bench/worker-client.js'
import { byId, element, formatNumber, onPress, place, rowHeader, setEnabled } from './dom.js'

/** Small enough for a phone's memory, and long enough for a browser's coarse clock. */
const LENGTH = 2 ** 22
const ROUNDS = 5
/** The contests to run, by their names in the suite, with their captions. */
const CONTESTS: Readonly<Record<string, string>> = {
  'Int32Array into out, scale 1': 'Counts, at ε = 1',
  'Int32Array into out, scale 100': 'Counts, at ε = 0.01',
  'Reals in Float64Array': 'Real numbers, at ε = 1',
}
const LABELS: Readonly<Record<string, string>> = {
  'one-liner': 'One-liner, unsafe',
  js: 'Exact, JavaScript',
  wasm: 'Exact, WebAssembly',
  floor: 'Random bytes alone',
}

function kernelRatio(timings: ContestResult['timings']): HTMLElement[] {
  const [js, wasm] = ['js', 'wasm'].map((name) => timings.find((timing) => timing.name === name))
  if (!js || !wasm) return []
  const ratio = figure(js.nanosecondsPerValue / wasm.nanosecondsPerValue)
  return [element('span', 'ratio', `WebAssembly runs at ${ratio}× the speed of exact JavaScript.`)]
}

/** Every chart has the same axis, which ends at `most`. */
function chartOf({ name, timings }: ContestResult, most: number): HTMLElement {
  const rows = timings.map(({ name, isSafe, speedup, nanosecondsPerValue }) =>
    element(
      'tr',
      '',
      rowHeader(LABELS[name]),
      element(
        'td',
        'plot',
        element('div', 'track', place(element('span', isSafe ? 'released' : 'true'), 0, speedup / most)),
      ),
      element('td', 'number quiet', figure(nanosecondsPerValue)),
      element('td', `number ${isSafe ? 'strong' : 'quiet'}`, `${figure(speedup)}×`),
    ),
  )
  const headings = [
    element('th', '', 'Method'),
    element('td', 'plot'),
    element('th', 'number', 'ns a value'),
    element('th', 'number', 'Speed'),
  ]
  return element(
    'table',
    'chart timings',
    element('caption', '', CONTESTS[name], ...kernelRatio(timings)),
    element('thead', '', element('tr', '', ...headings)),
    element('tbody', '', ...rows),
  )
}

function showRunning(isRunning: boolean): void {
  setEnabled('run', !isRunning)
  setEnabled('stop', isRunning)
}

async function runBenchmark(): Promise<void> {
  const [progress, problem] = ['progress', 'benchmark-problem'].map((id) => byId(id))
  const stopper = new AbortController()
  onPress('stop', () => stopper.abort())
  showRunning(true)
  problem.textContent = ''
  const hasKernel = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).backend === 'wasm'
  const contenders: ContenderName[] = hasKernel ? ['js', 'wasm', 'floor'] : ['js', 'floor']
  try {
    if (location.protocol === 'file:')
      throw new Error('Its worker cannot start from a folder. Serve the page over HTTP.')
    const results = await runInWorker(
      { names: Object.keys(CONTESTS), contenders, length: LENGTH, rounds: ROUNDS },
      (done, total, name) => {
        progress.textContent = `${Math.round((100 * done) / total)}%: ${CONTESTS[name]}`
      },
      stopper.signal,
    )
    const most = Math.max(...results.flatMap(({ timings }) => timings.map(({ speedup }) => speedup)))
    byId('timings').replaceChildren(...results.map((result) => chartOf(result, most)))
    progress.textContent = `Finished: the median of ${ROUNDS} rounds of ${formatNumber(LENGTH)} values. Longer bars are faster.`
    if (!hasKernel) problem.textContent = 'WebAssembly with SIMD cannot run in this browser.'
  } catch (error) {
    progress.textContent = stopper.signal.aborted ? 'Stopped.' : ''
    if (!stopper.signal.aborted) problem.textContent = `The benchmark failed: ${(error as Error).message}`
  }
  showRunning(false)
}

export function startBenchmarkView(): void {
  showRunning(false)
  onPress('run', runBenchmark)
}
