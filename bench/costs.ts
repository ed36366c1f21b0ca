// What could make a call slower than the main comparison suggests. Each contest's first contender is the usual case.
import { execFileSync } from 'node:child_process'
import { discreteLaplaceMechanism } from 'laplace-dp'
import type { Contender, Contest } from './contest.js'
import { releasing, unsafe, type Work } from './work.js'

const INTEGERS: Work = { type: Int32Array, scale: 1 }
const WHOLE_DOUBLES: Work = { type: Float64Array, scale: 1e6 }
const REALS: Work = { type: Float64Array, scale: 1, isReal: true }

function inNewProcess(program: string): number {
  return Number(execFileSync(process.execPath, ['--input-type=module', '--eval', program], { encoding: 'utf8' }))
}

function variations(name: string, usual: Work, length: number, changes: Record<string, Partial<Work>>): Contest {
  const all = Object.entries({ usual: {}, ...changes })
  return {
    name,
    prepare: () => all.map(([label, change]) => releasing(label, { ...usual, ...change }, length, {})),
  }
}

function startUp(): Contender[] {
  const whole = (name: string, program: string): Contender => ({ name, values: 1, run: () => inNewProcess(program) })
  return [
    whole('one random byte', 'console.log(crypto.getRandomValues(new Uint8Array(1))[0])'),
    whole(
      'import and release one value',
      `import { discreteLaplaceMechanism } from 'laplace-dp'
       console.log(discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(0))`,
    ),
  ]
}

function firstCall(length: number, maker: string, type: string): Contender[] {
  const after = (name: string, earlierCalls: number): Contender => ({
    name,
    values: length,
    timesItself: true,
    run: () =>
      inNewProcess(`import { ${maker} } from 'laplace-dp'
        const values = new ${type}(${length}).fill(7), out = values.slice()
        let elapsed
        for (let call = 0; call <= ${earlierCalls}; call++) {
          const start = performance.now()
          ${maker}({ epsilon: 1, sensitivity: 1 }).release(values, { out })
          elapsed = performance.now() - start
        }
        console.log(elapsed)`),
  })
  return [after('fourth call', 3), after('first call', 0)]
}

/** Makes a mechanism for each call, at one scale or at a new one every time. */
function remaking(name: string, scale: number, perCall: number, calls: number, isScaleNew: boolean): Contender {
  const values = new Int32Array(perCall)
  const out = values.slice()
  let made = 0
  const run = (): number => {
    for (let call = 0; call < calls; call++) {
      const epsilon = isScaleNew ? 1 + ++made * 2 ** -30 : 1
      discreteLaplaceMechanism({ epsilon, sensitivity: scale }).release(values, { out })
    }
    return out[0]
  }
  return { name, values: perCall * calls, run }
}

export function costContests(length: number): Contest[] {
  const short = Math.ceil(length / 4)
  return [
    { name: 'Start-up, whole process', prepare: startUp },
    {
      name: 'First call, integers',
      prepare: () => firstCall(length, 'discreteLaplaceMechanism', 'Int32Array'),
    },
    { name: 'First call, reals', prepare: () => firstCall(length, 'laplaceMechanism', 'Float64Array') },
    {
      name: 'A new ε and 100 values',
      prepare: () => [
        unsafe('one-liner', { ...INTEGERS, perCall: 100 }, 200_000),
        remaking('new mechanism', 1, 100, 2000, true),
      ],
    },
    ...[10, 100].map((scale) => ({
      name: `The table, 32,768 values at scale ${scale}`,
      prepare: () => [
        remaking('table kept', scale, 32_768, 100, false),
        remaking('table built', scale, 32_768, 100, true),
      ],
    })),
    variations('Int32Array, scale 1', INTEGERS, short, {
      'all zero': { valueAt: () => 0 },
      'all at the largest value': { valueAt: () => 2 ** 31 - 1 },
      'one in twelve near an end': {
        valueAt: (index) => (Math.abs(Math.sin(index * index) * 1e4) % 12 < 1 ? -(2 ** 31) : 0),
      },
      'scale 2^-40': { scale: 2 ** -40 },
    }),
    variations('Int32Array, scale 1e6', { ...INTEGERS, scale: 1e6 }, short, { 'scale 2^24': { scale: 2 ** 24 } }),
    variations('Whole numbers in Float64Array, scale 1e6', WHOLE_DOUBLES, short, {
      'all 1e300': { valueAt: () => 1e300 },
      'scale 2^30': { scale: 2 ** 30 },
    }),
    variations('Whole numbers, the largest scales', WHOLE_DOUBLES, Math.ceil(short / 8), {
      'scale 2^35': { scale: 2 ** 35 },
      'scale 2^40': { scale: 2 ** 40 },
    }),
    variations('Reals, scale 1', REALS, short, {
      'all zero': { valueAt: () => 0 },
      'on a rounding boundary': { valueAt: (index) => (index + 0.5) * 2 ** -24 },
      'all 1e300': { valueAt: () => 1e300 },
      denormals: { valueAt: (index) => index * 5e-324 },
      'scale 2^-40': { scale: 2 ** -40 },
      'scale 2^60': { scale: 2 ** 60 },
    }),
  ]
}

/** The megabytes by which noising 10⁸ cells in place raises the peak memory of a process that holds them. */
export function extraMegabytes(isAllocated: boolean): number {
  return inNewProcess(`import { allocate, discreteLaplaceMechanism } from 'laplace-dp'
    const before = process.memoryUsage().rss
    const cells = (${isAllocated} ? allocate(Int32Array, 1e8) : new Int32Array(1e8)).fill(7)
    discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(cells, { out: cells })
    console.log((process.resourceUsage().maxRSS * 1024 - before - cells.byteLength) / 1e6)`)
}
