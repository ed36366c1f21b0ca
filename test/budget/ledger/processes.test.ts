import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, chownSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { describe, expect, onTestFinished, test } from 'vitest'
import { queryServer } from '../../../src/index.js'
import { fileLedger } from '../../../src/node.js'
import { laplaceError } from '../../helpers/errors.js'
import { scratchPath } from './scratch.js'

const HOLDER = fileURLToPath(new URL('holder.mjs', import.meta.url))
const inUse = laplaceError('LEDGER_IN_USE', 'another live process')

function start(mode, path, user = []) {
  const child = spawn(process.execPath, [HOLDER, mode, path, ...user.map(String)], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const closed = once(child, 'close')
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  const next = async () => (await lines.next()).value
  const kill = () => {
    child.kill('SIGKILL')
    return closed
  }
  onTestFinished(kill)
  const order = (letter) => {
    child.stdin.write(letter)
    return next()
  }
  return { child, closed, lines, next, kill, order }
}

async function contender(path, user?) {
  const started = start('obey', path, user)
  expect(await started.next()).toBe('ready')
  return started
}

// crashes.test.ts stops a holder at every one of its steps. These kills are real, and fall anywhere.
test('kills at random moments never leave an answer without its charge', async () => {
  const path = scratchPath()
  const answered = new Set()
  for (let kill = 0; kill < 10; kill++) {
    const holder = start('answer', path)
    expect(await holder.next()).toBe('starting')
    // One kill in five may fall while the ledger is being made, taken over or replayed.
    const lines = kill % 5 === 0 ? [] : [await holder.next()]
    await sleep(Math.random() * (kill % 5 === 0 ? 60 : 5))
    expect(await holder.kill()).toEqual([null, 'SIGKILL'])
    for await (const line of holder.lines) lines.push(line)
    // A lost charge would show here, as the next process answering the same cell again.
    expect(lines.map(Number).filter((cell) => answered.has(cell))).toEqual([])
    for (const line of lines) answered.add(Number(line))
  }

  const ledger = fileLedger(path)
  const server = queryServer(new Int32Array(200_000), { epsilon: 1, ledger })
  expect(answered.size).toBeGreaterThanOrEqual(8)
  expect([...answered].filter((cell) => server.wouldAnswer({ indices: [cell] }))).toEqual([])
  ledger.close()
})

test.each([
  ['short', 'spent.ledger'],
  ['too long for a socket', `${'é'.repeat(100)}.ledger`],
])('a live holder is respected and a killed one succeeded, at a path that is %s', async (_, name) => {
  const path = scratchPath(name)
  const holder = await contender(path)
  expect(await holder.order('L')).toBe('done')
  expect(() => fileLedger(path)).toThrow(inUse)
  expect(() => fileLedger(path)).toThrow(inUse)
  await holder.kill()
  fileLedger(path).close()
  expect(readdirSync(dirname(path))).toEqual([])
})

test.skipIf(process.platform === 'win32')('a holder that is suspended still holds, by any path', async () => {
  const path = scratchPath()
  const holder = await contender(path)
  await holder.order('L')
  holder.child.kill('SIGSTOP')
  symlinkSync(dirname(path), `${path}.folder`)
  expect(() => fileLedger(`${path}.folder/spent.ledger`)).toThrow(inUse)
  rmSync(`${path}.folder`)
})

test("of three processes that take over a killed holder's ledger at once, exactly one wins", async () => {
  const path = scratchPath()
  const rivals = await Promise.all([0, 1, 2].map(() => contender(path)))
  for (let round = 0; round < 4; round++) {
    const outcomes = await Promise.all(rivals.map((rival) => rival.order('L')))
    expect(outcomes.toSorted()).toEqual(['LEDGER_IN_USE', 'LEDGER_IN_USE', 'done'])
    const winner = outcomes.indexOf('done')
    await rivals[winner].kill()
    rivals[winner] = await contender(path)
  }
})

test('a ledger that is never closed does not keep its process alive', async () => {
  const path = scratchPath()
  expect(await start('forget', path).closed).toEqual([0, null])
  fileLedger(path).close()
})

describe.skipIf(process.platform === 'win32')('users who share a folder', () => {
  test.each([0o700, 0o770, 0o1777])('the lock is as open as a folder of mode %d, and its socket to all', (mode) => {
    const path = scratchPath()
    chmodSync(dirname(path), mode)
    const ledger = fileLedger(path)
    const [claim] = readdirSync(`${path}.lock`)
    const modes = [`${path}.lock`, join(`${path}.lock`, claim)].map((name) => statSync(name).mode & 0o7777)
    ledger.close()
    expect(modes).toEqual([mode, 0o666])
  })

  // Only root can start a process as someone else.
  test.skipIf(process.getuid?.() !== 0).each([
    ['is open to all', 0o777, 60001, 60002],
    ['is sticky', 0o1777, 60001, 60002],
    ["is their group's", 0o2770, 60001, 60002],
    ["is the second's own, after root", 0o700, 0, 60003],
  ])("one succeeds another's killed holder, where the folder %s", async (_, mode, first, second) => {
    const path = scratchPath()
    const gid = 60000
    chownSync(dirname(path), 60003, gid)
    chmodSync(dirname(path), mode)
    const [holder, successor] = await Promise.all([first, second].map((uid) => contender(path, [uid, gid])))
    expect([await holder.order('L'), await successor.order('L')]).toEqual(['done', 'LEDGER_IN_USE'])
    await holder.kill()
    expect(await successor.order('L')).toBe('done')
  })
})
