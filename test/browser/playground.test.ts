import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import Papa from 'papaparse'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { buildSite } from '../../demo/site.js'
import { type Site, serve } from '../../scripts/web/server.js'
import { parseRelease } from '../../src/index.js'
import { useChromium } from '../helpers/browser.js'
import { run } from '../package/shell.js'

const { newPage } = useChromium()
let site: Site
beforeAll(async () => {
  site = await serve(await buildSite())
})
afterAll(() => site.close())

async function open(options = {}) {
  const page = await newPage(options)
  await page.goto(site.url)
  return page
}

async function load(page, text, name = 'visits.csv') {
  await page.setInputFiles('#file', { name, mimeType: 'text/csv', buffer: Buffer.from(text) })
  await page.getByText(name).waitFor()
}

async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: button }).click()])
  return readFileSync(await file.path(), 'utf8')
}

/** The chart's rows: key, true count and released count. */
const chartOf = (page) =>
  page.$$eval('#bars tr', (rows) => rows.map(({ cells }) => [0, 2, 3].map((at) => cells[at].textContent)))
const numberOf = (text) => Number(text.replace('−', '-').replaceAll(',', ''))

test('the keyboard moves ε, and the download holds just what the chart shows as released', async () => {
  const page = await open()
  expect(await page.textContent('#backend')).toBe('WebAssembly')
  const reached = []
  for (let stop = 0; stop < 11; stop++) {
    await page.keyboard.press('Tab')
    reached.push(await page.evaluate(() => document.activeElement.id))
    if (reached.at(-1) === 'epsilon') await page.keyboard.press('Home')
  }
  expect(reached.join(' ')).toBe(
    'release-link benchmark-link choose sample column unit keys epsilon download-csv download-json again',
  )
  expect(await page.locator('#guarantee, #scale, #error').allTextContents()).toEqual(['ε = 0.01', '100', '± 300'])

  const chart = await chartOf(page)
  expect(chart.reduce((sum, [, truth]) => sum + numberOf(truth), 0)).toBe(1200)
  // All ten counts come through unchanged once in 10²³ runs.
  expect(chart.some(([, truth, released]) => truth !== released)).toBe(true)
  const rows = chart.map(([key, , released]) => [key, numberOf(released)])
  expect(await download(page, 'Download CSV')).toBe(`key,value\n${rows.join('\n')}\n`)
  const result = parseRelease(await download(page, 'Download JSON'))
  expect([result.epsilon, Array.from(result.rows(), Object.values)]).toEqual([0.01, rows])
})

test('keys that hold HTML or formulas stay text, a rare key is withheld, and nothing is sent', async () => {
  const page = await open()
  const requests = []
  page.on('request', (request) => request.url().endsWith('/icon.svg') || requests.push(request.url()))
  const keys = ['-5', '</th><img src=x onerror="document.title=1">', '<b>bold</b> &amp;', '=1+1', '__proto__', 'a;=1']
  const rows = [...keys.flatMap((key) => Array(50).fill([key])), ['one person']]
  await load(page, Papa.unparse([['<i>page</i>'], ...rows], { quotes: true }), '<u>file.csv')
  await page.press('#epsilon', 'End')

  const chart = await chartOf(page)
  expect(chart.map(([key, truth]) => [key, truth]).sort()).toEqual(
    [...keys.map((key) => [key, '50']), ['one person', '1']].sort(),
  )
  expect(await page.textContent('#key-name')).toBe('<i>page</i>')
  expect(await page.locator('main :is(img, b, u), main .chart i').count()).toBe(0)
  expect(await page.textContent('#guarantee')).toBe('ε = 10, δ = 1e-6')

  // The rare key is released with probability under δ.
  expect(chart).toContainEqual(['one person', '1', 'withheld'])
  const written = Papa.parse(await download(page, 'Download CSV'), { skipEmptyLines: true, delimiter: ',' }).data
  expect(written.map(([key]) => key)).toEqual(['key', ...keys.with(3, "'=1+1")])
  expect(requests).toEqual([])
  expect(await page.evaluate(() => fetch('index.html').catch((error) => error.name))).toBe('TypeError')
})

