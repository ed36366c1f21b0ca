// Runs the code and the command that the playground shows, beside a file, as a user who installed the package would.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { onTestFinished } from 'vitest'

export function projectWith(fileName, contents) {
  const cwd = mkdtempSync(join(tmpdir(), 'laplace-dp-snippets-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const modules = join(cwd, 'node_modules')
  mkdirSync(modules)
  symlinkSync(resolve('.'), join(modules, 'laplace-dp'))
  writeFileSync(join(cwd, fileName), contents)
  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter)
  const env = { ...process.env, PATH, MAIN: resolve('dist/esm/cli/main.js') }
  const run = (program, ...words) => execFileSync(program, words, { cwd, env, encoding: 'utf8', stdio: 'pipe' })
  return {
    path: join(cwd, fileName),
    node: (code) => run(process.execPath, '--input-type=module', '--eval', code),
    shell: (command) => run('bash', '-c', `laplace-dp() { node "$MAIN" "$@"; }\n${command}`),
    files: () => readdirSync(cwd).sort(),
  }
}
