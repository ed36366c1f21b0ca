import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { BARE_PAGE, serve } from '../../scripts/web/server.js'
import { useChromium } from '../helpers/browser.js'
import { codeBlocks } from '../helpers/markdown.js'

const { newPage } = useChromium()
const blocks = codeBlocks('docs/platforms.md').map(({ code }) => code.replace("'laplace-dp'", "'./laplace-dp.js'"))
const blockWith = (text) => blocks.find((code) => code.includes(text))

test.each([
  ['a plain script', { 'index.html': blockWith('<script') }, /^\[-?\d+, -?\d+, -?\d+\]$/],
  ['releaseAsync', { 'main.js': blockWith('releaseAsync') }, /^1000000$/],
  [
    'a worker',
    { 'main.js': blockWith('new Worker'), 'noise-worker.js': blockWith('{ out: cells }') },
    /^Int32Array\(3\)/,
  ],
])("the manual's code for %s runs", async (_, files, expected) => {
  const library = { 'index.html': BARE_PAGE, 'laplace-dp.js': readFileSync('dist/laplace-dp.js') }
  const site = await serve(new Map(Object.entries({ ...library, ...files })))
  onTestFinished(site.close)
  const page = await newPage()
  const logged = []
  page.on('console', (message) => logged.push(message.text()))
  await page.goto(site.url)
  await expect.poll(() => logged, { timeout: 90_000 }).toContainEqual(expect.stringMatching(expected))
})
