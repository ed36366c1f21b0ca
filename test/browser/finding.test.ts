import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { findChromium } from '../../scripts/web/chromium.js'

test('the browser is the one in CHROMIUM_PATH, or else one on PATH, or else none', () => {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-path-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const [onPath, chosen, absent] = ['chromium', 'other', 'absent'].map((name) => join(folder, name))
  for (const path of [onPath, chosen]) writeFileSync(path, '')
  const PATH = [absent, folder].join(delimiter)

  expect(findChromium({ PATH })).toBe(onPath)
  expect(findChromium({ PATH, CHROMIUM_PATH: chosen })).toBe(chosen)
  expect(findChromium({ PATH: absent })).toBeUndefined()
  expect(() => findChromium({ PATH, CHROMIUM_PATH: absent })).toThrow('no such file')
})
