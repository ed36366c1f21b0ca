import { spawn, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { CHARGE } from '../../../src/base/spending.js'
import { tryLock } from '../../../src/budget/ledger/lock.js'
import { standardOutput } from '../../../src/cli/output/destination.js'
import { publish } from '../../../src/cli/publish/publish.js'
import { Staging } from '../../../src/cli/publish/staging.js'
import { startSession } from '../../../src/cli/session.js'
import { BUILT, command, EXACT, failure, scratch, words } from '../command.js'
import { fileLedgerAt, hiddenIn, killed, refused } from './every-step.js'

const NOISE = 'noise --keys-are-public --by key --column n --sensitivity 1'
const COUNTS = 'histogram --row-is-unit --by n --count n=3 --epsilon 1e-9'
const input = 'key,n\na,1\n'
const posix = test.skipIf(process.platform === 'win32')
const read = (path) => fs.readFileSync(path, 'utf8')
const isRenameTo =
  (end) =>
  (name, [, to]) =>
    name === 'renameSync' && to.endsWith(end)
const keptIn = (message) => /kept in (\S+)\.\s/.exec(message)[1]

async function withLedger() {
  const { folder, file } = scratch()
  const ledger = await fileLedgerAt(folder)
  const entries = async () => JSON.parse((await command([['ledger', ...ledger], '--format json'])).stdout).entries
  return { folder, file, ledger, entries, data: file('in.csv', input) }
}

/** Runs the built command in a shell, as `"$0" "$@"` in the script. */
function inShell(script, args, cwd) {
  return spawnSync('sh', ['-c', script, process.execPath, ...words([[BUILT], args])], { cwd, input, encoding: 'utf8' })
}

describe('-o', () => {
  posix('replaces a file through its link and keeps its permissions, and gives a new file the usual ones', async () => {
    const { folder, file } = scratch()
    fs.chmodSync(file('out.csv', 'old'), 0o640)
    fs.symlinkSync(file('out.csv'), file('link.csv'))
    for (const name of ['link.csv', 'new.csv']) {
      expect(await command([NOISE, EXACT, ['-o', file(name)]], { input })).toMatchObject({ status: 0, stdout: '' })
    }
    expect(read(file('out.csv'))).toBe(input)
    const modes = ['out.csv', 'new.csv'].map((name) => fs.statSync(file(name)).mode & 0o777)
    expect(modes).toEqual([0o640, fs.statSync(file('usual', '')).mode & 0o777])
    expect(fs.readdirSync(folder).sort()).toEqual(['link.csv', 'new.csv', 'out.csv', 'usual'])
  })

  posix('never overwrites the input or the ledger, under any name', async () => {
    const { folder, file, data, ledger } = await withLedger()
    fs.symlinkSync(data, file('soft.csv'))
    fs.linkSync(data, file('hard.csv'))
    for (const output of [data, `${folder}/./in.csv`, file('soft.csv'), file('hard.csv')]) {
      expect(await failure(2, [NOISE, '--epsilon 1', [data, '-o', output]])).toContain('overwrite the input')
    }
    expect(inShell('exec "$0" "$@" < in.csv', [NOISE, '--epsilon 1 -o in.csv'].join(' '), folder).status).toBe(2)
    expect(read(data)).toBe(input)
    for (const path of [ledger[1], file('new')]) {
      expect(await failure(2, [COUNTS, ['--ledger', path, '-o', path]])).toContain('overwrite the ledger')
    }
  })

  test.each([
    ['links', (name) => name === 'linkSync', 'EPERM'],
    ['locks', (name, [path]) => name === 'mkdirSync' && path.endsWith('.lock'), 'EOPNOTSUPP'],
    ['a rename from the staged files', (name, [from]) => name === 'renameSync' && from.endsWith('-new'), 'EXDEV'],
  ])('works on a file system that refuses %s', async (_, isRefused, code) => {
    const { folder, file } = scratch()
    const result = await refused([NOISE, EXACT, ['-o', file('out.csv', 'old')]], isRefused, code, { input })
    expect(result).toMatchObject({ status: 0, wasStopped: true })
    expect([read(file('out.csv')), hiddenIn(folder)]).toEqual([input, []])
  })
})

describe('a folder', () => {
  const plan = (...names) =>
    JSON.stringify({ epsilon: 1e-9, rowIsUnit: true, tables: Object.fromEntries(names.map((n) => [n, { by: [] }])) })
  const contents = (folder) =>
    Object.fromEntries(fs.readdirSync(folder).map((name) => [name, read(join(folder, name))]))
  const drawn = expect.stringMatching(/^count\n-?\d+\n$/)

  function project() {
    const { folder, file } = scratch()
    fs.mkdirSync(file('out'))
    for (const name of ['a', 'c']) file(`out/${name}.csv`, 'old')
    const args = (names, out = 'out') => [
      'tabulate',
      [file(`${names}.json`, plan(...names)), file('in.csv', input), '-o', file(out)],
    ]
    return { folder, file, args, out: file('out') }
  }

  test('is left as it was if a table cannot be written or renamed', async () => {
    const { file, args, out } = project()
    for (const isRefused of [(name) => name === 'truncate', isRenameTo('c.csv')]) {
      expect((await refused(args('abc'), isRefused)).status).toBe(1)
      expect(contents(out)).toEqual({ 'a.csv': 'old', 'c.csv': 'old' })
      expect((await refused(args('abc', 'new/out'), isRefused)).status).toBe(1)
      expect(fs.existsSync(file('new'))).toBe(false)
    }
  })

  posix('that a kill left half replaced is finished by the next run', async () => {
    const { args, out } = project()
    expect((await killed(args('abc'), '^renameSync.*c.csv')).wasStopped).toBe(true)
    const [a, c] = ['a.csv', 'c.csv'].map((name) => read(join(out, name)))
    expect([a, c]).toEqual([drawn, 'old'])
    expect((await command(args('d'))).status).toBe(0)
    expect(contents(out)).toEqual({ 'a.csv': a, 'b.csv': drawn, 'c.csv': drawn, 'd.csv': drawn })
  })

  test('is written by one run at a time', async () => {
    const { args, out } = project()
    const { seal } = Staging.prototype
    const { promise: turn, resolve } = withResolvers()
    const spy = vi.spyOn(Staging.prototype, 'seal').mockImplementation(function (notes) {
      resolve(tryLock(join(fs.realpathSync(out), '.laplace-dp-turn')))
      return seal.call(this, notes)
    })
    onTestFinished(() => spy.mockRestore())
    const running = command(args('ac'))
    const unlock = await turn
    await sleep(100)
    expect(read(join(out, 'a.csv'))).toBe('old')
    unlock()
    expect((await running).status).toBe(0)
    expect(contents(out)).toEqual({ 'a.csv': drawn, 'c.csv': drawn })
  })
})

function withResolvers() {
  const made = {}
  made.promise = new Promise((resolve) => (made.resolve = resolve))
  return made
}

describe('a release that was paid for and not published', () => {
  async function stranded(...more) {
    const project = await withLedger()
    const { file, data, ledger } = project
    fs.mkdirSync(file('out'))
    const args = (...flags) => [COUNTS, [data, ...ledger], ...more, ...flags]
    const { status, stderr } = await refused(args(['-o', file('out/a.csv')]), isRenameTo('a.csv'), 'EPERM')
    expect([status, fs.existsSync(file('out/a.csv'))]).toEqual([1, false])
    return { ...project, args, stderr, kept: keptIn(stderr), paid: read(keptIn(stderr)) }
  }

  posix('is published once, to any output, by a retry with the same id and plan', async () => {
    const { folder, args, paid, entries } = await stranded('--id monday')
    for (const other of ['--where n=1', '--format json', '--hide-below 0']) {
      expect(await failure(1, args(other))).toMatch(/"monday".*another plan/)
    }
    const retry = await command(args('--label again --new-ledger --budget 1'))
    expect(retry).toMatchObject({
      status: 0,
      stdout: paid,
      stderr: expect.stringContaining('nothing more was charged'),
    })
    expect(await failure(1, args())).toContain('"monday"')
    expect([(await entries()).length, hiddenIn(folder)]).toEqual([1, []])
  })

  test('is not published if its keys are read from a file that has changed', async () => {
    const { file, data, ledger } = await withLedger()
    const args = ['histogram --row-is-unit --by key --epsilon 1 --id a', [data, ...ledger, '-o', file('a.csv')]]
    const withKeys = (keys) => [...args, ['--keys', `key=${file('keys.txt', keys)}`]]
    await refused(withKeys('a\nb\n'), isRenameTo('a.csv'))
    expect(await failure(1, withKeys('a\nc\n'))).toContain('another plan')
    expect((await command(withKeys('a\nb\n'))).status).toBe(0)
  })

  posix.each(['file', 'manifest'])('is not published if its %s has been changed', async (part) => {
    const { args, kept, paid } = await stranded('--id monday')
    const hashOf = (text) => createHash('sha256').update(text).digest('hex')
    fs.writeFileSync(kept, 'forged')
    const manifest = join(dirname(kept), '.laplace-dp-manifest')
    if (part === 'manifest') fs.writeFileSync(manifest, read(manifest).replace(hashOf(paid), hashOf('forged')))
    expect(await failure(1, args())).toContain('has been changed')
  })

  test('leaves no path in the ledger, and nothing from which to guess its values', async () => {
    const { folder, ledger, kept, paid } = await stranded()
    const hash = createHash('sha256').update(paid).digest('hex')
    for (const secret of [folder, 'a.csv', hash]) expect(read(ledger[1])).not.toContain(secret)
    expect(JSON.parse(read(join(dirname(kept), '.laplace-dp-manifest'))).salt).toMatch(/^[0-9a-f]{32}$/)
  })

  test('with no id is named by its error, and outlasts later runs with this ledger, another or none', async () => {
    const { file, data, args, stderr, kept, paid } = await stranded()
    expect(stderr).toContain('Copy it from there')
    const output = ['-o', file('out/b.csv')]
    expect(keptIn((await command(args(output))).stderr)).toBe(kept)
    for (const round of [
      [],
      ['--ledger', file('other'), '--new-ledger', '--budget', '1'],
      ['--ledger', file('other')],
    ]) {
      expect((await command([COUNTS, [data, ...round, ...output]])).status).toBe(0)
    }
    expect(read(kept)).toBe(paid)
  })

  posix('ends its retry as it would have ended, where a choice found too few rows', async () => {
    const { data, ledger } = await withLedger()
    const args = ['choose-bounds --column n --row-is-unit --epsilon 0.001 --id a', [data, ...ledger]]
    await killed(args, '^(unlink|rm)Sync.*manifest')
    // A false alarm has a chance of about 1e-6.
    expect(await failure(1, args)).toMatch(/nothing more was charged.*too few rows/s)
  })

  posix('has its control codes spelled out if the retry is to a terminal', async () => {
    const { file, ledger } = await withLedger()
    const args = [NOISE, '--epsilon 1 --id a', [file('codes.csv', 'key,n\n\x1b[2J,1\n'), ...ledger]]
    await refused([...args, ['-o', file('a.csv')]], isRenameTo('a.csv'))
    expect((await command(args, { terminal: true })).stdout).toMatch(/^key,n\n\\u001b\[2J,-?\d+\n$/)
  })
})

describe('a closed pipe', () => {
  async function closedEarly(args) {
    const child = spawn(process.execPath, words([[BUILT], ...args]))
    let stderr = ''
    child.stderr.on('data', (chunk) => (stderr += chunk))
    child.stdout.destroy()
    const [status] = await once(child, 'close')
    return { status, stderr }
  }

  test('ends a free run quietly, and fails a charged one, which keeps its release', async () => {
    const { data, ledger } = await withLedger()
    expect(await closedEarly([COUNTS, [data]])).toEqual({ status: 0, stderr: '' })
    const args = [COUNTS, [data, ...ledger], '--id monday']
    const { status, stderr } = await closedEarly(args)
    expect([status, stderr]).toEqual([1, expect.stringContaining('closed it before the end')])
    const paid = read(keptIn(stderr))
    expect((await command(args)).stdout).toBe(paid)
  })
})

describe('a signal', () => {
  posix.each([
    ['SIGINT', true],
    ['SIGTERM', false],
  ])('%s in the middle of writing leaves nothing, and costs nothing', async (signal, isCharged) => {
    const { folder, file, data, ledger, entries } = await withLedger()
    const args = [COUNTS, [data, '-o', file('out.csv', 'old'), ...(isCharged ? ledger : [])]]
    expect(await killed(args, '^writeFile n,value', signal)).toMatchObject({ wasStopped: true, stderr: '' })
    expect([read(file('out.csv')), await entries()]).toEqual(['old', []])
    expect(hiddenIn(folder).filter((path) => !path.startsWith('ledger.lock'))).toEqual([])
  })

  posix('after the charge says where the release is', async () => {
    const { data, ledger } = await withLedger()
    const { stderr } = await killed([COUNTS, [data, ...ledger]], '^writeFileSync.*staged', 'SIGINT')
    expect(read(keptIn(stderr))).toMatch(/^n,value\n/)
  })
})

describe('running out of room', () => {
  const HISTOGRAM = 'histogram --row-is-unit --by n --count n=20000 --epsilon 0.5'
  const limited = (blocks, args, cwd) => inShell(`ulimit -f ${blocks}; exec "$0" "$@" > stdout`, args, cwd)

  posix.for([
    [8, HISTOGRAM, 'standard output'],
    [0, 'accuracy --epsilon 1', 'standard output'],
    [8, `${HISTOGRAM} -o out.csv`, 'out.csv'],
  ])('is an error at %i blocks of %s, and leaves the old file', ([blocks, args, place]) => {
    const { folder, file } = scratch()
    const path = file('out.csv', 'old')
    const stderr = `error: Cannot write to ${place}: file too large.\n`
    expect(limited(blocks, args, folder)).toMatchObject({ status: 1, stderr })
    expect([read(path), hiddenIn(folder)]).toEqual(['old', []])
  })

  posix(
    'costs nothing where the rows are fixed, and is charged without the id where the noise picks them',
    async () => {
      const { folder, file, entries } = await withLedger()
      const args = `${HISTOGRAM} --ledger ledger --id monday`
      expect(limited(100, args, folder).stderr).toMatch(/file too large.*Nothing was charged/)
      expect(await entries()).toEqual([])
      expect(limited(100, `${args} --hide-below -5`, folder).stderr).toMatch(/file too large.*attempt was charged/)
      expect([await entries(), hiddenIn(folder), read(file('stdout'))]).toMatchObject([[{ epsilon: 0.5 }], [], ''])
      expect(limited(10_000, args, folder).status).toBe(0)
      expect(read(file('stdout'))).toMatch(/^n,value\n(\d+,-?\d+\n){20000}$/)
    },
  )

  test('on a disk that was full before the run costs nothing, even where the noise picks the rows', async () => {
    const { data, ledger, entries } = await withLedger()
    const args = [COUNTS, '--hide-below 0', [data, ...ledger]]
    const { stderr } = await refused(args, (name) => /^write(File)?$/.test(name), 'ENOSPC')
    expect([stderr, await entries()]).toEqual([expect.stringContaining('Nothing was charged'), []])
  })

  test.each([
    [['histogram --row-is-unit --epsilon 1 --by key,n --count n=12 --mean n --lower 0 --upper 1e-7', awkwardKeys()]],
    [['histogram --row-is-unit --epsilon 1e-9 --by n --edges n=-1e-7,0.1,Infinity --sum n --lower 0 --upper 1e-7']],
    [['histogram --row-is-unit --epsilon 1 --by key --mean n --lower 0 --upper 1e-7 --format json', awkwardKeys()]],
    [['noise --keys-are-public --by key --column n --sensitivity 1e-6 --epsilon 1 --real']],
    [['noise --keys-are-public --by key --column n --sensitivity 1 --epsilon 1e-9 --format json']],
    [['choose-cap --unit key --at-most 9 --cells 1 --release-epsilon 1 --epsilon 1']],
  ])('cannot come in the draw of %j, which fits in what was set aside', async (args) => {
    const { file, ledger } = await withLedger()
    const spy = vi.spyOn(Staging.prototype, 'reserve')
    onTestFinished(() => spy.mockRestore())
    const intervals = /json|choose/.test(args[0]) ? '' : '--intervals 0.05'
    const data = file('keys.csv', `key,n\n${'\x01'.repeat(999)},1\n${'語'.repeat(999)},1\n`)
    const { stdout, stderr } = await command([...args, intervals, [data, ...ledger]], { terminal: true })
    expect(stdout, stderr).not.toBe('')
    expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(spy.mock.calls[0][0][0])
  })
})

function awkwardKeys() {
  return ['--keys', `key=${['=', '語', '\x01', '\\'].map((letter) => letter.repeat(500))}`]
}

describe('a job', () => {
  /** Publishes to a stream that counts characters. */
  async function run(flags, data) {
    const seen = { characters: 0, stderr: '' }
    const stdout = new Writable({
      decodeStrings: false,
      write(chunk, _, done) {
        seen.characters += chunk.length
        done()
      },
    })
    const streams = { stdin: {}, stdout, stderr: { write: (line) => (seen.stderr += line) } }
    const session = startSession(streams)
    const read = async (budget) => {
      session.warnings.add('A private warning.')
      return { room: () => [8], rowsDependOnNoise: false, ...data(budget) }
    }
    const job = { cost: { epsilon: 0.5, delta: 0 }, plan: {}, destination: standardOutput({}, [], streams), read }
    const error = await publish(job, flags, session).catch((thrown) => thrown)
    return { ...seen, error }
  }

  test.each([false, true])(
    'that runs out of memory is charged only if its rows depend on the noise: %s',
    async (does) => {
      const { folder, ledger, entries } = await withLedger()
      const draw = () => new Float64Array(2 ** 50)
      const result = await run({ ledger: ledger[1], id: 'a' }, () => ({ rowsDependOnNoise: does, draw }))
      expect(result).toMatchObject({ characters: 0, stderr: '', error: { code: 'LIMIT_EXCEEDED' } })
      expect((await entries()).map(({ id, epsilon }) => [id, epsilon])).toEqual(does ? [[undefined, 0.5]] : [])
      expect(hiddenIn(folder)).toEqual([])
    },
  )

  test('cannot draw for more than it says that it costs', async () => {
    const { ledger, entries } = await withLedger()
    const { error } = await run({ ledger: ledger[1] }, (budget) => ({ draw: () => budget[CHARGE](0.6, 0) }))
    expect([error.code, await entries()]).toEqual(['BUDGET_EXCEEDED', []])
  })

  test.for([
    [2 ** 8, /^Warning/],
    [2 ** 9, /^warning: The JSON is whole, but its 536,870,912 characters .* streaming JSON parser/],
  ])('is told how to read its JSON only if no string can hold it: %i MB', async ([megabytes, said]) => {
    const texts = [Array(megabytes).fill('x'.repeat(2 ** 20))]
    const result = await run({ format: 'json' }, () => ({ draw: () => ({ texts, summary: { lines: [] } }) }))
    expect(result).toEqual({ characters: megabytes * 2 ** 20, stderr: expect.stringMatching(said) })
  })
})
