import { expect, onTestFinished, test } from 'vitest'
import { startCollector } from '../../examples/on-device/collector.js'
import { noise, REPORT } from '../../examples/on-device/device.js'
import { sumOfNoise } from '../../src/analysis/index.js'
import { useChromium } from '../helpers/browser.js'

const { newPage } = useChromium()

async function collector() {
  const started = await startCollector(0)
  onTestFinished(() => void started.server.close())
  return started
}

async function answer(page, url) {
  await page.goto(url)
  await page.selectOption('select', 'dark')
  await page.click('button')
  return page.locator('output:not(:empty)').textContent()
}

test('browsers send noised reports until their daily budget is spent, and the server adds them up', async () => {
  const { url, tally } = await collector()
  const sent = []
  for (let device = 0; device < 2; device++) {
    const page = await newPage()
    await page.clock.setFixedTime('2026-12-25T12:00:00Z')
    page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON()))
    for (const text of ['got only', 'got only', 'budget is spent']) expect(await answer(page, url)).toContain(text)
    await page.clock.setFixedTime('2026-12-26T12:00:00Z')
    expect(await answer(page, url)).toContain('got only')
  }

  expect(REPORT.sensitivity).toBe(2)
  const totals = sent[0].map((_, at) => sent.reduce((sum, cells) => sum + cells[at], 0))
  expect(tally).toEqual({ reports: 6, totals })
  // All 24 cells come through unchanged once in 10⁸ runs.
  expect(sent).not.toEqual(Array(6).fill([0, 1, 0, 0]))
  const margin = sumOfNoise(noise, 6).errorBound({ beta: 0.05, cells: 4 })
  expect(await (await fetch(`${url}totals`)).json()).toMatchObject(
    totals.map((estimate) => ({ estimate, lower: estimate - margin, upper: estimate + margin })),
  )
})

test('a device keeps its budget when the server starts again, and the page fits a phone', async () => {
  const page = await newPage({ viewport: { width: 320, height: 640 }, isMobile: true })
  await page.clock.setFixedTime('2026-12-25T12:00:00Z')
  for (const text of ['got only', 'got only', 'budget is spent']) {
    const { url, server } = await startCollector()
    try {
      expect(await answer(page, url)).toContain(text)
    } finally {
      await new Promise((resolve) => server.close(resolve).closeAllConnections())
    }
  }
  expect(await page.evaluate(() => innerWidth)).toBe(320)
})

test('where storage is denied, nothing is sent', async () => {
  const { url, tally } = await collector()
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
  const { url, tally } = await collector()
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
