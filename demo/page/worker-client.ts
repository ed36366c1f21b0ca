import type { Jobs, Reply, Request } from '../shared/messages.js'
import { Problem } from '../shared/problem.js'

/** The bundle of demo/worker, which site.ts writes in. */
declare const WORKER_SOURCE: string

// A worker from a blob is bound by the page's content security policy, and one from a file is not. It also starts when
// the page is opened from a folder.
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }))

/** A worker that holds one file at a time. */
export class FileWorker {
  private readonly worker = new Worker(workerUrl)
  private readonly waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>()
  private lastId = 0
  private hasStopped = false

  constructor(onProgress: (part: number) => void) {
    this.worker.onerror = () => this.failAll('The worker that reads the file stopped. It may have run out of memory.')
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ('progress' in data) return onProgress(data.progress)
      const job = this.waiting.get(data.id)
      this.waiting.delete(data.id)
      if ('failure' in data) job?.reject(new Problem(data.failure))
      else job?.resolve(data.result as never)
    }
  }

  ask<Job extends keyof Jobs>(job: Job, ...parameters: Parameters<Jobs[Job]>): ReturnType<Jobs[Job]> {
    const request: Request = { id: ++this.lastId, job, parameters }
    this.worker.postMessage(request)
    return new Promise((resolve, reject) => this.waiting.set(request.id, { resolve, reject })) as ReturnType<Jobs[Job]>
  }

  /** Whether it can take another file at once. */
  get isFree(): boolean {
    return !this.hasStopped && this.waiting.size === 0
  }

  /** Stops at once, even in the middle of a big file. */
  close(): void {
    this.worker.terminate()
    this.failAll('The file was closed.')
  }

  private failAll(message: string): void {
    this.hasStopped = true
    for (const { reject } of this.waiting.values()) reject(new Error(message))
    this.waiting.clear()
  }
}
