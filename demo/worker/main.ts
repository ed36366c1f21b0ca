// The worker holds one file, and does all the reading and counting, so that the page never waits.
import { messageOf } from '../../src/base/errors.js'
import type { Jobs, Reply, Request } from '../shared/messages.js'
import { boundsFor, capFor } from './choices.js'
import { ColumnCache } from './columns.js'
import { openFile } from './open.js'
import { preview, publish } from './release.js'

const tell = (reply: Reply): void => postMessage(reply)
let cache: ColumnCache

const jobs: Jobs = {
  async open(file, reading) {
    const opened = await openFile(file, reading)
    cache = new ColumnCache(file, opened, (progress) => tell({ progress }))
    return opened
  },
  async check(settings) {
    await cache.read(settings)
  },
  preview: async (settings) => preview(await cache.read(settings), settings),
  publish: async (settings) => publish(await cache.read(settings), settings),
  chooseCap: async (settings, epsilon) => capFor(await cache.read(settings), settings, epsilon),
  chooseBounds: async (settings, epsilon) => boundsFor(await cache.read(settings), settings, epsilon),
}

/** Jobs take turns, since they share the cache. */
let queue = Promise.resolve()

addEventListener('message', ({ data: { id, job, parameters } }: MessageEvent<Request>) => {
  queue = queue
    .then(() => Reflect.apply(jobs[job], jobs, parameters))
    .then(
      (result) => tell({ id, result }),
      (error) => tell({ id, failure: messageOf(error) }),
    )
})
