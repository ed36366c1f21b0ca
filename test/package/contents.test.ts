import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { expect, test } from 'vitest'

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

test('the CommonJS build holds none of the command line', () => {
  const commandFiles = (folder) =>
    readdirSync(folder).filter((name) =>
      /from "signal-exit"|require\("signal-exit"\)/.test(readFileSync(join(folder, name), 'utf8')),
    )
  expect(commandFiles('dist/esm/chunks')).not.toEqual([])
  expect(commandFiles('dist/cjs/chunks')).toEqual([])
})

test.each(['', '/analysis', '/sql', '/testing'])(
  'laplace-dp%s bundles for a browser, with nothing from outside',
  (entry) => {
    const { metafile } = buildSync({
      stdin: { contents: `export * from 'laplace-dp${entry}'`, resolveDir: process.cwd() },
      bundle: true,
      format: 'esm',
      metafile: true,
      logLevel: 'error',
      write: false,
    })
    expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('dist/esm/'))).toEqual(['<stdin>'])
  },
)

test('the manual lists the versions that are tested', () => {
  const { vite, webpack, jest, workerd, deno, bun } = readJson('test/package/tools.json')
  const { esbuild, typescript } = readJson('package.json').devDependencies
  const major = (version) => /\d+/.exec(version)[0]
  const minor = (version) => /\d+\.\d+/.exec(version)[0]
  const rows = readFileSync('docs/platforms.md', 'utf8').matchAll(/^\| (.+?) +\| (.+?) +\|/gm)
  expect(Object.fromEntries(Array.from(rows, ([, platform, version]) => [platform, version]))).toMatchObject({
    'Vite, esbuild, webpack': [major(vite), minor(esbuild), major(webpack)].join(', '),
    Jest: major(jest),
    "Cloudflare's `workerd`": workerd.replace(/^1\.(\d{4})(\d\d)(\d\d).*/, '$1-$2-$3'),
    Deno: minor(deno),
    Bun: minor(bun),
    TypeScript: `5.7 and ${major(typescript)}`,
  })
})

test('every script that needs the build or a tool of the tests sets itself up', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'))
  const others = Object.keys(scripts).filter((name) => !scripts[name].startsWith('node scripts/setup.js'))
  expect(others).toEqual(['build', 'lint', 'format'])
})
