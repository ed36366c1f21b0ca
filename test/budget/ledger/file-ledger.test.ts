import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { dirname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { CHARGE } from '../../../src/base/spending.js'
import { laplaceMechanism, privacyBudget, queryServer } from '../../../src/index.js'
import { fileLedger } from '../../../src/node.js'
import { laplaceError } from '../../helpers/errors.js'
import { scratchPath } from './scratch.js'

/** Spies on a function of `node:fs` until the test ends, for modules that imported it by name too. */
function spyOnFs(name) {
  const spy = vi.spyOn(fs, name)
  syncBuiltinESMExports()
  onTestFinished(() => {
    spy.mockRestore()
    syncBuiltinESMExports()
  })
  return spy
}

const COUNTS = [4, 0, 9, 1, 1, 7]
const SETTINGS = { epsilon: 1, sensitivityLimit: 4 }
const fixture = (name) => fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url))
const damaged = (cause) => laplaceError('LEDGER_DAMAGED', cause)

function open(path, settings = {}, counts = COUNTS) {
  const ledger = fileLedger(path)
  onTestFinished(() => ledger.close())
  return { ledger, server: queryServer(counts, { ...SETTINGS, ...settings, ledger }) }
}

/** The sensitivity left in each cell, in halves. */
function room(server) {
  const fits = (cell, halves) => server.wouldAnswer({ weights: COUNTS.map((_, at) => (at === cell ? halves / 2 : 0)) })
  return COUNTS.map((_, cell) => [8, 7, 6, 5, 4, 3, 2, 1, 0].find((halves) => fits(cell, halves)))
}

function askEveryKind(server) {
  server.ask({ range: [0, 3] })
  server.ask({ indices: [5, 2] }, { epsilon: 0.125 })
  server.ask({ weights: [0, -1.5, 0, 0.5, 0, 0] })
  server.ask({ weights: [0, 9, 0, 0, 0, 0] })
  server.ask({ partition: [0, -1, 1, -1, -1, -1] })
  server.ask({ compute: () => 0, sensitivity: 0.5 })
}
const ROOM_AFTER_EVERY_KIND = [3, 2, 2, 6, 7, 6]

function saved(bytes) {
  const path = scratchPath()
  fs.writeFileSync(path, bytes)
  return path
}

describe('resuming', () => {
  test('a restart resumes the same loads, and the file holds nothing about the data', () => {
    const path = scratchPath()
    const first = open(path, {}, [1, 2, 3, 4, 5, 6])
    askEveryKind(first.server)
    first.ledger.close()
    expect(fs.readdirSync(dirname(path))).toEqual(['spent.ledger'])
    expect(fs.readFileSync(path, 'utf8')).toBe(fixture('server-v1.ledger').toString())
    const { server } = open(pathToFileURL(path))
    expect([room(server), server.jointSensitivity]).toEqual([ROOM_AFTER_EVERY_KIND, 3])
  })

  test('files of version 1 are read', () => {
    expect(room(open(saved(fixture('server-v1.ledger'))).server)).toEqual(ROOM_AFTER_EVERY_KIND)
    const ledger = fileLedger(saved(fixture('budget-v1.ledger')))
    const budget = privacyBudget({ epsilon: 1, delta: 1e-6, ledger })
    expect([budget.epsilonSpent, budget.deltaSpent]).toEqual([0.3, 4e-7])
    expect(() => budget[CHARGE](0.1, 7e-7)).toThrow(laplaceError('BUDGET_EXCEEDED'))
    ledger.close()
  })

  test('a file of version 1 changes its version only for a new field, and keeps every charge as it was', () => {
    const old = fixture('server-v1.ledger').toString()
    const path = saved(old)
    const first = open(path)
    first.server.ask({ compute: () => 0, sensitivity: 0.5 })
    expect(fs.readFileSync(path, 'utf8')).toMatch(/^laplace-dp ledger 1\n/)
    first.ledger.close()
    open(path, { dataset: 'visits' })
    const text = fs.readFileSync(path, 'utf8')
    expect(text).toMatch(/^laplace-dp ledger 2\n/)
    expect(text).toContain(old.slice(old.indexOf('{')))
  })

  test('a charge longer than one read is resumed', () => {
    const path = scratchPath()
    const counts = new Int32Array(30_000)
    const first = open(path, {}, counts)
    first.server.ask({ weights: Array.from(counts, (_, cell) => (cell + 1) / 10_000) })
    first.ledger.close()
    expect(open(path, {}, counts).server.jointSensitivity).toBe(3)
  })

  test('a last record torn at any byte is survived, and later charges are kept', () => {
    const whole = fixture('server-v1.ledger')
    const lastLine = whole.lastIndexOf('\n', -2) + 1
    const path = scratchPath()
    for (let length = lastLine; length < whole.length; length++) {
      // After a power cut, the unwritten end of a file may read as zeros.
      fs.writeFileSync(
        path,
        Buffer.concat([whole.subarray(0, length), Buffer.alloc(length % 2 && whole.length - length)]),
      )
      const expected = length === whole.length - 1 ? 3 : 2.5
      const { server, ledger } = open(path)
      expect(server.jointSensitivity).toBe(expected)
      server.ask({ range: [0, 6] })
      ledger.close()
      const again = open(path)
      expect(again.server.jointSensitivity).toBe(expected + 1)
      again.ledger.close()
    }
  })
})

