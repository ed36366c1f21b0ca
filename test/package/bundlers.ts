import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join, sep } from 'node:path'
import { launchChromium } from '../../scripts/web/chromium.js'
import { BARE_PAGE, serve } from '../../scripts/web/server.js'
import { checkRelease } from './expected.js'

/** The arguments say where the files are, and nothing about WebAssembly or Node. */
export const BUNDLERS = {
  vite: ['build', '--outDir', 'out/vite'],
  esbuild: ['main=src/index.js', 'worker=src/worker.js', '--bundle', '--format=esm', '--outdir=out/esbuild'],
  webpack: ['--mode', 'production', '--output-path', 'out/webpack', '--fail-on-warnings'],
}

/** Opens what a bundler built in Chromium, where both the page and its worker must release on the kernel. */
export async function checkBuiltSite(folder: string): Promise<void> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  )
  const files = paths.map((path) => [path.replaceAll(sep, '/'), readFileSync(join(folder, path))] as const)
  const site = await serve(new Map([['index.html', BARE_PAGE], ...files]))
  const browser = await launchChromium()
  try {
    const page = await browser.newPage()
    const errors = []
    page.on('pageerror', (error) => errors.push(error))
    await page.goto(site.url)
    const results = await page.evaluate('globalThis.results')
    assert.deepEqual(errors, [])
    assert.equal(results.length, 2)
    for (const result of results) checkRelease(result)
  } finally {
    await browser.close()
    site.close()
  }
}
