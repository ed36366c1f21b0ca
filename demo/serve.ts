// `npm run demo`: serves the playground to this machine, or writes it out for any static host.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Command } from 'commander'
import { ISOLATION_HEADERS, type Site, serve } from '../scripts/web/server.js'
import { buildSite } from './site.js'

/** A browser keeps storage apart for each port, so a usual one lets the budget outlast the server. */
const USUAL_PORT = 8749

const command: Command = new Command('npm run demo --')
  .option('--port <number>', `the port to listen on (default: ${USUAL_PORT}, or else any free one)`)
  .option('--out <folder>', 'write the static files there, and serve nothing')
const { port, out } = command.parse().opts<{ port?: string; out?: string }>()
const files = await buildSite()

try {
  if (out === undefined) {
    const on = (number: number): Promise<Site> => serve(files, ISOLATION_HEADERS, number)
    const { url } = await (port === undefined ? on(USUAL_PORT).catch(() => on(0)) : on(Number(port)))
    console.log(`The playground is at ${url}\nPress Ctrl+C to stop.`)
  } else {
    mkdirSync(out, { recursive: true })
    for (const [name, contents] of files) writeFileSync(join(out, name), contents)
    console.log(`The playground is in ${out}.`)
  }
} catch (error) {
  command.error(
    `Cannot ${out === undefined ? `listen on port ${port ?? USUAL_PORT}` : `write to ${out}`}: ${(error as Error).message}`,
  )
}
