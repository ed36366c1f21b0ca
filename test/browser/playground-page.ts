// Drives the playground as a user does. Loading a page costs more than most tests, so they take turns on one.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, beforeEach } from 'vitest'
import { launchChromium } from '../../scripts/web/chromium.js'
import { serve } from '../../scripts/web/server.js'
import { useChromium } from '../helpers/browser.js'
import { run } from '../package/shell.js'

const DESKTOP = { width: 1200, height: 800 }

export let page: import('playwright-core').Page
export let url: string
/** Holds the static files. */
export let folder: string

/** Each test starts with nothing stored, and opens a file itself. An error that the page leaves uncaught fails the test. */
export function usePlayground() {
  // It skips the tests where there is no browser.
  useChromium()
  const errors = []
  let started: ReturnType<typeof start> | undefined

  async function start() {
    folder = mkdtempSync(join(tmpdir(), 'laplace-dp-site-'))
    run('.', process.execPath, '--import', 'tsx', 'demo/serve.ts', '--out', folder)
    const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))])
    const browser = await launchChromium()
    const site = await serve(new Map([...files, ['other.html', '<title>Elsewhere</title>']]))
    const context = await browser.newContext({ viewport: DESKTOP, permissions: ['clipboard-read', 'clipboard-write'] })
    context.setDefaultTimeout(90_000)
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
    if (!page.url().startsWith(url)) await reload()
    await page.evaluate(() => {
      document.getElementById('release-list').replaceChildren()
      document.getElementById('epsilon').value = 8
    })
  })
  afterEach(() => {
    const [error] = errors.splice(0)
    if (error) throw error
  })
  afterAll(async () => {
    const { browser, site } = (await started) ?? {}
    await browser?.close()
    site?.close()
    if (started) rmSync(folder, { recursive: true })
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
  await page.goto(url)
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
  // biome-ignore lint/performance/useDomNodeTextContent: it is the text as it is laid out that a user reads
  page.$$eval(selector, (all) => all.filter((one) => one.checkVisibility()).map(({ innerText }) => innerText))

/** All the text that is on show in these elements. */
export const textOf = async (selector) => (await shown(selector)).join('')

export const cellsOf = (selector) =>
  page.$$eval(selector, (rows) => rows.map(({ cells }) => Array.from(cells, (cell) => cell.textContent)))

/** The chart's rows: key, true figure and noisy figure. */
export const chartOf = async () => (await cellsOf('#bars tr')).map((cells) => cells.toSpliced(1, 1))

export const truthsOf = async () => Object.fromEntries(await chartOf())
