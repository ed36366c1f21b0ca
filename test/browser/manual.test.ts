import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { serve } from '../../scripts/web/server.js'
import { useChromium } from '../helpers/browser.js'
import { codeBlocks } from '../helpers/markdown.js'

const { newPage } = useChromium()
const [html, worker, report] = codeBlocks('docs/recipes/browser.md').map(({ code }) => code)

test('the recipe noises a batch in a worker, and reports twice a day', async () => {
  const library = readFileSync('dist/laplace-dp.js')
  const files = { 'index.html': html, 'noise-worker.js': worker, 'report.js': report, 'laplace-dp.js': library }
  const site = await serve(new Map(Object.entries(files)))
  onTestFinished(site.close)
  const page = await newPage()
  // A midnight between two loads would start a new day's budget.
  await page.clock.setFixedTime('2026-12-01T12:00:00Z')
  const logged = []
  page.on('console', (message) => logged.push(message.text()))
  const sent = /^To send: \[-?\d+,-?\d+,-?\d+\]$/
  for (const outcome of [sent, sent, /does not fit/]) {
    logged.length = 0
    await page.goto(site.url)
    const expected = [/^\d+,\d+,\d+$/, outcome].map((pattern) => expect.stringMatching(pattern))
    await expect.poll(() => logged, { timeout: 90_000 }).toEqual(expect.arrayContaining(expected))
  }
})
