import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { Writable } from 'node:stream'
import fc from 'fast-check'
import stringWidth from 'string-width'
import { describe, expect, test } from 'vitest'
import { prepareDestination } from '../../src/cli/output/destination.js'
import { jsonText } from '../../src/cli/output/json.js'
import { replaceFiles } from '../../src/cli/output/replace.js'
import { BUILT, cells, command, EXACT, failure, scratch, words } from './command.js'

const NOISE = 'noise --by key --column n --sensitivity 1'
const input = 'key,n\na,1\n'
const large = () => `key,n\n${Array.from({ length: 200_000 }, (_, key) => `${key},1\n`).join('')}`
const posix = test.skipIf(process.platform === 'win32')
const read = (path) => fs.readFileSync(path, 'utf8')

describe('keys', () => {
  test('a formula is written as text, and a negative number as a number', async () => {
    const keys = ['=1+1', "'=1+1", '+A1', '-A1', '@SUM(A1)', '-1', '-1.5', '-1+1', 'a;=b']
    const table = `=key,n\n${keys.map((key) => `${key},-2\n`).join('')}`
    const { stdout } = await command(`noise --by =key --column n --sensitivity 1 ${EXACT}`, { input: table })
    const written = ["''=1+1", "'+A1", '-1', "'-1+1", '-1.5', "'-A1", "'=1+1", "'@SUM(A1)", '"a;=b"']
    expect(stdout).toBe(`'=key,n\n${written.map((key) => `${key},-2\n`).join('')}`)
  })

  test('control codes reach a file, but never a terminal', async () => {
    const key = 'a\x1b[2J\x07\x9b\u202eb'
    const table = `key,n\n${key},5\nc,1\n`
    expect(await cells([NOISE, EXACT], { input: table })).toEqual({ [key]: 5, c: 1 })
    const { stdout, stderr } = await command([NOISE, EXACT], { input: table, terminal: true })
    const error = await failure(1, [NOISE, EXACT], { input: `${key},n\n` })
    for (const text of [stdout, stderr.replaceAll('\r\x1b[K', ''), error]) {
      expect(text).toContain('a\\u001b[2J')
      expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
    }
  })
})

test('on a terminal, the bars line up after wide and long keys, and the summary fits', async () => {
  const table = `key,n\n東京,5\n👩‍👩‍👧,5\ne\u0301,5\n${'長'.repeat(60)},5\n`
  const lines = (await command([NOISE, EXACT], { input: table, terminal: true })).stderr.split('\n')
  const starts = lines.filter((line) => line.includes('█')).map((line) => stringWidth(line.split('█')[0]))
  expect(starts).toEqual([39, 39, 39, 39])
  expect(lines.filter((line) => stringWidth(line) > 80)).toEqual([])
})

describe('-o', () => {
  posix('replaces a file through its link, and keeps its permissions', async () => {
    const { folder, file } = scratch()
    fs.chmodSync(file('out.csv', 'old'), 0o640)
    fs.symlinkSync(file('out.csv'), file('link.csv'))
    expect(await command([NOISE, EXACT, ['-o', file('link.csv')]], { input })).toMatchObject({ status: 0, stdout: '' })
    expect(read(file('out.csv'))).toBe(input)
    expect(fs.statSync(file('out.csv')).mode & 0o777).toBe(0o640)
    expect(fs.readdirSync(folder).sort()).toEqual(['link.csv', 'out.csv'])
  })

  posix('never overwrites the input, under any name', async () => {
    const { folder, file } = scratch()
    const path = file('in.csv', input)
    fs.symlinkSync(path, file('soft.csv'))
    fs.linkSync(path, file('hard.csv'))
    for (const output of [path, `${folder}/./in.csv`, file('soft.csv'), file('hard.csv')]) {
      expect(await failure(2, [NOISE, '--epsilon 1', [path, '-o', output]])).toContain('overwrite the input')
    }
    const stdin = fs.openSync(path, 'r')
    const args = words([[BUILT], NOISE, '--epsilon 1', ['-o', path]])
    expect(spawnSync(process.execPath, args, { stdio: [stdin, 'pipe', 'pipe'] }).status).toBe(2)
    fs.closeSync(stdin)
    expect(read(path)).toBe(input)
  })

  test('a run that fails in reading or in writing leaves the folder as it was', async () => {
    const { folder, file } = scratch()
    const path = file('out.csv', 'old')
    await failure(1, [NOISE, EXACT, ['-o', path]], { input: `${input}b,oops\n` })
    function* failing() {
      yield 'part'
      throw new Error('disk full')
    }
    await expect(prepareDestination({ output: path }, [], process).write(failing())).rejects.toThrow('disk full')
    expect(fs.readdirSync(folder)).toEqual(['out.csv'])
    expect(read(path)).toBe('old')
  })

  posix.for(['SIGINT', 'SIGTERM'])('so does %s in the middle of writing', async (signal) => {
    const { folder, file } = scratch()
    const path = file('out.csv', 'old')
    const child = spawn(process.execPath, words([[BUILT], NOISE, EXACT, ['-o', path]]))
    // The first write to the temporary file is the cue.
    const watcher = fs.watch(folder, (event) => event === 'change' && !child.killed && child.kill(signal))
    child.stdin.end(large())
    const [, endedBy] = await once(child, 'close')
    watcher.close()
    expect(fs.readdirSync(folder)).toEqual(['out.csv'])
    // On a busy machine the signal may come after the file is whole.
    const text = read(path)
    if (text === 'old') expect(endedBy).toBe(signal)
    else expect(text.length).toBe(large().length)
  })
})

