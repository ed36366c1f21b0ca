// The main comparison. It runs in Node and in browsers.
import stdlibLaplace from '@stdlib/random-base-laplace'
import type { Contest } from './contest.js'
import { floor, releasing, unsafe, type Work } from './work.js'

export { type Contest, type ContestResult, type Progress, runContests, type Timing } from './contest.js'

export const CONTENDERS = ['one-liner', 'stdlib', 'js', 'wasm', 'floor'] as const
export type ContenderName = (typeof CONTENDERS)[number]

const ROWS: [name: string, work: Work, target?: string][] = [
  ['Int32Array from allocate, in place, scale 1', { type: Int32Array, scale: 1, output: 'in place' }, '25×'],
  ['Int32Array into out, scale 0.5', { type: Int32Array, scale: 0.5 }, '15×'],
  ['Int32Array into out, scale 1', { type: Int32Array, scale: 1 }, '15×'],
  ['Int32Array into out, scale 10', { type: Int32Array, scale: 10 }, '15×'],
  ['Int32Array into out, scale 100', { type: Int32Array, scale: 100 }, '8×'],
  ['Int32Array into out, scale 6553.6', { type: Int32Array, scale: 6553.6 }, '5×'],
  ['Int32Array into out, scale 1e6', { type: Int32Array, scale: 1e6 }, '5×'],
  ['Int32Array into a new array, scale 1', { type: Int32Array, scale: 1, output: 'new' }],
  ['Whole numbers in Float64Array, scale 1', { type: Float64Array, scale: 1 }, '8×'],
  ['BigInt64Array, scale 1', { type: BigInt64Array, scale: 1 }, '8×'],
  ['Reals in Float64Array', { type: Float64Array, scale: 1, isReal: true }, '5×'],
  ['Reals in Float32Array', { type: Float32Array, scale: 1, isReal: true }, '5×'],
  ['1,000 integers a call', { type: Int32Array, scale: 1, perCall: 1000 }, '6×'],
  ['One integer a call', { type: Int32Array, scale: 1, perCall: 1 }, '0.5×'],
  ['One real a call', { type: Float64Array, scale: 1, isReal: true, perCall: 1 }, '0.5×'],
]

const stdlibDraws = new Map<number, () => number>()

function stdlibLoop(values: Float64Array, scale: number, out: Float64Array): void {
  const draw = stdlibDraws.get(scale) ?? stdlibLaplace.factory(0, scale)
  stdlibDraws.set(scale, draw)
  for (let index = 0; index < values.length; index++) out[index] = values[index] + draw()
}

/** One contest for each kind of work, on `length` values. The one-liner always takes part, as the baseline. */
export function speedContests(length: number, contenders: readonly ContenderName[] = CONTENDERS): Contest[] {
  return ROWS.map(([name, work, target]) => ({
    name,
    target,
    prepare: () =>
      CONTENDERS.filter((contender) => contender === 'one-liner' || contenders.includes(contender)).map((contender) => {
        if (contender === 'one-liner') return unsafe(contender, work, length)
        if (contender === 'stdlib') return unsafe(contender, work, length, stdlibLoop)
        return contender === 'floor' ? floor(work, length) : releasing(contender, work, length, { backend: contender })
      }),
  }))
}
