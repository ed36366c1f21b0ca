// `npm run demo`: serves the playground to this machine, or writes it out for any static host.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Command } from 'commander'
import { ISOLATION_HEADERS, serve } from '../scripts/web/server.js'
import { buildSite } from './site.js'

/** A browser keeps storage apart for each port, so on any other the budgets and the releases would be gone. */
const USUAL_PORT = 8749

const command: Command = new Command('npm run demo --')
  .option('--port <number>', `the port to listen on (default: ${USUAL_PORT})`)
  .option('--out <folder>', 'write the static files there, and serve nothing')
const { port, out } = command.parse().opts<{ port?: string; out?: string }>()
const files = await buildSite()

try {
  if (out === undefined) {
    const { url } = await serve(files, ISOLATION_HEADERS, Number(port ?? USUAL_PORT))
    console.log(`The playground is at ${url}\nPress Ctrl+C to stop.`)
  } else {
    mkdirSync(out, { recursive: true })
    for (const [name, contents] of files) writeFileSync(join(out, name), contents)
    console.log(`The playground is in ${out}.`)
  }
} catch (error) {
  const { message } = error as Error
  const advice = 'Free that port, or give another with --port. A browser keeps budgets and releases apart for each.'
  command.error(
    out === undefined
      ? `Cannot listen on port ${port ?? USUAL_PORT}: ${message}\n${advice}`
      : `Cannot write to ${out}: ${message}`,
  )
}
