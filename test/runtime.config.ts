// `npm run test:runtime`: the tests whose outcome can differ between releases of Node.
import { readdirSync } from 'node:fs'
import { defineConfig } from 'vitest/config'
import everything from '../vitest.config.js'

/** Each starts the paths of some tests. */
// biome-ignore format: one cause a line
const STARTS = [
  // WebAssembly, Math.log, entropy, snapshots and the event loop.
  'base/', 'kernel/', 'verify/', 'noise/mechanisms', 'noise/release-async',
  // Text decoders, Unicode, time zones, streams and zlib.
  'columns/', 'read/', 'tables/keys/', 'tables/streams', 'write/',
  // Files, sockets, threads and signals.
  'budget/ledger/', 'cli/histogram', 'cli/ledger/', 'cli/output', 'cli/process', 'cli/publish/publish',
  // Loading modules and DuckDB's addon, and reading what was stored.
  'package/', 'start', 'sql/client', 'released/',
]

const files = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => path.replaceAll('\\', '/'))
const include = STARTS.flatMap((start) => {
  const found = files.filter((path) => path.startsWith(start))
  if (found.length === 0) throw new Error(`No test's path starts with test/${start}.`)
  return found.map((path) => `test/${path}`)
})

export default defineConfig({ test: { ...everything.test, include } })
