/** One line of the table. */
export interface Finding {
  readonly ours: string
  readonly baseline: string
  readonly outcome: string
}

export function milliseconds(job: () => unknown): number {
  const start = performance.now()
  job()
  return performance.now() - start
}

export function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1]
}

/** The median times of two jobs that take turns. */
export function race(rounds: number, ours: () => unknown, baseline: () => unknown): [number, number] {
  const times = Array.from({ length: rounds }, () => [ours, baseline].map(milliseconds))
  return [median(times.map(([time]) => time)), median(times.map(([, time]) => time))]
}

export function timed([ours, baseline]: [number, number], name: string): Finding {
  const outcome =
    ours < baseline ? `${(baseline / ours).toFixed(1)}× as fast` : `${(ours / baseline).toFixed(2)}× the time`
  return { ours: `${ours.toFixed(0)} ms`, baseline: `${name}, ${baseline.toFixed(0)} ms`, outcome }
}
