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

/** Clones with the setting that Git for Windows has by default, which asks for CRLF line ends. */
export function clone(repository: string, folder: string): void {
  run(repository, 'git', 'clone', '--quiet', '--config', 'core.autocrlf=true', '.', folder)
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

/** Makes a project that has nothing but the given dependencies. */
export function makeProject(folder: string, dependencies = {}): void {
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module', dependencies }))
}

/** Adds small programs that use the package. */
export function addConsumer(folder: string): void {
  cpSync(join(CHECKOUT, 'test/package/consumer'), folder, { recursive: true })
}
