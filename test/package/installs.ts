import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { run } from './shell.js'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))
const readJson = (path) => JSON.parse(readFileSync(join(CHECKOUT, path), 'utf8'))

/** Commits the checkout's files to a new repository, so that changes which are not committed yet are tested too. */
export function snapshot(folder: string): void {
  const paths = run(CHECKOUT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')
  for (const path of paths)
    if (path && existsSync(join(CHECKOUT, path))) cpSync(join(CHECKOUT, path), join(folder, path))
  run(folder, 'git', 'init', '--quiet')
  run(folder, 'git', 'add', '--all')
  const settings = ['user.name=test', 'user.email=', 'commit.gpgsign=false'].flatMap((setting) => ['-c', setting])
  run(folder, 'git', ...settings, 'commit', '--quiet', '--no-verify', '--message', 'Snapshot')
}

/** Packs the checkout as it is built now, and gives the tarball's path. */
export function pack(folder: string): string {
  const name = run(CHECKOUT, 'npm', 'pack', '--silent', '--pack-destination', folder).trim().split('\n').at(-1)
  return join(folder, name)
}

/** The tools are too heavy to be dev dependencies. They lie apart, so that they cannot supply what the package lacks. */
export function installTools(folder: string): void {
  const { esbuild, typescript } = readJson('package.json').devDependencies
  // TypeScript 5.7 is the oldest that can read the declarations.
  const dependencies = {
    ...readJson('test/package/tools.json'),
    esbuild,
    typescript,
    'oldest-typescript': 'npm:typescript@~5.7',
  }
  // These three link their programs into place with a script.
  const allowScripts = { bun: true, deno: true, workerd: true }
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies, allowScripts }))
  run(folder, 'npm', 'install')
}

/** Installs the package into an empty folder, and then adds a small project that uses it. */
export function installProject(folder: string, source: string): void {
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
  run(folder, 'npm', 'install', source)
  cpSync(join(CHECKOUT, 'test/package/consumer'), folder, { recursive: true })
}
