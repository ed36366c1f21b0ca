// Runs or type-checks every block of code in the manual. A page's blocks run in order, in a project of its own.
import { execFile, spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { callsNpm, codeBlocks } from '../helpers/markdown.js'
import { CHECKOUT } from '../package/installs.js'
import { cleanEnvironment } from '../package/shell.js'
import { HAS_SHELL, newProject, READERS_FILES, withQuickNpx } from './project.js'

const RUN_SQL = `import { DuckDBInstance } from '@duckdb/node-api'
  await (await (await DuckDBInstance.create()).connect()).run(process.argv[1])`
const COMMANDS = {
  js: (code) => [process.execPath, '--input-type=module', '--eval', code],
  sh: (code) => ['bash', '-euo', 'pipefail', '-c', withQuickNpx(code)],
  sql: (code) => [...COMMANDS.js(RUN_SQL), '--', code],
}
/** These show data or output, and are not code. */
const NOT_CODE = ['text', 'csv', 'json']

/** The pages that other tests run, with the blocks that those tests know of. */
const RUN_ELSEWHERE = {
  'docs/choosing.md': ['sh', 'sh', 'js'], // test/tables/choose/recipe.test.ts
  'docs/recipes/browser.md': ['html', 'js', 'js'], // test/browser/manual.test.ts
}

// docs/reference is left out: its blocks are signatures, which are generated from code that compiles.
const pages = ['', 'docs/', 'docs/recipes/'].flatMap((folder) =>
  readdirSync(join(CHECKOUT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => folder + name),
)
const allBlocks = pages
  .flatMap((page) => codeBlocks(join(CHECKOUT, page)).map((block) => ({ page, ...block })))
  .filter(({ language }) => !NOT_CODE.includes(language))
// test/package/readme.ts runs the README's blocks that call npm.
const blocks = allBlocks.filter(
  (block) => !(block.page in RUN_ELSEWHERE || (block.page === 'README.md' && callsNpm(block))),
)
const runnable = blocks.filter((block) => block.language in COMMANDS && !callsNpm(block))
const typed = blocks.filter(({ language }) => language === 'ts')

test('every block is run or type-checked', () => {
  expect(new Set(runnable.map(({ language }) => language))).toEqual(new Set(Object.keys(COMMANDS)))
  expect(blocks.filter((block) => !runnable.includes(block) && !typed.includes(block))).toEqual([])
  for (const [page, languages] of Object.entries(RUN_ELSEWHERE)) {
    const found = allBlocks.filter((block) => block.page === page).map(({ language }) => language)
    expect(found, page).toEqual(languages)
  }
})

test('every npm script that a page names exists', () => {
  const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8')
  const named = pages.flatMap((page) => read(page).match(/(?<=\bnpm run )[\w:-]*\w/g) ?? [])
  expect(named).toContain('verify')
  const { scripts } = JSON.parse(read('package.json'))
  expect(named.filter((name) => !(name in scripts))).toEqual([])
})

test('the blocks that need a server pass strict TypeScript, and a wrong one would not', () => {
  const folder = newProject()
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  expect(typed).not.toEqual([])
  const files = {
    ...Object.fromEntries(typed.map(({ page, line, code }) => [`${basename(page)}-${line}.ts`, code])),
    'wrong.ts': "import { laplace } from 'laplace-dp'\nlaplace('wide')",
  }
  for (const [name, code] of Object.entries(files)) writeFileSync(join(folder, name), code)
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node'.split(' ')
  const command = [join(CHECKOUT, 'node_modules/typescript/bin/tsc'), ...flags, ...Object.keys(files)]
  const { stdout } = spawnSync(process.execPath, command, { cwd: folder, encoding: 'utf8' })
  expect(stdout.trim().split('\n')).toEqual([expect.stringMatching(/^wrong\.ts\(2,\d+\): error TS2345/)])
})

describe.for([...new Set(runnable.map(({ page }) => page))])('%s', (page) => {
  let folder: string
  beforeAll(async () => {
    folder = newProject()
    await READERS_FILES[page]?.(folder)
  })
  afterAll(() => rmSync(folder, { recursive: true, force: true }))

  test.for(runnable.filter((block) => block.page === page))(
    'the $language block on line $line runs',
    async ({ language, code }, { skip }) => {
      skip(language === 'sh' && !HAS_SHELL, 'Windows has no bash')
      skip(page === 'docs/tutorial.md' && !HAS_SHELL, 'Its sample is copied by bash, which Windows lacks')
      const [program, ...args] = COMMANDS[language](code)
      // An exit code other than 0 rejects, with what was printed.
      const options = { cwd: folder, env: cleanEnvironment, timeout: 150_000 }
      const { stdout } = await promisify(execFile)(program, args, options)
      expect(stdout).not.toMatch(/\bNaN\b|\[object Object\]/)
    },
  )
})