test('a dropped file is capped by person, and a listed key with no rows is released too', async () => {
  const page = await open()
  await page.evaluate(
    (text) => {
      const dataTransfer = new DataTransfer()
      dataTransfer.items.add(new File([text], 'dropped.csv'))
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
    },
    `value;user\n${'home;ann\n'.repeat(100)}home;bob\nhome;\nother;bob\n`,
  )
  await page.getByText('dropped.csv').waitFor()
  await page.selectOption('#unit', 'Each user')
  await page.fill('#cap', '2')
  await page.fill('#keys', 'home\nshop')
  await page.press('#epsilon', 'End')

  // At scale 0.2, noise of 5 or more comes once in 10¹⁰ runs.
  const near = (count) => ({ asymmetricMatch: (text) => Math.abs(numberOf(text) - count) < 5 })
  expect(await chartOf(page)).toEqual([
    ['home', '102', near(3)],
    ['shop', '0', near(0)],
  ])
  expect(await page.textContent('#notes')).toMatch(
    /cap left out 98 rows.*unlisted key: 1 row.*nobody to protect: 1 row/,
  )

  await page.fill('#cap', '0')
  expect(await page.textContent('#release-problem')).toContain('whole number')
  expect(await page.isVisible('#download-csv')).toBe(false)
  await page.selectOption('#unit', 'Each row')
  expect(await page.inputValue('#cap')).toBe('1')
})

test('the first row of a file with no header is in neither download', async () => {
  const page = await open()
  await load(page, `secret-illness,secret-name\n${Array.from({ length: 50 }, (_, at) => `flu,p${at}\n`).join('')}`)
  await page.selectOption('#unit', { index: 2 })
  await page.press('#epsilon', 'End')
  for (const button of ['Download CSV', 'Download JSON']) {
    const text = await download(page, button)
    expect(text).toContain('flu')
    expect(text).not.toContain('secret')
  }
})

test('a header that looks like a row is pointed out', async () => {
  const page = await open()
  await load(page, 'flu,ann\ncold,bob\nflu,cid\n')
  expect(await page.textContent('#file-problem')).toMatch(/^Line 1 was read as the header, but it looks like a row/)
  await load(page, 'illness,name\nflu,ann\ncold,bob\nflu,cid\n', 'mended.csv')
  expect(await page.textContent('#file-problem')).toBe('')
})

test('the names alone pick the first column to count, and numbers are charted in order', async () => {
  const page = await open()
  await load(page, 'user_id,time,score,city\n1,9,1,a\n1,9,1,b\n2,8,1,a\n', 'same.csv')
  expect(await page.textContent('#key-name')).toBe('score')
  await load(page, 'score\nnone\n0.5\n-1\n10\n0.25\n-2\n', 'varied.csv')
  expect((await chartOf(page)).map(([key]) => key)).toEqual(['-2', '-1', '0.25', '0.5', '10', 'none'])
})

test('the files that --out writes work when opened from their folder', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-site-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  run('.', process.execPath, '--import', 'tsx', 'demo/serve.ts', '--out', folder)
  const page = await newPage()
  await page.goto(pathToFileURL(join(folder, 'index.html')).href)
  expect(await chartOf(page)).toHaveLength(10)
  await page.click('#benchmark-link')
  await page.click('#run')
  expect(await page.textContent('#benchmark-problem')).toContain('Serve the page over HTTP')
})

test('a bad file is explained, and the last good data stays', async () => {
  const page = await open()
  const before = await chartOf(page)
  await load(page, 'a,b\n1,2\n3\n')
  expect(await page.textContent('#file-problem')).toMatch(/^visits.csv was not loaded. Line 3 of the file has 1 field/)
  expect(await chartOf(page)).toEqual(before)
})

test('it fits a phone, with long names too, and follows dark mode', async () => {
  const page = await open({ viewport: { width: 320, height: 640 }, colorScheme: 'dark' })
  const long = 'w'.repeat(300)
  await load(page, `${long},b\n${long},1\n`, `${long.slice(200)}.csv`)
  const { scrollWidth, background } = await page.evaluate(() => ({
    scrollWidth: document.documentElement.scrollWidth,
    background: getComputedStyle(document.documentElement).backgroundColor,
  }))
  expect(scrollWidth).toBeLessThanOrEqual(320)
  expect(Math.max(...background.match(/\d+/g).map(Number))).toBeLessThan(50)
})

test('the second view times every contender in this browser', async () => {
  const page = await open()
  await page.press('#benchmark-link', 'Enter')
  // A key press does not wait for its target to be shown.
  await page.locator('#run').waitFor()
  await page.press('#run', 'Enter')
  await page.locator('#run:not([aria-disabled])').waitFor({ timeout: 0 })

  expect(await page.textContent('#benchmark-problem')).toBe('')
  expect(await page.isVisible('#release-view')).toBe(false)
  const rows = await page.locator('#timings tbody tr').allTextContents()
  expect(rows).toHaveLength(12)
  for (const row of rows) expect(row).toMatch(/^[A-Z][\w ,-]+\d[\d.,]*×$/)
}, 600_000)
