import { readFileSync } from 'node:fs'
import { bundle } from '../scripts/web/bundle.js'
import type { Files } from '../scripts/web/server.js'

/** The playground, as static files. */
export async function buildSite(): Promise<Files> {
  const source = (name: string): URL => new URL(`page/${name}`, import.meta.url)
  // The page reads no Parquet and no paths, so the libraries that the reader loads for those are left out.
  const external = ['hyparquet*', 'hysnappy', 'picomatch*']
  const worker = await bundle(new URL('worker/main.ts', import.meta.url), { format: 'iife', minify: true, external })
  const define = { WORKER_SOURCE: JSON.stringify(worker) }
  return new Map<string, string | Uint8Array>([
    ['index.html', readFileSync(source('index.html'))],
    ['icon.svg', readFileSync(source('icon.svg'))],
    ['style.css', await bundle(source('style.css'))],
    // A browser loads no module into a page that is opened from a folder.
    ['main.js', await bundle(source('main.ts'), { format: 'iife', minify: true, define })],
    ['worker.js', await bundle(new URL('../bench/worker.ts', import.meta.url))],
  ])
}
