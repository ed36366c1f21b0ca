import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { BUILT, command, scratch, words } from './command.js'

test('the built command is a script, and knows its version', () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
  expect(readFileSync(BUILT, 'utf8')).toMatch(/^#!\/usr\/bin\/env node\n/)
  expect(execFileSync(process.execPath, [BUILT, '--version'], { encoding: 'utf8' })).toBe(`${version}\n`)
})

test.for(['', 'histogram', 'noise', 'accuracy'])('%s --help has examples, and fits 80 columns', async (name) => {
  const { status, stdout } = await command([name, '--help'])
  expect(status).toBe(0)
  expect(stdout).toMatch(/Examples:\n.*\n {2}laplace-dp /)
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([])
})

test('the manual lists every flag', async () => {
  const manual = ['cli', 'budget', 'publishing', 'evaluating']
    .map((page) => readFileSync(`docs/${page}.md`, 'utf8'))
    .join()
  for (const name of ['histogram', 'tabulate', 'noise', 'accuracy', 'evaluate', 'show', 'ledger']) {
    for (const flag of (await command([name, '--help'])).stdout.match(/--[a-z-]+/g)) expect(manual).toContain(flag)
  }
})

test('a library is loaded only for its own format, or for a terminal or a file', () => {
  const { file } = scratch()
  const hooks = file(
    'hooks.mjs',
    `import { appendFileSync } from 'node:fs'
     export function resolve(name, context, next) {
       if (/^(papaparse|hyparquet|@duckdb|string-width|wrap-ansi|cli-truncate|signal-exit)/.test(name)) appendFileSync(${JSON.stringify(file('loaded'))}, name)
       return next(name, context)
     }`,
  )
  const loadedFor = (input, ...flags) => {
    const log = file('loaded', '')
    const args = words([['--loader', hooks, BUILT], 'histogram --row-is-unit --epsilon 1', flags])
    execFileSync(process.execPath, args, { input, stdio: 'pipe' })
    return readFileSync(log, 'utf8')
  }
  expect(loadedFor('{"a":1}\n')).toBe('')
  expect(loadedFor('a,b\n1,2\n')).toBe('papaparse')
  expect(loadedFor('{"a":1}\n', '-o', file('out.csv'))).toBe('signal-exit')
})
