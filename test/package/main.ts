// `npm run test:package`: installs the package outside the checkout, and uses it as its users would.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { BUNDLERS, checkBuiltSite } from './bundlers.js'
import { checkRelease } from './expected.js'
import { addConsumer, clone, installTools, makeProject, snapshot } from './installs.js'
import { deadLinks } from './links.js'
import { npmBlocks, runAsWritten, runWatched } from './readme.js'
import { run } from './shell.js'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'laplace-dp-package-')))
const [repository, tools] = [join(root, 'repository'), join(root, 'tools')]
const tool = (name) => toolPath('.bin', name)
const filters = process.argv.slice(2)
let [passes, failures] = [0, 0]

/** The tools are installed on first use, since a run of a few checks may need none. */
function toolPath(...parts: string[]): string {
  if (!existsSync(tools)) installTools(tools)
  return join(tools, 'node_modules', ...parts)
}

/** Reports one check and goes on, so that a run shows every failure. Arguments pick checks by a word of their names. */
async function check(name: string, body: () => unknown): Promise<void> {
  if (filters.length > 0 && !filters.some((word) => name.includes(word))) return
  try {
    await body()
    passes++
    console.log(`ok      ${name}`)
  } catch (error) {
    failures++
    console.log(`FAILED  ${name}\n${error.message}`)
  }
}

async function checkRuns(kind: string, project: string): Promise<void> {
  await check(`${kind}: Node releases a histogram`, () => checkRelease(JSON.parse(run(project, 'node', 'print.js'))))
  await check(`${kind}: require and import give the same names`, () => {
    for (const { entry, required, imported } of JSON.parse(run(project, 'node', 'entries.cjs'))) {
      assert.ok(imported.length > 0, `${entry} exports nothing.`)
      assert.deepEqual(required, imported)
    }
  })
  await check(`${kind}: npx laplace-dp releases a histogram`, () => {
    writeFileSync(join(project, 'pets.csv'), 'pet\ndog\ncat\ndog\n')
    writeFileSync(join(project, 'pets.txt'), 'cat\ndog\n')
    const args = 'histogram pets.csv --by pet --keys pet=pets.txt --row-is-unit --epsilon 1e9'.split(' ')
    assert.deepEqual(
      run(project, 'npx', 'laplace-dp', ...args)
        .trim()
        .split(/\r?\n/),
      ['pet,value', 'cat,1', 'dog,2'],
    )
  })
}

/** The SHA-256 of each file that was installed. */
function installedFiles(project: string): Record<string, string> {
  const installed = join(project, 'node_modules/laplace-dp')
  const paths = readdirSync(installed, { recursive: true, encoding: 'utf8' })
  const hashOf = (path) =>
    createHash('sha256')
      .update(readFileSync(join(installed, path)))
      .digest('hex')
  return Object.fromEntries(
    paths.filter((path) => statSync(join(installed, path)).isFile()).map((path) => [path, hashOf(path)]),
  )
}

async function checkContents(project: string): Promise<void> {
  const installed = join(project, 'node_modules/laplace-dp')
  await check('the manual has no dead links', () => assert.deepEqual(deadLinks(installed), []))
  await check("the loader's licence and notice are there", () => {
    const text = (name) => readFileSync(join(installed, `dist/${name}.assemblyscript-loader`), 'utf8')
    assert.match(text('LICENSE'), /Apache License/)
    assert.match(text('NOTICE'), /contributions to AssemblyScript/)
  })
  cpSync(join(project, 'types.ts'), join(project, 'types.cts'))
  for (const compiler of ['typescript', 'oldest-typescript']) {
    for (const [resolution, module, ...files] of [
      ['nodenext', 'nodenext', 'types.ts', 'types.cts'],
      ['bundler', 'esnext', 'types.ts'],
    ]) {
      await check(`${compiler} checks the types under ${resolution}`, () => {
        const settings = [
          '--noEmit',
          '--strict',
          '--target',
          'es2022',
          '--module',
          module,
          '--moduleResolution',
          resolution,
        ]
        run(project, 'node', toolPath(compiler, 'bin/tsc'), ...settings, ...files)
      })
    }
  }
  for (const [bundler, args] of Object.entries(BUNDLERS)) {
    await check(`what ${bundler} builds runs in Chromium`, () => {
      run(project, tool(bundler), ...args)
      return checkBuiltSite(join(project, 'out', bundler))
    })
  }
}

