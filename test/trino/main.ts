// `npm run test:trino`: runs the SQL cases and the example on a Trino of two nodes. Arguments go to Vitest.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { withCluster } from './cluster.js'
import { findOrInstallTrino } from './install.js'

async function runNode(args: string[], server: string, signal: AbortSignal): Promise<void> {
  const env = { ...process.env, TRINO_SERVER: server }
  const [status] = await once(spawn(process.execPath, args, { stdio: 'inherit', env, signal }), 'exit')
  if (status !== 0) throw new Error(`${args.join(' ')} failed.`)
}

try {
  const prefix = findOrInstallTrino()
  const interruption = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort())
  const { signal } = interruption
  console.log('Starting a Trino coordinator and a worker on 127.0.0.1')
  await withCluster(prefix, signal, async (server) => {
    const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/trino/vitest.config.ts']
    await runNode([...vitest, ...process.argv.slice(2)], server, signal)
    await runNode(['--import', 'tsx', 'examples/trino/main.ts'], server, signal)
  })
} catch (error) {
  console.error((error as Error).message)
  process.exitCode = 1
}
