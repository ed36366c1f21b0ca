// `npm run demo`: serves the playground to this machine, or writes it out for any static host.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Command } from 'commander'
import { ISOLATION_HEADERS, serve } from '../scripts/web/server.js'
import { buildSite } from './site.js'

const command: Command = new Command('npm run demo --')
  .option('--port <number>', 'the port to listen on, in place of any free one')
  .option('--out <folder>', 'write the static files there, and serve nothing')
const { port = '0', out } = command.parse().opts<{ port?: string; out?: string }>()
const files = await buildSite()

try {
  if (out === undefined) {
    const { url } = await serve(files, ISOLATION_HEADERS, Number(port))
    console.log(`The playground is at ${url}\nPress Ctrl+C to stop.`)
  } else {
    mkdirSync(out, { recursive: true })
    for (const [name, contents] of files) writeFileSync(join(out, name), contents)
    console.log(`The playground is in ${out}.`)
  }
} catch (error) {
  command.error(
    `Cannot ${out === undefined ? `listen on port ${port}` : `write to ${out}`}: ${(error as Error).message}`,
  )
}
