import type { ContestResult, Progress } from './contest.js'
import type { BenchmarkRequest } from './worker.js'

export type WorkerMessage = { progress: Parameters<Progress> } | { results: ContestResult[] } | { failure: string }

/** Runs contests in a new worker, from a page beside which worker.ts is bundled as `worker.js`. `signal` stops it. */
export function runInWorker(
  request: BenchmarkRequest,
  onProgress: Progress,
  signal?: AbortSignal,
): Promise<ContestResult[]> {
  const worker = new Worker('worker.js', { type: 'module' })
  worker.postMessage(request)
  return new Promise<ContestResult[]>((resolve, reject) => {
    signal?.addEventListener('abort', () => reject(signal.reason))
    worker.onerror = ({ message }) => reject(new Error(message ?? 'The worker could not be loaded.'))
    worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
      if ('progress' in data) onProgress(...data.progress)
      else if ('results' in data) resolve(data.results)
      else reject(new Error(data.failure))
    }
  }).finally(() => worker.terminate())
}
