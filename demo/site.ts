import { readFileSync } from 'node:fs'
import { bundle } from '../scripts/web/bundle.js'
import type { Files } from '../scripts/web/server.js'

/** The playground, as static files. */
export async function buildSite(): Promise<Files> {
  const source = (name: string): URL => new URL(`page/${name}`, import.meta.url)
  const worker = await bundle(new URL('worker/main.ts', import.meta.url), { format: 'iife' })
  const define = { WORKER_SOURCE: JSON.stringify(worker) }
  return new Map<string, string | Uint8Array>([
    ['index.html', readFileSync(source('index.html'))],
    ['icon.svg', readFileSync(source('icon.svg'))],
    ['style.css', await bundle(source('style.css'))],
    // A browser loads no module into a page that is opened from a folder.
    ['main.js', await bundle(source('main.ts'), { format: 'iife', define })],
    ['worker.js', await bundle(new URL('../bench/worker.ts', import.meta.url))],
  ])
}
