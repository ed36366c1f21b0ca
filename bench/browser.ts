// `npm run bench -- --browser`: the same contests, in Chromium.
import { bundle } from '../scripts/web/bundle.js'
import { launchChromium } from '../scripts/web/chromium.js'
import { BARE_PAGE, ISOLATION_HEADERS, serve } from '../scripts/web/server.js'
import type { ContestResult, Progress } from './contest.js'
import type { BenchmarkRequest } from './worker.js'

export async function runInChromium(
  request: BenchmarkRequest,
  onProgress: Progress,
): Promise<{ engine: string; results: ContestResult[] }> {
  const files = new Map([
    ['index.html', BARE_PAGE],
    ['main.js', await bundle(new URL('worker-client.ts', import.meta.url))],
    ['worker.js', await bundle(new URL('worker.ts', import.meta.url))],
  ])
  const browser = await launchChromium()
  const site = await serve(files, ISOLATION_HEADERS)
  try {
    const page = await browser.newPage()
    await page.exposeFunction('onProgress', onProgress)
    await page.goto(site.url)
    const run = `import('./main.js').then(({ runInWorker }) => runInWorker(${JSON.stringify(request)}, onProgress))`
    const results = await page.evaluate<ContestResult[]>(run)
    return { engine: `Chromium ${browser.version()}`, results }
  } finally {
    site.close()
    await browser.close()
  }
}
