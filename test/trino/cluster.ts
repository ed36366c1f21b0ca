import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { trinoRunner } from './client.js'

const LOOPBACK = '127.0.0.1'
const PLUGINS = ['memory', 'tpch']
const START_LIMIT_MS = 600_000
const JVM_FLAGS = [
  '-server',
  '-Xmx1500M',
  '-Xmn500M',
  '-Xss4M',
  // G1 collects on threads of its own, which a small machine has no core for.
  '-XX:+UseSerialGC',
  // Each query makes dozens of classes.
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
  '-XX:MetaspaceSize=512M',
  '-XX:+ExitOnOutOfMemoryError',
  // The queries are small, so compiling them well takes longer than it saves.
  '-XX:TieredStopAtLevel=1',
  '-XX:ReservedCodeCacheSize=256M',
  '-Djdk.attach.allowAttachSelf=true',
  '-Djava.net.preferIPv4Stack=true',
  '-Dfile.encoding=UTF-8',
]

interface TrinoNode {
  name: string
  child: ChildProcess
  log: string
}

/** Runs `use` against a coordinator and a worker on loopback, and stops both however it ends. */
export async function withCluster(
  prefix: string,
  signal: AbortSignal,
  use: (server: string) => Promise<void>,
): Promise<void> {
  // The client obeys `http_proxy`, here and in child processes, and nothing must come between it and loopback.
  process.env.no_proxy = LOOPBACK
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-trino-'))
  const nodes: TrinoNode[] = []
  // Their data is thrown away, so there is nothing for a gentler signal to save.
  const kill = (): void => {
    for (const { child } of nodes) child.kill('SIGKILL')
  }
  process.on('exit', kill)
  try {
    mkdirSync(join(folder, 'plugin'))
    for (const name of PLUGINS) symlinkSync(join(prefix, 'opt/trino-server/plugin', name), join(folder, 'plugin', name))
    const [coordinatorPort, workerPort] = await freePorts(2)
    const server = `http://${LOOPBACK}:${coordinatorPort}`
    const shared = {
      'discovery.uri': server,
      'plugin.dir': join(folder, 'plugin'),
      'tracing.enabled': false,
      'http-server.log.enabled': false,
      // The tables are tiny, so a second driver on a node would only be one more to set up.
      'task.concurrency': 1,
      // By default every query's plan and statistics stay in memory for 15 minutes.
      'query.min-expire-age': '1m',
      'query.max-history': 20,
    }
    nodes.push(
      startNode(prefix, folder, 'coordinator', {
        ...shared,
        coordinator: true,
        'http-server.http.port': coordinatorPort,
        'web-ui.enabled': false,
        // Both nodes hold rows, so that one unit's rows really are on two of them.
        'node-scheduler.include-coordinator': true,
      }),
    )
    nodes.push(
      startNode(prefix, folder, 'worker', { ...shared, coordinator: false, 'http-server.http.port': workerPort }),
    )
    await waitForNodes(server, nodes, signal)
    await use(server)
  } finally {
    const exits = nodes.filter(isRunning).map(({ child }) => once(child, 'exit'))
    kill()
    await Promise.all(exits)
    process.off('exit', kill)
    rmSync(folder, { recursive: true, force: true })
  }
}

function startNode(prefix: string, folder: string, name: string, config: Record<string, unknown>): TrinoNode {
  const [etc, data, log] = ['etc', 'data', 'log'].map((part) => join(folder, name, part))
  mkdirSync(join(etc, 'catalog'), { recursive: true })
  mkdirSync(data)
  writeFileSync(join(etc, 'jvm.config'), `${JVM_FLAGS.join('\n')}\n`)
  writeProperties(join(etc, 'config.properties'), config)
  writeProperties(join(etc, 'node.properties'), {
    'node.environment': 'test',
    'node.id': `${name}-${randomUUID()}`,
    // Left alone, a node listens on every interface and announces the machine's own address.
    'node.bind-ip': LOOPBACK,
    'node.internal-address': LOOPBACK,
    'node.external-address': LOOPBACK,
  })
  for (const plugin of PLUGINS)
    writeProperties(join(etc, 'catalog', `${plugin}.properties`), { 'connector.name': plugin })

  const output = openSync(log, 'w')
  // The launcher replaces itself with the JVM, so this process is the node.
  const launcher = join(prefix, 'opt/trino-server/bin/launcher')
  const child = spawn(launcher, ['run', '--etc-dir', etc, '--data-dir', data], {
    stdio: ['ignore', output, output],
    env: { ...process.env, PATH: `${join(prefix, 'bin')}${delimiter}${process.env.PATH}` },
  })
  closeSync(output)
  child.on('error', (error) => writeFileSync(log, error.message))
  return { name, child, log }
}

function writeProperties(path: string, properties: Record<string, unknown>): void {
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`)
  writeFileSync(path, lines.join(''))
}

function isRunning({ child }: TrinoNode): boolean {
  return child.pid !== undefined && child.exitCode === null && child.signalCode === null
}

async function waitForNodes(server: string, nodes: TrinoNode[], signal: AbortSignal): Promise<void> {
  const run = trinoRunner(server)
  const deadline = Date.now() + START_LIMIT_MS
  for (;;) {
    await sleep(1000, undefined, { signal })
    const failed = nodes.find((node) => !isRunning(node)) ?? (Date.now() > deadline ? nodes[0] : undefined)
    if (failed)
      throw new Error(
        `The ${failed.name} did not start. Its log ends:\n${readFileSync(failed.log, 'utf8').slice(-4000)}`,
      )
    const addresses: string[] = []
    try {
      for await (const [uri] of run(`SELECT http_uri FROM system.runtime.nodes WHERE state = 'active'`)) {
        addresses.push(new URL(uri as string).hostname)
      }
    } catch {
      // It refuses connections, and then queries, until it is ready.
      continue
    }
    if (addresses.some((address) => address !== LOOPBACK))
      throw new Error(`Trino announced ${addresses.join(' and ')}.`)
    if (addresses.length === nodes.length) return
  }
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK))
  await Promise.all(servers.map((server) => once(server, 'listening')))
  const ports = servers.map((server) => (server.address() as AddressInfo).port)
  await Promise.all(servers.map((server) => once(server.close(), 'close')))
  return ports
}
