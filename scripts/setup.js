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

// The test runner needs `require` of ES modules, and without it fails with a message that does not say so.
if (process.env.npm_lifecycle_event === 'test' && !process.features.require_module) {
  console.error(`The tests need Node 20.19, 22.12 or a later release, but this is Node ${process.versions.node}.`)
  process.exit(1)
}
if (lastChange('node_modules/.package-lock.json') < lastChange('package-lock.json')) {
  // npm hands its flags down to scripts, so those of `npm pack --dry-run` or `npm install --global` are undone.
  run('npm ci --include=dev --ignore-scripts --no-dry-run --no-global')
}
const sources = [
  'src',
  'assembly',
  'scripts',
  'asconfig.json',
  'tsconfig.json',
  'tsconfig.build.json',
  'package-lock.json',
]
if (!existsSync('dist') || lastChange('build/finished') < Math.max(...sources.map(lastChange))) {
  run('npm run --silent build')
}
