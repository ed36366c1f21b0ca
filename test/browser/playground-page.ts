// Drives the playground as a user does. A new page costs more than most tests, so they take turns on one.
import { readFileSync } from 'node:fs'
import { afterAll, afterEach, beforeEach } from 'vitest'
import { buildSite } from '../../demo/site.js'
import { launchChromium } from '../../scripts/web/chromium.js'
import { serve } from '../../scripts/web/server.js'
import { useChromium } from '../helpers/browser.js'

const DESKTOP = { width: 1200, height: 800 }

export let page: import('playwright-core').Page
export let url: string

/** Each test starts on the sample, with nothing stored. An error that the page leaves uncaught fails the test. */
export function usePlayground() {
  // It skips the tests where there is no browser.
  useChromium()
  const errors = []
  let started: ReturnType<typeof start> | undefined

  async function start() {
    const [files, browser] = await Promise.all([buildSite(), launchChromium()])
    const site = await serve(new Map([...files, ['other.html', '<title>Elsewhere</title>']]))
    const context = await browser.newContext({ viewport: DESKTOP, permissions: ['clipboard-read', 'clipboard-write'] })
    context.setDefaultTimeout(30_000)
    context.on('weberror', (failure) => errors.push(failure.error()))
    page = await context.newPage()
    url = site.url
    return { browser, site, debug: await context.newCDPSession(page) }
  }

  beforeEach(async () => {
    started ??= start()
    const { debug } = await started
    await debug.send('Storage.clearDataForOrigin', { origin: new URL(url).origin, storageTypes: 'indexeddb' })
    if (page.viewportSize().width !== DESKTOP.width) await page.setViewportSize(DESKTOP)
    await page.goto(url)
    await settled()
  })
  afterEach(() => {
    const [error] = errors.splice(0)
    if (error) throw error
  })
  afterAll(async () => {
    const { browser, site } = (await started) ?? {}
    await browser?.close()
    site?.close()
  })
}

/** Waits until the worker has answered all that it was asked. */
export const settled = () =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        const view = document.getElementById('release-view')
        const check = () => view.ariaBusy || resolve()
        new MutationObserver(check).observe(view, { attributeFilter: ['aria-busy'] })
        check()
      }),
  )

export async function reload() {
  await page.reload()
  await settled()
}

/** Makes each change, as a pair of a control's id and its value or the label of its option. The control must be shown. */
export async function set(changes) {
  for (const change of Object.entries(changes)) {
    await page.evaluate(([id, wanted]) => {
      const control = document.getElementById(id)
      const value = [...(control.options ?? [])].find(({ text }) => text === wanted)?.value ?? control[wanted] ?? wanted
      control.value = value
      if (!control.checkVisibility() || control.value !== value) throw new Error(`Cannot set ${id} to ${wanted}.`)
      for (const type of ['input', 'change']) control.dispatchEvent(new Event(type))
    }, change)
    await settled()
  }
}

/** Presses the first button on show whose label starts so. */
async function click(label) {
  await page.evaluate((start) => {
    const shown = [...document.querySelectorAll('button')].filter((button) => button.checkVisibility())
    const button = shown.find(({ textContent }) => textContent.startsWith(start))
    if (!button) throw new Error(`There is no “${start}” among: ${shown.map(({ textContent }) => textContent)}`)
    button.click()
  }, label)
}

export async function press(...labels) {
  for (const label of labels) {
    await click(label)
    await settled()
  }
}

export async function load(text, name = 'visits.csv') {
  await page.setInputFiles('#file', { name, mimeType: 'text/csv', buffer: Buffer.from(text) })
  await settled()
}

export async function download(label) {
  const [file] = await Promise.all([page.waitForEvent('download'), click(label)])
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') }
}

/** The text of each element that is on show. */
export const shown = (selector) =>
  page.$$eval(selector, (all) => all.filter((one) => one.checkVisibility()).map(({ innerText }) => innerText))

/** All the text that is on show in these elements. */
export const textOf = async (selector) => (await shown(selector)).join('')

export const cellsOf = (selector) =>
  page.$$eval(selector, (rows) => rows.map(({ cells }) => Array.from(cells, (cell) => cell.textContent)))

/** The chart's rows: key, true figure and noisy figure. */
export const chartOf = async () => (await cellsOf('#bars tr')).map((cells) => cells.toSpliced(1, 1))

export const truthsOf = async () => Object.fromEntries(await chartOf())
