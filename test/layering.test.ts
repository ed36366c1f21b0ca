import { readdirSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { buildSync } from 'esbuild'
import { expect, test } from 'vitest'

const LAYERS = [
  'base',
  'exact',
  'kernel',
  'noise',
  'sensitivity',
  'budget',
  'server',
  'columns',
  'read',
  'fit',
  'tables',
  'index',
  'write',
  'files',
  'evaluate',
  'analysis',
  'sql',
  'node',
  'cli',
  'testing',
]
const layerOf = (path) => LAYERS.indexOf(path.split(/[/.]/)[0])

const files = readdirSync('src', { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path: path.replaceAll('\\', '/'), text: readFileSync(`src/${path}`, 'utf8') }))
const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:\bfrom |^import |\bimport\()'([^']+)'/gm)].map(([, target]) => ({ path, target })),
)

test('every file is in a layer, and imports only from its own or an earlier one', () => {
  expect(files.filter(({ path }) => layerOf(path) < 0)).toEqual([])
  const local = imports.filter(({ target }) => target.startsWith('.'))
  expect(local.length).toBeGreaterThan(100)
  expect(local.filter(({ path, target }) => layerOf(posix.join(posix.dirname(path), target)) > layerOf(path))).toEqual(
    [],
  )
})

test('no files or folders import each other in a circle, at any depth', () => {
  const edges = new Map()
  for (const { path, target } of imports.filter(({ target }) => target.startsWith('.'))) {
    const [from, to] = [path, posix.join(posix.dirname(path), target)].map((file) => file.slice(0, -3).split('/'))
    const depth = from.findIndex((name, at) => name !== to[at]) + 1
    const [source, sink] = [from, to].map((names) => names.slice(0, depth).join('/'))
    edges.set(source, [...(edges.get(source) ?? []), sink])
  }
  const circles = []
  const done = new Set()
  const visit = (node, trail) => {
    if (trail.includes(node)) circles.push([...trail.slice(trail.indexOf(node)), node].join(' > '))
    else if (!done.has(node)) for (const next of new Set(edges.get(node))) visit(next, [...trail, node])
    done.add(node)
  }
  for (const node of edges.keys()) visit(node, [])
  expect(circles).toEqual([])
})

test('read/ imports nothing from Node but types', () => {
  const usesNode = ({ text }) => /'node:/.test(text.replace(/^import type .*|getBuiltinModule(\?\.)?\('node:/gm, ''))
  expect(files.filter((file) => file.path.startsWith('read/') && usesNode(file)).map(({ path }) => path)).toEqual([])
})

test('outside read/, budget/ledger/ and cli/, the one import from elsewhere is the loader', () => {
  const outside = imports.filter(
    ({ path, target }) => !target.startsWith('.') && !/^(read|budget\/ledger|cli)\//.test(path),
  )
  expect(outside).toEqual([{ path: 'kernel/backend/loader.ts', target: '@assemblyscript/loader' }])
})

test('no source uses Math.random', () => {
  expect(files.filter(({ text }) => /Math\.random\(/.test(text)).map(({ path }) => path)).toEqual([])
})

test('importing the main entry touches neither WebAssembly nor entropy', () => {
  const { outputFiles } = buildSync({
    entryPoints: ['src/index.ts'],
    bundle: true,
    packages: 'external',
    format: 'cjs',
    write: false,
  })
  const forbidden = new Proxy(() => {}, { get: (_, name) => expect.unreachable(`${String(name)} was used on import`) })
  const module = { exports: {} }
  new Function('module', 'require', 'WebAssembly', 'globalThis', 'crypto', outputFiles[0].text)(
    module,
    () => forbidden,
    forbidden,
    forbidden,
    forbidden,
  )
  expect(module.exports.laplaceMechanism).toBeTypeOf('function')
})
