import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

const root = fileURLToPath(new URL('..', import.meta.url))
const examples = readdirSync(new URL('../examples', import.meta.url)).filter((name) => name.endsWith('.ts'))

test('there are examples to run', () => {
  expect(examples).toContain('marketing.ts')
})

// Each imports the build, as a user's program does. An exit code other than 0 rejects, with what it printed.
test.each(examples)('examples/%s runs and prints its results', async (name) => {
  const command = ['--import', 'tsx', `examples/${name}`]
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: root, timeout: 150_000 })
  expect(stdout.trim()).not.toBe('')
  expect(stdout).not.toMatch(/\bNaN\b|\[object Object\]/)
})