async function checkRuntimes(project: string): Promise<void> {
  for (const environment of ['node', 'jsdom']) {
    await check(`Jest requires it under ${environment}`, () => {
      const testEnvironment = toolPath(`jest-environment-${environment}`)
      const settings = { rootDir: project, testEnvironment, testRegex: String.raw`\.jest\.cjs$`, cache: false }
      run(project, tool('jest'), '--config', JSON.stringify(settings))
    })
  }
  await check('Deno runs the kernel, with no permissions', () =>
    checkRelease(JSON.parse(run(project, tool('deno'), 'run', 'print.js'))),
  )
  await check('Bun runs the kernel', () =>
    checkRelease(JSON.parse(run(project, tool('bun'), '--no-install', 'print.js'))),
  )
  await check('workerd runs the kernel', () => {
    // As Wrangler bundles: by the `workerd` condition, with each .wasm file left as a module of its own.
    const settings = ['--conditions=workerd,worker,browser', '--loader:.wasm=copy', '--asset-names=[name]']
    run(project, tool('esbuild'), 'cloudflare.js', '--bundle', '--format=esm', '--outdir=out/workerd', ...settings)
    checkRelease(JSON.parse(run(project, tool('workerd'), 'test', 'workerd.capnp')))
  })
}

/** Every DuckDB package is a prerelease, which ranges treat apart, so a real one is installed. */
function checkOldPeers(tarball: string): void {
  const project = join(root, 'old-peers')
  makeProject(project, { '@duckdb/node-api': '1.3.4-alpha.27', pg: '7.18.2' })
  run(project, 'npm', 'install')
  run(project, 'npm', 'install', tarball)
  writeFileSync(join(project, 'pets.csv'), 'pet\ndog\n')
  const args =
    'laplace-dp histogram pets.csv --by pet --keys pet=cat,dog --unit pet --max-contributions 1 --epsilon 1e9'.split(
      ' ',
    )
  assert.match(run(project, 'npx', ...args), /dog,1/)
  assert.throws(() => run(project, 'npx', ...args, '--engine', 'duckdb'), /but\s+found\s+v1\.3\./)
}

try {
  console.log(`Packing and installing in ${root}`)
  const blocks = npmBlocks()
  const packed = join(root, 'laplace-dp')
  snapshot(repository)
  clone(repository, packed)
  await check('a clone keeps its line ends', () => {
    assert.doesNotMatch(run(packed, 'git', 'ls-files', '--eol'), /^i\/lf +w\/crlf/m)
  })
  runAsWritten(blocks.pack, packed)
  const tarball = join(
    packed,
    readdirSync(packed).find((name) => name.endsWith('.tgz')),
  )
  await check('publint finds nothing', () => run(root, tool('publint'), 'run', tarball, '--strict'))
  await check('attw finds nothing', () => run(root, tool('attw'), tarball, '--no-definitely-typed'))
  for (const kind of ['tarball', 'git']) {
    const project = join(root, kind)
    makeProject(project)
    runAsWritten(blocks[kind], project)
    addConsumer(project)
    await checkRuns(kind, project)
  }
  await check('git installs the very files of the tarball', () =>
    assert.deepEqual(installedFiles(join(root, 'git')), installedFiles(join(root, 'tarball'))),
  )
  await checkContents(join(root, 'tarball'))
  await check('it installs beside old peers, and refuses an old DuckDB only on use', () => checkOldPeers(tarball))
  await checkRuntimes(join(root, 'tarball'))
  // Packing has shown that a fresh clone sets itself up, which every script does in the same way.
  for (const block of blocks.others) {
    await check(`the README's block on line ${block.line} runs`, () => runWatched(block, packed))
  }
} finally {
  rmSync(root, { recursive: true, force: true })
}
console.log(`${passes} passed and ${failures} failed, in ${Math.round(process.uptime())} s.`)
process.exitCode = failures > 0 || passes === 0 ? 1 : 0