describe('several files', () => {
  const failing = {
    [Symbol.iterator]() {
      throw new Error('disk full')
    },
  }
  const contents = (folder) =>
    Object.fromEntries(fs.readdirSync(folder).map((name) => [name, name === 'folder' || read(`${folder}/${name}`)]))

  test('are all written', async () => {
    const { folder, file } = scratch()
    await replaceFiles(
      [file('a', 'old'), file('b'), file('c', 'old')].map((path, at) => ({ path, chunks: ['new', `${at}`] })),
    )
    expect(contents(folder)).toEqual({ a: 'new0', b: 'new1', c: 'new2' })
  })

  test.for([
    ['written', 'c', failing],
    ['renamed', 'folder', ['new']],
  ])('are all left as they were if the last cannot be %s', async ([, name, chunks]) => {
    const { folder, file } = scratch()
    fs.mkdirSync(file('folder'))
    const first = [file('a', 'old'), file('b')].map((path) => ({ path, chunks: ['new'] }))
    await expect(replaceFiles([...first, { path: file(name), chunks }])).rejects.toThrow()
    expect(contents(folder)).toEqual({ a: 'old', folder: true })
  })
})

describe('a full disk', () => {
  const HISTOGRAM = 'histogram --row-is-unit --by n --count n=5000 --epsilon 1'
  /** Runs the built command in a folder, where no file can grow past so many blocks. */
  function limited(blocks, args, cwd) {
    const script = `ulimit -f ${blocks}; exec "$0" "$@" > stdout`
    return spawnSync('sh', ['-c', script, process.execPath, ...words([[BUILT], args])], {
      cwd,
      input,
      encoding: 'utf8',
    })
  }

  posix.for([
    [8, HISTOGRAM],
    [8, `${HISTOGRAM} --format json`],
    [0, 'accuracy --epsilon 1'],
  ])('under standard output is an error, at %i blocks of %s', ([blocks, args]) => {
    const stderr = 'error: Cannot write to standard output: file too large.\n'
    expect(limited(blocks, args, scratch().folder)).toMatchObject({ status: 1, stderr })
  })

  posix('under -o is an error, and leaves the old file', () => {
    const { folder, file } = scratch()
    const path = file('out.csv', 'old')
    const stderr = 'error: Cannot write out.csv: file too large.\n'
    expect(limited(8, `${HISTOGRAM} -o out.csv`, folder)).toMatchObject({ status: 1, stderr })
    expect(fs.readdirSync(folder).sort()).toEqual(['out.csv', 'stdout'])
    expect(read(path)).toBe('old')
  })

  posix('with room, standard output gets every row', () => {
    const { folder, file } = scratch()
    expect(limited(1000, HISTOGRAM, folder).status).toBe(0)
    expect(read(file('stdout'))).toMatch(/^n,value\n(\d+,-?\d+\n){5000}$/)
  })
})

