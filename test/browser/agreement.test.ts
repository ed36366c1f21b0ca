import { expect, test } from 'vitest'
import { bundle } from '../../scripts/web/bundle.js'
import { useChromium } from '../helpers/browser.js'

const { run } = useChromium()

test.each([
  ['discrete', [0.1, 1, 10 / 3, 1000, 2 ** 30]],
  ['continuous', [2 ** -40, 1, 10 / 3, 1e6]],
])('in Chromium every rung gives the specified value of the %s law', async (kind, scales) => {
  const files = { 'laplace-dp.js': await bundle(new URL('agreement-page.ts', import.meta.url)) }
  const rows = await run(`({ compare }) => [${scales}].flatMap((scale) => compare('${kind}', scale))`, { files })

  expect(rows.filter((row) => row.wrong > 0 || row.wrongByLadder > 0)).toEqual([])
  // A rung that decided nothing would agree trivially.
  for (const backend of ['wasm', 'js']) {
    for (const name of kind === 'discrete' ? ['table', 'fixed', 'double'] : ['double', 'reserve']) {
      const decided = rows.filter((row) => row.backend === backend && row.name === name).map((row) => row.decided)
      expect(Math.max(...decided), `${backend} ${name}`).toBeGreaterThan(500)
    }
  }
})
