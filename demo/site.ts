import { readFileSync } from 'node:fs'
import { bundle } from '../scripts/web/bundle.js'
import type { Files } from '../scripts/web/server.js'

/** The playground, as static files. */
export async function buildSite(): Promise<Files> {
  const source = (name: string): URL => new URL(`page/${name}`, import.meta.url)
  return new Map<string, string | Uint8Array>([
    ['index.html', readFileSync(source('index.html'))],
    ['icon.svg', readFileSync(source('icon.svg'))],
    ['style.css', await bundle(source('style.css'))],
    // A browser loads no module into a page that is opened from a folder.
    ['main.js', await bundle(source('main.ts'), { format: 'iife' })],
    ['worker.js', await bundle(new URL('../bench/worker.ts', import.meta.url))],
  ])
}
