// Runs the code blocks of docs/choosing.md, in order, in one folder that has the package installed.
import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { parseRelease } from '../../../src/index.js'
import { BUILT, scratch } from '../../cli/command.js'
import { codeBlocks } from '../../helpers/markdown.js'
import { withQuickNpx } from '../../manual/project.js'
import { CHECKOUT } from '../../package/installs.js'
import { cleanEnvironment } from '../../package/shell.js'

// The noise is not seeded. Under the cap of about 15 that is chosen, a shop's mean has an error of about 2, so the
// judgement is left to their total. A false alarm needs a far larger cap or bound, which has a chance below 1e-4.
test.skipIf(process.platform === 'win32')(
  'the recipe goes from a file to a release, under one budget',
  async () => {
    const { folder, file } = scratch()
    mkdirSync(file('node_modules/.bin'), { recursive: true })
    file('package.json', '{}')
    symlinkSync(CHECKOUT, file('node_modules/laplace-dp'))
    symlinkSync(BUILT, file('node_modules/.bin/laplace-dp'))
    const run = (program, ...args) => promisify(execFile)(program, args, { cwd: folder, env: cleanEnvironment })
    const blocks = codeBlocks(new URL('../../../docs/choosing.md', import.meta.url))
    expect(blocks.map(({ language }) => language)).toEqual(['sh', 'sh', 'js'])

    await run('bash', '-euc', blocks[0].code)
    const { stderr } = await run('bash', '-euc', withQuickNpx(blocks[1].code))
    expect(stderr.match(/Spent so far: ε = \S+ of 1/g)).toEqual([0.1, 0.2, 1].map((e) => `Spent so far: ε = ${e} of 1`))
    const fromCommand = readFileSync(file('means.csv'), 'utf8').trim().split('\n').slice(1)
    const { stdout } = await run(process.execPath, '--input-type=module', '--eval', blocks[2].code)
    for (const means of [
      fromCommand.map((line) => Number(line.split(',')[1])),
      Array.from(parseRelease(stdout).rows(), ({ value }) => value),
    ]) {
      expect(means).toHaveLength(20)
      expect(Math.abs(means.reduce((total, mean) => total + mean) / 20 - 50)).toBeLessThan(10)
    }
  },
  180_000,
)
