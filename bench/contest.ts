// Times contenders against each other. It runs in Node and in browsers.
import { Bench } from 'tinybench'

export interface Contender {
  readonly name: string
  /** Whether its output may be published. The floor releases nothing, so it has no answer. */
  readonly isSafe?: boolean
  /** How many values one run handles. */
  readonly values: number
  /** Does the work and returns part of the result, so that the engine cannot skip it. */
  run(): number
  /** Set when `run` returns the milliseconds that it measured itself, in another process. */
  readonly timesItself?: boolean
  /** The random bits that it is seen to use for a value. */
  readonly bitsPerValue?: number
}

export interface Contest {
  readonly name: string
  /** Makes the arrays and the contenders. The first is the one that the others are compared with. */
  prepare(): Contender[]
}

export interface Timing {
  readonly name: string
  readonly isSafe?: boolean
  readonly bitsPerValue?: number
  /** The median over the rounds. */
  readonly nanosecondsPerValue: number
  /** Half the interquartile range, as a part of the median. */
  readonly spread: number
  /** The first contender's time over this one's, as the median of the rounds' own ratios. */
  readonly speedup: number
}

export interface ContestResult {
  readonly name: string
  readonly timings: Timing[]
}

/** Told before each round, and awaited, so that a page can paint. */
export type Progress = (done: number, total: number, name: string) => unknown

function quantile(samples: number[], part: number): number {
  const sorted = [...samples].sort((a, b) => a - b)
  const position = part * (sorted.length - 1)
  const below = sorted[Math.floor(position)]
  return below + (position % 1) * (sorted[Math.ceil(position)] - below)
}

/** Runs every contender once, in turn, and gives their nanoseconds per value. */
function runRound(contenders: Contender[]): number[] {
  const bench = new Bench({ iterations: 1, time: 0, warmup: false, throws: true })
  for (const { name, run, timesItself } of contenders) {
    const task = (): { overriddenDuration: number } | undefined => {
      const result = run()
      if (!Number.isFinite(result)) throw new Error(`${name} gave ${result}.`)
      return timesItself ? { overriddenDuration: result } : undefined
    }
    bench.add(name, task, { async: false })
  }
  return bench.runSync().map(({ name, result }, index) => {
    if (result.state !== 'completed') throw new Error(`${name} ended as ${result.state}.`)
    return (result.latency.mean * 1e6) / contenders[index].values
  })
}

/** Contenders take turns within each round, so a busy moment slows them alike. A first round warms up and is dropped. */
export async function runContests(
  contests: Contest[],
  rounds: number,
  onProgress?: Progress,
): Promise<ContestResult[]> {
  const results: ContestResult[] = []
  for (const [position, { name, prepare }] of contests.entries()) {
    const contenders = prepare()
    const times: number[][] = []
    for (let round = 0; round <= rounds; round++) {
      await onProgress?.(position * (rounds + 1) + round, contests.length * (rounds + 1), name)
      const roundTimes = runRound(contenders)
      if (round > 0) times.push(roundTimes)
    }
    const timings = contenders.map(({ name, isSafe, bitsPerValue }, index): Timing => {
      const own = times.map((round) => round[index])
      const median = quantile(own, 0.5)
      const spread = (quantile(own, 0.75) - quantile(own, 0.25)) / 2 / median
      const ratios = times.map((round) => round[0] / round[index])
      return { name, isSafe, bitsPerValue, nanosecondsPerValue: median, spread, speedup: quantile(ratios, 0.5) }
    })
    results.push({ name, timings })
  }
  return results
}
