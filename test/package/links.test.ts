import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { CHECKOUT } from './installs.js'
import { deadLinks } from './links.js'

test('every link in the pages that are shipped leads to something that is shipped', () => {
  expect(deadLinks(CHECKOUT)).toEqual([])
})

test('a link is dead if its file is absent or not shipped, or lacks the heading', () => {
  const root = mkdtempSync(join(tmpdir(), 'laplace-dp-links-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  mkdirSync(join(root, 'docs'))
  const files = {
    'package.json': '{ "files": ["docs"] }',
    'unshipped.ts': '',
    'README.md': '# Top\n[a](docs/a.md#the-out-option) [b](docs/a.md#top) ![c](absent.png) [d](https://example.org)',
    'docs/a.md': '## The `out` option\n[e](../README.md#top) [`f`](../unshipped.ts) `calls[0](x)` [g](#absent)',
  }
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text)
  expect(deadLinks(root)).toEqual([
    'README.md: docs/a.md#top',
    'README.md: absent.png',
    'docs/a.md: ../unshipped.ts',
    'docs/a.md: #absent',
  ])
})
