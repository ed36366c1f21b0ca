// test/postgres runs the rest on a real server.
import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { failure } from '../command.js'

const input = 'key,n\na,1\n'
const NOISE = 'noise --keys-are-public --by key --column n --sensitivity 1'
const spend = (ledger, epsilon, ...rest) => [NOISE, ['--ledger', ledger], `--epsilon ${epsilon}`, ...rest]

/** The address of a server that hangs up on everyone. */
async function rudeServer() {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return `127.0.0.1:${server.address().port}`
}

test('no message holds the password, wherever the URL is put', async () => {
  const host = await rudeServer()
  const url = `postgres://me:hunter2@${host}/db`
  const runs = [
    [1, 'Cannot read the account', spend(url, 1, '--account a')],
    [1, 'Cannot read the account', spend(`postgresql://me@${host}/db?password=hunter2`, 1, '--account a')],
    [1, 'Cannot read the account', [['ledger', url], '--account a']],
    [2, 'needs --account', spend(url, 1)],
    [2, '%2F', spend(`postgres://${host}/hunter2@${host}/db`, 1, '--account a')],
    [2, 'starts with postgres://', spend(url.replace('postgres', 'mysql'), 1)],
    [2, 'starts with postgres://', spend(url.replace('//', '/'), 1)],
    [2, 'unknown option', [NOISE, '--epsilon 1', [`--ledgr=${url}`]]],
    [2, 'unknown command', [[url]]],
    [2, '--budget', [NOISE, '--epsilon 1', ['--budget', url]]],
    [1, 'Cannot read', [NOISE, '--epsilon 1', [url]]],
  ]
  for (const [status, text, args] of runs) {
    const message = await failure(status, args, { input })
    expect(message).toContain(text)
    expect(message).not.toContain('hunter2')
  }
})

test('without pg, the message says what to install', async () => {
  vi.doMock('pg', () => Promise.reject(new Error('not found')))
  onTestFinished(() => vi.doUnmock('pg'))
  const args = spend(`postgres://${await rudeServer()}/db`, 1, '--account a')
  expect(await failure(1, args, { input })).toContain('npm install pg')
})
