import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'

const start = (...files) =>
  spawnSync(process.execPath, ['--import', 'tsx', 'examples/start/main.ts', ...files], { encoding: 'utf8' })
const countsIn = (output, label) =>
  [...output.matchAll(new RegExp(`${label} +(-?[\\d,]+)`, 'g'))].map((match) => Number(match[1].replaceAll(',', '')))

test('with no file it releases a sample that it calls synthetic', () => {
  const { stdout, status } = start()
  expect(status).toBe(0)
  expect(stdout).toMatch(
    /synthetic.*ε = 0\.5, on the wasm back end.*Only the released counts may be published.*one-liner/s,
  )
  expect(countsIn(stdout, 'true').reduce((sum, count) => sum + count)).toBe(400)
})

test('a file without the columns gets a message and no release', () => {
  expect(start('LICENSE')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^(?!.*\n +at ).*"SEX"/s),
  })
})