describe('damage is refused, and the file is left alone', () => {
  const whole = fixture('server-v1.ledger')
  const text = whole.toString()
  const lines = text.split(/(?<=\n)/)
  const expectRefused = (path, bytes, error) => {
    fs.writeFileSync(path, bytes)
    expect(() => open(path)).toThrow(error)
    expect(fs.readFileSync(path).equals(Buffer.from(bytes))).toBe(true)
  }

  test('any changed byte before the last newline', () => {
    const path = scratchPath()
    const refused = expect.objectContaining({ code: expect.stringMatching(/LEDGER_DAMAGED|UNSUPPORTED_VERSION/) })
    for (let at = 0; at < whole.length - 1; at++)
      expectRefused(path, Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1), refused)
  })

  test('a cut anywhere before the last record', () => {
    const path = scratchPath()
    const lastNewline = whole.lastIndexOf('\n', -2)
    for (let length = 0; length < lastNewline; length++) expectRefused(path, whole.subarray(0, length), damaged(path))
  })

  test.each([
    ['an empty file', '', damaged('empty')],
    ['another kind of file', 'region,visits\n', damaged('some other file')],
    ['a lost line', lines.toSpliced(4, 1).join(''), damaged('line 5')],
    ['a repeated line', text + lines.at(-1), damaged('line 9')],
    ['a blank line', `${text}\n`, damaged('line 9 is blank')],
    ['all charges lost', lines.slice(0, 3).join(''), damaged('cut short')],
    ['Windows line ends', text.replaceAll('\n', '\r\n'), damaged('LF line ends')],
    ['a byte-order mark', `\ufeff${text}`, damaged('byte-order mark')],
    ['a later version', text.replace('ledger 1', 'ledger 4'), laplaceError('UNSUPPORTED_VERSION', 'version 4')],
  ])('%s', (_, bytes, error) => expectRefused(scratchPath(), bytes, error))

  test.each([
    [{ epsilon: 2 }, COUNTS, 'epsilon as 1, but now it is 2'],
    [{ sensitivityLimit: 5 }, COUNTS, 'sensitivityLimit'],
    [{ maxContributions: 2 }, COUNTS, 'maxContributions'],
    [{ neighbours: 'replace' }, COUNTS, 'neighbours'],
    [{}, [1], 'cells'],
  ])('other settings: %o on %o', (settings, counts, cause) => {
    const path = saved(whole)
    expect(() => open(path, settings, counts)).toThrow(laplaceError('LEDGER_MISMATCH', cause))
    expect(room(open(path).server)).toEqual(ROOM_AFTER_EVERY_KIND)
  })

  test("a server's ledger given to a budget", () => {
    const ledger = fileLedger(saved(whole))
    expect(() => privacyBudget({ epsilon: 1, ledger })).toThrow(laplaceError('LEDGER_MISMATCH', 'queryServer'))
    expect(queryServer(COUNTS, { ...SETTINGS, ledger }).jointSensitivity).toBe(3)
    ledger.close()
  })
})

