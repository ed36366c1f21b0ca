import { expect, onTestFinished, test } from 'vitest'
import { startCollector } from '../../examples/on-device/collector.js'
import { noise, REPORT } from '../../examples/on-device/device.js'
import { sumOfNoise } from '../../src/analysis/index.js'
import { useChromium } from '../helpers/browser.js'

const { newPage } = useChromium()

async function collector(port?: number) {
  const { url, server, tally } = await startCollector(port)
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections())
  onTestFinished(async () => void (await stop()))
  return { url, tally, stop }
}

async function answer(page, url) {
  await page.goto(url)
  await page.selectOption('select', 'dark')
  await page.click('button')
  return page.locator('output:not(:empty)').textContent()
}

test('a phone sends noised reports until its daily budget is spent, through a restart, and the server adds them up', async () => {
  const page = await newPage({ viewport: { width: 320, height: 640 }, isMobile: true })
  const sent = []
  page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON()))
  await page.clock.setFixedTime('2026-12-25T12:00:00Z')
  const earlier = await collector()
  for (let report = 0; report < 2; report++) expect(await answer(page, earlier.url)).toContain('got only')
  expect(await page.evaluate(() => innerWidth)).toBe(320)
  await earlier.stop()

  const { url, tally } = await collector()
  expect(await answer(page, url)).toContain('budget is spent')
  await page.clock.setFixedTime('2026-12-26T12:00:00Z')
  for (let report = 0; report < 2; report++) expect(await answer(page, url)).toContain('got only')

  expect(REPORT.sensitivity).toBe(2)
  const totals = sent[2].map((cell, at) => cell + sent[3][at])
  expect(tally).toEqual({ reports: 2, totals })
  // All 16 cells come through unchanged once in 200,000 runs.
  expect(sent).not.toEqual(Array(4).fill([0, 1, 0, 0]))
  const margin = sumOfNoise(noise, 2).errorBound({ beta: 0.05, cells: 4 })
  expect(await (await fetch(`${url}totals`)).json()).toMatchObject(
    totals.map((estimate) => ({ estimate, lower: estimate - margin, upper: estimate + margin })),
  )
})

test('where storage is denied, nothing is sent', async () => {
  const { url, tally } = await collector(0)
  const page = await newPage()
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException('access is denied', 'SecurityError')
    }
  })
  expect(await answer(page, url)).toMatch(/^Not sent.*denied/)
  expect(tally.reports).toBe(0)
})

test('a malformed report is refused, and changes no total', async () => {
  const { url, tally } = await collector(0)
  for (const body of [
    '[0,1,0]',
    '[0,1,0,1000000]',
    '[0,0.5,0,0]',
    '[0,"1",0,0]',
    '{',
    `[0,1,0,0${' '.repeat(2000)}]`,
  ]) {
    expect((await fetch(`${url}report`, { method: 'POST', body })).status).toBe(400)
  }
  expect(tally).toEqual({ reports: 0, totals: [0, 0, 0, 0] })
})
