// Runs the code blocks of the README and the tutorial, in order, in one folder that has the package installed.
import { execFile } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { callsNpm, codeBlocks } from './helpers/markdown.js'
import { CHECKOUT } from './package/installs.js'
import { cleanEnvironment } from './package/shell.js'

const COMMANDS = {
  js: (code) => [process.execPath, '--input-type=module', '--eval', code],
  sh: (code) => ['bash', '-euo', 'pipefail', '-c', code],
}
/** These show data or output, and are not code. */
const NOT_CODE = ['text', 'csv', 'json']

/** Windows has no bash, and lets only an administrator link to a file. */
const HAS_SHELL = process.platform !== 'win32'

const blocks = ['README.md', 'docs/tutorial.md'].flatMap((page) =>
  codeBlocks(join(CHECKOUT, page)).map((block) => ({ page, ...block })),
)
let folder: string

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), 'laplace-dp-readme-'))
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{}')
  symlinkSync(CHECKOUT, join(folder, 'node_modules/laplace-dp'), 'junction')
  if (HAS_SHELL) symlinkSync('../laplace-dp/dist/esm/cli/main.js', join(folder, 'node_modules/.bin/laplace-dp'))
  cpSync(join(CHECKOUT, 'examples'), join(folder, 'examples'), { recursive: true })
})
afterAll(() => rmSync(folder, { recursive: true, force: true }))

test('the README has code, and all of it is in a language that is run', () => {
  expect(blocks.map(({ language }) => language)).toEqual(expect.arrayContaining(Object.keys(COMMANDS)))
  expect(blocks.filter(({ language }) => !(language in COMMANDS || NOT_CODE.includes(language)))).toEqual([])
})

// test/package/readme.ts runs the blocks that call npm.
test.for(blocks.filter((block) => block.language in COMMANDS && !callsNpm(block)))(
  'the $language block on line $line of $page runs',
  async ({ language, code }, { skip }) => {
    skip(language === 'sh' && !HAS_SHELL, 'Windows has no bash')
    const [program, ...args] = COMMANDS[language](code)
    // An exit code other than 0 rejects, with what was printed.
    const { stdout } = await promisify(execFile)(program, args, {
      cwd: folder,
      env: cleanEnvironment,
      timeout: 150_000,
    })
    expect(stdout).not.toMatch(/\bNaN\b|\[object Object\]/)
  },
)