describe('while in use', () => {
  const query = { range: [0, 1] }

  test('a charge is synced before the counts are read', () => {
    const path = scratchPath()
    const { server } = open(path)
    const events = []
    spyOnFs('fdatasyncSync').mockImplementationOnce(() => events.push(fs.readFileSync(path, 'utf8').includes('spans')))
    server.ask({ compute: () => events.push('computed'), sensitivity: 1 })
    expect(events).toEqual([true, 'computed'])
  })

  test('an answer that cannot be stored is not given, remembered or charged', () => {
    const { server } = open(scratchPath(), { remember: true, dataset: 'visits' })
    spyOnFs('fdatasyncSync').mockImplementationOnce(() => {
      throw new Error('EIO: i/o error')
    })
    expect(() => server.ask(query)).toThrow(laplaceError('IO_FAILED', 'EIO'))
    expect(server.jointSensitivity).toBe(0)
    server.ask(query)
    expect(server.jointSensitivity).toBe(1)
  })

  test('a full disk gives no answer, costs nothing and leaves the file sound', () => {
    const path = scratchPath()
    const { server, ledger } = open(path)
    spyOnFs('writeFileSync').mockImplementationOnce((file, line) => {
      fs.writeSync(file, line.slice(0, 20))
      throw new Error('ENOSPC: no space left on device')
    })
    expect(() => server.ask(query)).toThrow(laplaceError('IO_FAILED', 'no space left'))
    expect(server.jointSensitivity).toBe(0)
    server.ask(query)
    ledger.close()
    expect(open(path).server.jointSensitivity).toBe(1)
  })

  test.each([
    ['removed', (path) => fs.rmSync(path), damaged('removed or replaced')],
    ['emptied', (path) => fs.truncateSync(path), damaged('cut short')],
    ['added to', (path) => fs.appendFileSync(path, 'x'), laplaceError('LEDGER_IN_USE', 'Something else')],
  ])('a file that is %s stops the answers', (_, disturb, error) => {
    const path = scratchPath()
    const { server } = open(path)
    disturb(path)
    expect(() => server.ask(query)).toThrow(error)
  })

  test('two holders that evade the lock by a hard link cannot both spend', () => {
    const path = scratchPath()
    const first = open(path)
    fs.linkSync(path, `${path}.twin`)
    const second = open(`${path}.twin`)
    second.server.ask(query)
    expect(() => first.server.ask(query)).toThrow(laplaceError('LEDGER_IN_USE'))
  })

  test('a ledger serves one owner, and a file one ledger', () => {
    const path = scratchPath()
    const { ledger } = open(path)
    expect(() => queryServer(COUNTS, { ...SETTINGS, ledger })).toThrow(laplaceError('LEDGER_IN_USE', 'already serves'))
    expect(() => fileLedger(path)).toThrow(laplaceError('LEDGER_IN_USE', 'not closed'))
    const budget = privacyBudget({ epsilon: 1 })
    expect(() => queryServer(COUNTS, { ...SETTINGS, ledger, budget })).toThrow(
      laplaceError('INVALID_OPTION', 'not both'),
    )
  })

  test('after close, nothing is released or charged', () => {
    const ledger = fileLedger(scratchPath())
    const budget = privacyBudget({ epsilon: 1, ledger })
    ledger.close()
    ledger.close()
    const mechanism = laplaceMechanism({ epsilon: 1, sensitivity: 1, budget })
    expect(() => mechanism.release(1)).toThrow(laplaceError('LEDGER_CLOSED'))
    expect(budget.epsilonSpent).toBe(0)
  })
})

