// The worker holds one file, and does all the reading and counting, so that the page never waits.
import type { Reply, Request } from '../shared/messages.js'
import { fieldsOf } from '../shared/problem.js'
import { newJobs } from './jobs.js'

const tell = (reply: Reply): void => postMessage(reply)
const jobs = newJobs((progress) => tell({ progress }))

addEventListener('message', async ({ data: { id, job, parameters } }: MessageEvent<Request>) => {
  try {
    tell({ id, result: await Reflect.apply(jobs[job], jobs, parameters) })
  } catch (error) {
    tell({ id, failure: fieldsOf(error) })
  }
})
