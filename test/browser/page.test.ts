import { expect, onTestFinished, test } from 'vitest'
import { serve } from '../../scripts/web/server.js'
import { toHtml } from '../../src/files.js'
import { jsonOfPage } from '../../src/write/page/stored.js'
import { useChromium } from '../helpers/browser.js'
import { HOSTILE, hostileRelease } from '../write/pages.js'

const { newPage } = useChromium()

test('a page of hostile text runs nothing, requests nothing and fits a phone, even without its policy', async () => {
  const [result, title] = [hostileRelease(), HOSTILE.slice(0, -1).join(' ')]
  const site = await serve(new Map([['index.html', toHtml(result, { title })]]), {})
  onTestFinished(site.close)
  const page = await newPage({ bypassCSP: true, viewport: { width: 360, height: 700 } })
  const requests = []
  page.on('request', (request) => requests.push(request.url()))
  await page.goto(site.url)

  expect(requests).toHaveLength(1)
  expect(await page.title()).toBe(title)
  expect(await page.textContent('h1')).toBe(title)
  expect(await page.locator('#table-3 tbody th').allTextContents()).toEqual(
    expect.arrayContaining(HOSTILE.slice(0, -1)),
  )
  expect(await page.$$eval('script', (scripts) => scripts.map(({ type }) => type))).toEqual(['application/json'])
  expect(await page.locator('[src], [onerror], [onfocus], [href]:not([href^="#"])').count()).toBe(0)
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
  // This is the page as a browser would save it again.
  expect(JSON.parse(jsonOfPage(await page.content()) as string)).toEqual(result.toJSON())
})