test('a path that cannot hold a ledger names the cause', () => {
  const path = scratchPath()
  expect(() => fileLedger('')).toThrow(laplaceError('INVALID_OPTION', 'path'))
  expect(() => fileLedger(undefined)).toThrow(laplaceError('INVALID_OPTION', 'path'))
  expect(() => fileLedger(dirname(path))).toThrow(laplaceError('IO_FAILED', 'not a regular file'))
  expect(() => fileLedger(`${path}/absent/spent.ledger`)).toThrow(laplaceError('IO_FAILED', 'no such file'))
})

test.skipIf(process.platform === 'win32')(
  'a link leads to the same lock, and a link to nowhere starts no ledger',
  () => {
    const held = scratchPath()
    open(held)
    fs.symlinkSync(held, `${held}.link`)
    expect(() => fileLedger(`${held}.link`)).toThrow(laplaceError('LEDGER_IN_USE'))
    const path = scratchPath()
    fs.symlinkSync(`${path}.unmounted`, path)
    expect(() => fileLedger(path)).toThrow(laplaceError('IO_FAILED', 'no such file'))
  },
)

test('mustExist refuses a missing file, at once and when it is first used', () => {
  const path = scratchPath()
  const missing = laplaceError('LEDGER_MISMATCH', 'does not exist')
  expect(() => fileLedger(path, { mustExist: true })).toThrow(missing)
  expect(() => fileLedger(path, { mustexist: true })).toThrow(laplaceError('UNKNOWN_OPTION', '"mustExist"'))
  open(path).ledger.close()
  const ledger = fileLedger(path, { mustExist: true })
  fs.rmSync(path)
  expect(() => queryServer(COUNTS, { ...SETTINGS, ledger })).toThrow(missing)
  expect(fs.readdirSync(dirname(path))).toEqual([])
})

test.skipIf(process.platform === 'win32')(
  'a file that is there but cannot be reached is not replaced by a fresh one',
  () => {
    const path = scratchPath()
    const ledger = fileLedger(path)
    fs.symlinkSync(path, path)
    expect(() => queryServer(COUNTS, { ...SETTINGS, ledger })).toThrow(laplaceError('IO_FAILED', 'ELOOP'))
    expect(fs.readlinkSync(path)).toBe(path)
  },
)

describe.skipIf(process.platform === 'win32')('a path too long for a socket', () => {
  const longPath = () => scratchPath('n'.repeat(200))

  test('is reached through TMPDIR, since /tmp may be read-only', () => {
    const path = longPath()
    const folder = fs.mkdtempSync('/tmp/short-')
    onTestFinished(() => fs.rmSync(folder, { recursive: true }))
    vi.stubEnv('TMPDIR', folder)
    const linking = spyOnFs('symlinkSync')
    open(path)
    expect(dirname(linking.mock.lastCall[1])).toBe(folder)
    expect(() => fileLedger(path)).toThrow(laplaceError('LEDGER_IN_USE'))
    expect(fs.readdirSync(folder)).toEqual([])
  })

  test('is reached through /tmp if TMPDIR is too long, and is otherwise refused with the cure', () => {
    const path = longPath()
    const folder = longPath()
    fs.mkdirSync(folder)
    vi.stubEnv('TMPDIR', folder)
    const linking = spyOnFs('symlinkSync')
    fileLedger(path).close()
    expect(dirname(linking.mock.lastCall[1])).toBe('/tmp')
    linking.mockImplementationOnce(() => {
      throw new Error('EROFS: read-only file system')
    })
    expect(() => fileLedger(path)).toThrow(laplaceError('IO_FAILED', /EROFS.*set TMPDIR/))
  })
})
