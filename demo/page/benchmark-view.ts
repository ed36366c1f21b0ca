import { discreteLaplaceMechanism } from 'laplace-dp'
import type { ContestResult } from '../../bench/contest.js'
import type { ContenderName } from '../../bench/suite.js'
import { figure } from '../../bench/tables.js'
import { runInWorker } from '../../bench/worker-client.js'
import { byId, element, formatNumber, place, rowHeader } from './dom.js'

/** Small enough for a phone's memory, and long enough for a browser's coarse clock. */
const LENGTH = 2 ** 22
const ROUNDS = 5
const CONTESTS = ['Int32Array into out, scale 1', 'Int32Array into out, scale 100', 'Reals in Float64Array']
const LABELS: Readonly<Record<string, string>> = {
  'one-liner': 'One-liner, unsafe',
  js: 'Exact, JavaScript',
  wasm: 'Exact, WebAssembly',
  floor: 'The floor',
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
    element('caption', '', name),
    element('thead', '', element('tr', '', ...headings)),
    element('tbody', '', ...rows),
  )
}

async function runBenchmark(): Promise<void> {
  const [button, progress, problem] = ['run', 'progress', 'benchmark-problem'].map((id) => byId(id))
  // A button that is really disabled would lose the keyboard's focus.
  if (button.ariaDisabled) return
  button.ariaDisabled = 'true'
  problem.textContent = ''
  const hasKernel = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).backend === 'wasm'
  const contenders: ContenderName[] = hasKernel ? ['js', 'wasm', 'floor'] : ['js', 'floor']
  try {
    if (location.protocol === 'file:')
      throw new Error('Its worker cannot start from a folder. Serve the page over HTTP.')
    const results = await runInWorker(
      { names: CONTESTS, contenders, length: LENGTH, rounds: ROUNDS },
      (done, total, name) => {
        progress.textContent = `${Math.round((100 * done) / total)}%: ${name}`
      },
    )
    const most = Math.max(...results.flatMap(({ timings }) => timings.map(({ speedup }) => speedup)))
    byId('timings').replaceChildren(...results.map((result) => chartOf(result, most)))
    progress.textContent = `Finished: the median of ${ROUNDS} rounds of ${formatNumber(LENGTH)} values. Longer bars are faster.`
    if (!hasKernel) problem.textContent = 'WebAssembly with SIMD cannot run in this browser.'
  } catch (error) {
    progress.textContent = ''
    problem.textContent = `The benchmark failed: ${(error as Error).message}`
  }
  button.ariaDisabled = null
}

export function startBenchmarkView(): void {
  byId('run').onclick = runBenchmark
}
