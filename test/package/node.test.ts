import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { expect, onTestFinished, test } from 'vitest'
import { run } from './shell.js'

test('noise does not repeat between starts of a snapshot that had drawn some', () => {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-snapshot-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const contents = `
    const sums = require('laplace-dp').laplaceMechanism({ epsilon: 1, sensitivity: 1 })
    const draw = () => [sums.release(0), sums.release(0), ...sums.release([0, 0])]
    draw()
    require('node:v8').startupSnapshot.setDeserializeMainFunction(() => console.log(JSON.stringify(draw())))`
  const outfile = join(folder, 'entry.js')
  buildSync({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    platform: 'node',
    outfile,
    logLevel: 'error',
  })
  const node = (...args) => run(folder, process.execPath, '--snapshot-blob', 'snapshot.blob', ...args)
  node('--build-snapshot', outfile)

  // Two of eight honest draws are equal about once in five million runs.
  expect(new Set([...JSON.parse(node()), ...JSON.parse(node())]).size).toBe(8)
})
