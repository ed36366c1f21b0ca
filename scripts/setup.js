// Installs and builds whatever is missing or stale. It is plain JavaScript because it runs before any tool is installed.
import { execSync } from 'node:child_process'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'

/** @type {(path: string) => number} */
function lastChange(path) {
  if (!existsSync(path)) return 0
  const stats = statSync(path)
  const children = stats.isDirectory() ? readdirSync(path) : []
  return Math.max(stats.mtimeMs, ...children.map((name) => lastChange(join(path, name))))
}

/** @type {(command: string) => void} */
function run(command) {
  // Standard output is left to the script that follows, which may be printing JSON.
  execSync(command, { stdio: ['ignore', 2, 2] })
}

if (lastChange('node_modules/.package-lock.json') < lastChange('package-lock.json')) {
  run('npm ci --include=dev --ignore-scripts')
}
const sources = ['src', 'assembly', 'scripts', 'asconfig.json', 'package-lock.json']
if (!existsSync('dist') || lastChange('build/finished') < Math.max(...sources.map(lastChange))) {
  run('npm run --silent build')
}
