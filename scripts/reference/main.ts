// `npm run reference` writes docs/reference/ and plan.schema.json from the types and their doc comments. With `--check` it
// only says whether they are current.
// Either way it fails if a public name has no doc comment, or a public signature has a type that cannot be imported.
import { execFileSync, execSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'

const PAGES = 'docs/reference'
const SCHEMA = 'plan.schema.json'
const BIOME = 'node_modules/@biomejs/biome/bin/biome'
const TOOLS = 'build/reference-tools'
const FRESH_PAGES = 'build/reference'
const TOTAL = /Found \d+ errors and \d+ warnings/
/** A field of an unnamed object type, such as `{ column, sensitivity }`, is described by the comment on what holds it. */
const INLINE_FIELD = /\.__type\.\w+ \(Property\).* does not have any documentation/
/** The options of a release are a union that only rules combinations out, so they are shown as one list. */
const MERGED_UNION = /@interface on a union type|(rowIsUnit|unit|counted|max\w+) has multiple declarations/

const read = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, 'utf8') : undefined)
const list = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : [])

function installTools(): void {
  const isInstalled = read(`${TOOLS}/package-lock.json`) === read('scripts/reference/package-lock.json')
  if (!isInstalled) rmSync(TOOLS, { recursive: true, force: true })
  cpSync('scripts/reference', TOOLS, { recursive: true })
  if (!existsSync(`${TOOLS}/node_modules/.package-lock.json`)) {
    execSync('npm ci --ignore-scripts', { cwd: TOOLS, stdio: 'inherit' })
  }
}

/** Writes the fresh pages, and gives TypeDoc's warnings. Told to treat those as errors, it would write no pages. */
function generate(): string[] {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
  const entries = Object.values<{ import?: string }>(exports).flatMap((entry) =>
    entry.import ? [entry.import.replace(/^\.\/dist\/esm(.+)\.js$/, 'src$1.ts')] : [],
  )
  rmSync(FRESH_PAGES, { recursive: true, force: true })
  const settings = ['--options', `${TOOLS}/typedoc.json`, '--tsconfig', 'tsconfig.build.json', '--out', FRESH_PAGES]
  const typedoc = `${TOOLS}/node_modules/typedoc/bin/typedoc`
  const { status, stdout, stderr } = spawnSync(process.execPath, [typedoc, ...settings, ...entries], {
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '1' },
  })
  const output = `${stdout}\n${stderr}`
  if (status !== 0) throw new Error(`TypeDoc failed.\n${output}`)
  return output
    .split('\n')
    .filter(
      (line) =>
        line.includes('[warning]') && ![TOTAL, INLINE_FIELD, MERGED_UNION].some((pattern) => pattern.test(line)),
    )
}

/** Biome lays out the signatures better than TypeDoc does, and the linter holds these pages to its format too. */
function format(): void {
  for (const name of list(FRESH_PAGES)) {
    const path = join(FRESH_PAGES, name)
    const command = [BIOME, 'format', `--stdin-file-path=${PAGES}/${name}`]
    writeFileSync(path, execFileSync(process.execPath, command, { input: readFileSync(path) }))
  }
}

function generateSchema(): string {
  const input = execFileSync(process.execPath, [`${TOOLS}/schema.js`])
  return execFileSync(process.execPath, [BIOME, 'format', `--stdin-file-path=${SCHEMA}`], { input, encoding: 'utf8' })
}

function stalePages(): string[] {
  const names = new Set([...list(PAGES), ...list(FRESH_PAGES)])
  return [...names].filter((name) => read(join(PAGES, name)) !== read(join(FRESH_PAGES, name)))
}

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values
installTools()
const warnings = generate()
format()
const schema = generateSchema()
if (!check) {
  writeFileSync(SCHEMA, schema)
  rmSync(PAGES, { recursive: true, force: true })
  cpSync(FRESH_PAGES, PAGES, { recursive: true })
}
const stale = [...stalePages().map((name) => join(PAGES, name)), ...(read(SCHEMA) === schema ? [] : [SCHEMA])]
if (stale.length > 0) console.error(`Out of date: ${stale.join(', ')}. Run npm run reference.`)
if (warnings.length > 0)
  console.error(`${warnings.join('\n')}\nWrite each missing doc comment, and export each such type.`)
process.exitCode = warnings.length === 0 && stale.length === 0 ? 0 : 1