describe('JSON in pieces', () => {
  const text = (data) => [...jsonText(data)].join('')

  test('means what JSON.stringify gives, and holds no control code', () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      const data = { absent: undefined, value, marks: '\x9b\u202e' }
      expect(JSON.stringify(JSON.parse(text(data)))).toBe(JSON.stringify(data))
      expect(text(data)).toMatch(/^[^\p{Cc}\u202e]*\n$/u)
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })

  test('writes long lists and typed arrays alike, and never in one piece', () => {
    const values = Array.from({ length: 50_000 }, (_, at) => at / 7)
    const keys = [values.map(String), values.map((value, at) => (at % 5000 ? value : 'text'))]
    expect(text({ keys, values: Float64Array.from(values) })).toBe(`${JSON.stringify({ keys, values })}\n`)
    expect(Math.max(...[...jsonText({ keys, values })].map(({ length }) => length))).toBeLessThan(200_000)
  })

  test.for([
    [2 ** 8, /^$/],
    [2 ** 9, /^warning: The JSON is whole, but its 536,870,912 characters .* streaming JSON parser/],
  ])('says how to read it only if no string can hold it: %i MB', async ([megabytes, said]) => {
    let text = ''
    const stdout = new Writable({ decodeStrings: false, write: (_, __, done) => done() })
    const stderr = { write: (line) => (text += line) }
    const chunks = Array(megabytes).fill('x'.repeat(2 ** 20))
    expect(await prepareDestination({ format: 'json' }, [], { stdout, stderr }).write(chunks)).toBe(true)
    expect(text).toMatch(said)
  })
})

test('a closed pipe ends the run quietly', async () => {
  const child = spawn(process.execPath, words([[BUILT], NOISE, EXACT]))
  let stderr = ''
  child.stderr.on('data', (chunk) => {
    stderr += chunk
  })
  child.stdout.once('data', () => child.stdout.destroy())
  child.stdin.end(large())
  expect(await once(child, 'close')).toEqual([0, null])
  expect(stderr).toBe('')
})

describe('--ledger', () => {
  const spend = (ledger, epsilon, ...rest) => [
    NOISE,
    `--epsilon ${epsilon} --budget 0.3`,
    ['--ledger', ledger, ...rest],
  ]

  test('a job run again cannot overspend, and an honest split fits', async () => {
    const { file } = scratch()
    expect((await command(spend(file('ledger'), 0.1), { input })).stderr).toContain('ε = 0.1 of 0.3')
    expect(await failure(1, spend(file('ledger'), 0.25), { input })).toContain('has spent 0.1 of its budget of 0.3')
    expect((await command(spend(file('ledger'), 0.2), { input })).status).toBe(0)
    await failure(1, spend(file('ledger'), 1e-9, '-o', file('out.csv')), { input })
    expect(fs.existsSync(file('out.csv'))).toBe(false)
  })

  test('bad input and an output that cannot be written cost nothing', async () => {
    const { file } = scratch()
    await failure(1, spend(file('ledger'), 0.3), { input: 'key,n\na,oops\n' })
    expect(await failure(1, spend(file('ledger'), 0.3, '-o', file('no/out.csv')), { input })).toContain('Cannot write')
    expect((await command(spend(file('ledger'), 0.3), { input })).status).toBe(0)
  })

  test('the charge is on disk before the first byte of output', async () => {
    const ledger = scratch().file('ledger')
    const child = spawn(process.execPath, words([[BUILT], ...spend(ledger, 0.3)]))
    child.stdout.once('data', () => child.kill('SIGKILL'))
    child.stdin.end(large())
    expect(await once(child, 'close')).toEqual([null, 'SIGKILL'])
    expect(await failure(1, spend(ledger, 0.1), { input })).toContain('has spent 0.3')
  })

  test('its budget cannot be raised, and it cannot be the output', async () => {
    const ledger = scratch().file('ledger')
    expect(await failure(2, spend(ledger, 0.1, '-o', ledger), { input })).toContain('overwrite the ledger')
    await cells(spend(ledger, 0.3), { input })
    expect(await failure(2, spend(ledger, 0.1, '-o', ledger), { input })).toContain('overwrite the ledger')
    await failure(1, spend(ledger, 0.1, '--budget', '5'), { input })
  })

  test('it needs --budget, and --budget needs it', async () => {
    expect(await failure(2, [NOISE, EXACT, '--budget 1'], { input })).toContain('go together')
    expect(await failure(2, [NOISE, EXACT, ['--ledger', scratch().file('ledger')]], { input })).toContain('go together')
  })
})
