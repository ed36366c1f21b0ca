import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { onTestFinished } from 'vitest'

/**
 * Stands between a client and the test's server. `decide` sees each message of the client, and gives 'drop' to hang up
 * in its place, 'drop after' to hang up once the server has answered it, or 'stall' to pass nothing more on.
 */
export async function proxyTo(url, decide) {
  const { hostname, port } = new URL(url)
  const sockets = []
  const proxy = createServer((client) => {
    const server = connect(Number(port), hostname)
    let verdict: string | undefined
    const hangUp = () => [client, server].map((socket) => socket.destroy())
    sockets.push(client, server)
    for (const socket of [client, server]) socket.setNoDelay().on('error', hangUp).on('close', hangUp)
    client.on('data', (bytes) => {
      verdict ??= decide(bytes.toString('latin1'))
      if (verdict === 'drop') hangUp()
      else if (verdict !== 'stall') server.write(bytes)
    })
    server.on('data', (bytes) => (verdict === 'drop after' ? hangUp() : client.write(bytes)))
  }).listen(0, '127.0.0.1')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    proxy.close()
  })
  await once(proxy, 'listening')
  return url.replace(`:${port}/`, `:${proxy.address().port}/`)
}
