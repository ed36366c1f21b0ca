// The main comparison. It runs in Node and in browsers.
import stdlibLaplace from '@stdlib/random-base-laplace'
import type { Contest } from './contest.js'
import { baseline, floor, releasing, SLOW_VALUES, unsafe, type Work } from './work.js'
import { ziggurat } from './ziggurat.js'

export { type Contest, type ContestResult, type Progress, runContests, type Timing } from './contest.js'

export const CONTENDERS = ['one-liner', 'stdlib', 'ziggurat', 'js', 'wasm', 'floor'] as const
export type ContenderName = (typeof CONTENDERS)[number]

/** The platform's generator, held back to the speed that it has in some browsers. */
function slowEntropy(bytes: Uint8Array<ArrayBuffer>): void {
  const ready = performance.now() + bytes.length / 0.45e6
  crypto.getRandomValues(bytes)
  while (performance.now() < ready);
}

type Row = [name: string, work: Work]

function plainRow(perCall: number, isReal: boolean): Row {
  const name = `A new number[] of ${perCall.toLocaleString('en')} ${isReal ? 'reals' : 'counts'}`
  return [name, { type: Array, scale: 1, isReal, output: 'new', perCall }]
}

const ROWS: Row[] = [
  ['Int32Array from allocate, in place, scale 1', { type: Int32Array, scale: 1, output: 'in place' }],
  ['Int32Array into out, scale 0.5', { type: Int32Array, scale: 0.5 }],
  ['Int32Array into out, scale 1', { type: Int32Array, scale: 1 }],
  ['Int32Array into out, scale 2', { type: Int32Array, scale: 2 }],
  ['Int32Array into out, scale 10', { type: Int32Array, scale: 10 }],
  ['Int32Array into out, scale 100', { type: Int32Array, scale: 100 }],
  ['Int32Array into out, scale 6553.6', { type: Int32Array, scale: 6553.6 }],
  ['Int32Array into out, scale 1e6', { type: Int32Array, scale: 1e6 }],
  ['Int32Array, scale 1, entropy at 0.45 GB/s', { type: Int32Array, scale: 1, entropy: slowEntropy }],
  ['A new Int32Array of 24, scale 1', { type: Int32Array, scale: 1, output: 'new', perCall: 24 }],
  ['A new Int32Array of 10,000, scale 1', { type: Int32Array, scale: 1, output: 'new', perCall: 1e4 }],
  ['A new Int32Array of 1,000,000, scale 1', { type: Int32Array, scale: 1, output: 'new', perCall: 1e6 }],
  ['Whole numbers in Float64Array, scale 1', { type: Float64Array, scale: 1 }],
  ['BigInt64Array, scale 1', { type: BigInt64Array, scale: 1 }],
  ['Reals in Float64Array', { type: Float64Array, scale: 1, isReal: true }],
  ['Reals from allocate, in place', { type: Float64Array, scale: 1, isReal: true, output: 'in place' }],
  ['Reals in Float32Array', { type: Float32Array, scale: 1, isReal: true }],
  [
    'A new Float64Array of 1,000,000 reals',
    { type: Float64Array, scale: 1, isReal: true, output: 'new', perCall: 1e6 },
  ],
  ...[4, 24, 1e4, 1e6].map((length) => plainRow(length, false)),
  ...[24, 1e6].map((length) => plainRow(length, true)),
  ['1,000 integers a call', { type: Int32Array, scale: 1, perCall: 1000 }],
  ['One integer a call', { type: Int32Array, scale: 1, perCall: 1 }],
  ['One real a call', { type: Float64Array, scale: 1, isReal: true, perCall: 1 }],
]

const stdlibDraws = new Map<number, () => number>()

function stdlibLoop(values: Float64Array, scale: number, out: Float64Array): void {
  const draw = stdlibDraws.get(scale) ?? stdlibLaplace.factory(0, scale)
  stdlibDraws.set(scale, draw)
  for (let index = 0; index < values.length; index++) out[index] = values[index] + draw()
}

/** One contest for each kind of work, on `length` values. The one-liner always takes part, as the baseline. */
export function speedContests(length: number, contenders: readonly ContenderName[] = CONTENDERS): Contest[] {
  return ROWS.map(([name, work]) => ({
    name,
    prepare: () =>
      CONTENDERS.filter((contender) => contender === 'one-liner' || contenders.includes(contender)).map((contender) => {
        if (contender === 'one-liner') return baseline(work, Math.min(length, SLOW_VALUES))
        if (contender === 'stdlib') return unsafe(contender, work, Math.min(length, SLOW_VALUES / 4), stdlibLoop)
        const total = (work.perCall ?? length) < 1000 ? Math.min(length, SLOW_VALUES) : length
        if (contender === 'ziggurat') return unsafe(contender, work, total, ziggurat)
        return contender === 'floor' ? floor(work, total) : releasing(contender, work, total, { backend: contender })
      }),
  }))
}
