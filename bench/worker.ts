// Runs the suite in a browser's worker, so that the page stays responsive.
import { type ContenderName, runContests, speedContests } from './suite.js'
import type { WorkerMessage } from './worker-client.js'

/** Which contests to run, and how. */
export interface BenchmarkRequest {
  readonly names: readonly string[]
  readonly contenders: readonly ContenderName[]
  readonly length: number
  readonly rounds: number
}

const tell = (message: WorkerMessage): void => postMessage(message)

addEventListener('message', ({ data: { names, contenders, length, rounds } }: MessageEvent<BenchmarkRequest>) => {
  const contests = speedContests(length, contenders).filter(({ name }) => names.includes(name))
  runContests(contests, rounds, (...progress) => tell({ progress })).then(
    (results) => tell({ results }),
    (error) => tell({ failure: error.message }),
  )
})
