// This is where webpack looks when it has no settings.
import { release } from '../release.js'

globalThis.results = Promise.all([
  release(),
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })
    worker.onmessage = ({ data }) => resolve(data)
    worker.onerror = ({ message }) => reject(new Error(`The worker failed: ${message}`))
  }),
])
