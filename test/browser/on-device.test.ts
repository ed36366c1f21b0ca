import { expect, onTestFinished, test } from 'vitest'
import { startCollector } from '../../examples/on-device/collector.js'
import { mechanism } from '../../examples/on-device/device.js'
import { useChromium } from '../helpers/browser.js'

const { newPage } = useChromium()

async function collector() {
  const started = await startCollector()
  onTestFinished(() => void started.server.close())
  return started
}

test('browsers send noised reports and nothing else, and the server adds them up', async () => {
  const { url, tally } = await collector()
  const page = await newPage()
  const sent = []
  page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON()))
  for (let visit = 0; visit < 6; visit++) {
    await page.goto(url)
    await page.selectOption('select', 'dark')
    await page.click('button')
    await page.getByText('The server got only').waitFor()
  }

  expect(mechanism.sensitivity).toBe(2)
  expect(tally).toEqual({ reports: 6, totals: sent[0].map((_, at) => sent.reduce((sum, cells) => sum + cells[at], 0)) })
  // All 24 cells come through unchanged once in 10⁸ runs.
  expect(sent).not.toEqual(Array(6).fill([0, 1, 0, 0]))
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
