import { readFileSync } from 'node:fs'
import { afterAll, beforeEach, onTestFinished } from 'vitest'
import { findChromium, launchChromium, NO_CHROMIUM } from '../../scripts/web/chromium.js'
import { BARE_PAGE, serve } from '../../scripts/web/server.js'

/** Gives the tests of one file or suite a shared browser. With none they skip and say so, but in CI they fail. */
export function useChromium() {
  let browser: ReturnType<typeof launchChromium> | undefined
  beforeEach((context) => {
    if (process.env.CI || findChromium()) return
    console.warn(`Skipped "${context.task.name}": ${NO_CHROMIUM}`)
    context.skip(NO_CHROMIUM)
  })
  afterAll(() => browser?.then((running) => running.close()))

  /** A blank page that closes with the test. An error that it leaves uncaught fails the test. */
  async function newPage(options = {}) {
    browser ??= launchChromium()
    const page = await (await browser).newPage(options)
    page.setDefaultTimeout(90_000)
    const errors = []
    page.on('pageerror', (error) => errors.push(error))
    onTestFinished(async () => {
      await page.close()
      if (errors.length > 0) throw errors[0]
    })
    return page
  }

  /**
   * Gives the result of `script(library)`, run by a plain module script on the self-contained file. What the debugger
   * evaluates may be exempt from a content security policy, so the page runs it itself.
   */
  async function run(script, { headers = {}, files = {}, before = () => {} } = {}) {
    const contents = {
      'index.html': BARE_PAGE,
      'before.js': `(${before})()`,
      'main.js': `import './before.js'; import * as library from './laplace-dp.js'; globalThis.result = (${script})(library)`,
      'laplace-dp.js': readFileSync(new URL('../../dist/laplace-dp.js', import.meta.url)),
      ...files,
    }
    const site = await serve(new Map(Object.entries(contents)), headers)
    onTestFinished(site.close)
    const page = await newPage()
    await page.goto(site.url, { timeout: 0 })
    return page.evaluate(() => globalThis.result)
  }

  return { newPage, run }
}
