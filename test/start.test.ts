import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { sharedFile } from './helpers/shared.js'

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

test('a census file gives its true counts, and released ones near them', (context) => {
  const { stdout } = start(sharedFile(context, 'acs-national2019.csv'))
  const { aggregates } = JSON.parse(readFileSync(sharedFile(context, 'truth.json'), 'utf8'))['acs-national2019.csv']
  const truth = Object.values(aggregates[0].value)
  expect(stdout).toContain('27,253 people')
  expect(countsIn(stdout, 'true')).toEqual(truth)
  // Noise of scale 2 passes 50 in one of eight cells with a probability below 1e-9.
  expect(countsIn(stdout, 'released').map((count, cell) => Math.abs(count - truth[cell]) <= 50)).toEqual(
    truth.map(() => true),
  )
})

test('a file without the columns gets a message and no release', () => {
  expect(start('LICENSE')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^(?!.*\n +at ).*"SEX"/s),
  })
})
