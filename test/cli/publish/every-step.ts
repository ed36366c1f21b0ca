// Stops a charged run at each of its steps in turn, and checks what a retry then does. The ledger is the caller's.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { saboteur } from '../../helpers/saboteur.mjs'
import { BUILT, command, scratch, words } from '../command.js'

const SABOTEUR = new URL('../../helpers/saboteur.mjs', import.meta.url).href
/** The scale is over 10⁹, so two draws of a table's two counts agree less than once in 10¹⁸. */
const plan = (...names) => ({
  epsilon: 1e-9,
  rowIsUnit: true,
  dimensions: { n: { count: 2 } },
  tables: Object.fromEntries(names.map((name) => [name, { by: ['n'] }])),
})
const WHOLE = /^n,count\n0,-?\d+\n1,-?\d+\n$/

export const OUTPUTS = {
  stream: { tables: ['a'], flags: () => [], files: [] },
  file: { tables: ['a'], flags: (out) => ['-o', join(out, 'a.csv')], files: ['a.csv'] },
  folder: { tables: ['a', 'b'], flags: (out) => ['-o', out], files: ['a.csv', 'b.csv'] },
}

export const hiddenIn = (folder) =>
  fs.readdirSync(folder, { recursive: true }).filter((path) => /\.laplace-dp-|\.lock/.test(path))

/** Runs the built command, which sends itself a signal at a step. */
export async function killed(args, step, signal = 'SIGKILL') {
  const env = { ...process.env, KILL_AT: String(step), KILL_WITH: signal }
  const child = spawn(process.execPath, ['--import', SABOTEUR, BUILT, ...words(args)], { env })
  const text = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (text[name] += chunk))
  const [status, endedBy] = await once(child, 'close')
  return { ...text, status, wasStopped: endedBy === signal }
}

/** Runs the command in this process, where each step for which `isRefused` holds fails with this code. */
export async function refused(args, isRefused, code = 'EIO', options = {}) {
  let wasStopped = false
  saboteur.hook = (name, values) => {
    if (!isRefused(name, values)) return
    wasStopped = true
    throw Object.assign(new Error(`${code}: refused by the test`), { code })
  }
  try {
    return { ...(await command(args, options)), wasStopped }
  } finally {
    saboteur.hook = undefined
  }
}

/** Succeeding a dead holder takes a thread, so only the real kills leave their locks behind. */
const isOfLock = (values) => values.some((value) => /\.lock|\/laplace-dp-[0-9a-f]{24}/.test(String(value)))

const failingFrom = (isFailing) => (args, step) => {
  let steps = 0
  return refused(args, (_, values) => !isOfLock(values) && isFailing(steps++, step))
}

export const STOPS = {
  'one step fails': failingFrom((step, chosen) => step === chosen),
  // With no later step allowed, the files are left as a kill would leave them.
  'every step fails from one on': failingFrom((step, chosen) => step >= chosen),
  'the process is killed': killed,
}

/** `ledgerAt(folder)` starts a ledger, and gives its flags. It gives the outcomes that were seen. */
export async function tryEveryStep(output, stop, ledgerAt, steps?) {
  const { file } = scratch()
  const inputs = [file('plan.json', JSON.stringify(plan(...output.tables))), file('in.csv', 'n\n1\n')]
  const outcomes = new Set()
  for (let round = 0; round < (steps?.length ?? 1000); round++) {
    const step = steps?.[round] ?? round
    const [work, out] = [file(`${round}`), file(`${round}/out`)]
    fs.mkdirSync(out, { recursive: true })
    for (const name of output.files) fs.writeFileSync(join(out, name), 'old')
    const ledger = await ledgerAt(work)
    const args = (data) => ['tabulate', [inputs[0], data, ...output.flags(out), ...ledger], '--id monday']
    const charges = async () => JSON.parse((await command([['ledger', ...ledger], '--format json'])).stdout).entries
    const published = ({ stdout }) =>
      output.files.length > 0 ? output.files.map((name) => fs.readFileSync(join(out, name), 'utf8')) : [stdout]

    const first = await stop(args(inputs[1]), step)
    if (steps) expect(first.wasStopped, step).toBe(true)
    if (!first.wasStopped) break
    const at = `step ${step}: ${first.stderr}`
    const seen = published(first)
    const isCharged = (await charges()).length > 0
    const staged = stagedIn(work, output)
    if (!isCharged) {
      expect(seen, at).toEqual(output.files.length > 0 ? output.files.map(() => 'old') : [''])
      expect([first.status === 0, /Released|Accuracy/.test(first.stderr)], at).toEqual([false, false])
    }

    // A retry of what was paid for has no data to draw from.
    const retry = await command(args(isCharged ? file('absent.csv') : inputs[1]))
    const final = retry.status === 0 ? published(retry) : seen
    if (retry.status !== 0) expect([isCharged, retry.stderr], at).toEqual([true, expect.stringContaining('"monday"')])
    if (isCharged && retry.status === 0) expect(final, at).toEqual(staged)
    for (const [place, text] of final.entries()) {
      expect(text, at).toMatch(WHOLE)
      expect(['old', '', text], at).toContain(seen[place])
    }
    expect(await charges(), at).toMatchObject([{ id: 'monday' }])
    expect(hiddenIn(work), at).toEqual([])
    outcomes.add(!isCharged ? 'free' : retry.status === 0 ? 'published by the retry' : 'published')
    fs.rmSync(work, { recursive: true })
  }
  return [...outcomes].sort()
}

/** The texts of the one staged release, whose folder must be closed to others. */
function stagedIn(work, output) {
  const isStaging = (path) => /\.laplace-dp-[0-9a-f-]{25}$/.test(path) && fs.lstatSync(path).isDirectory()
  const [staging, ...others] = hiddenIn(work)
    .map((path) => join(work, path))
    .filter(isStaging)
  expect(others).toEqual([])
  if (staging === undefined) return undefined
  expect(fs.statSync(staging).mode & 0o077).toBe(0)
  const paths = (output.files.length > 0 ? output.files : ['release.csv']).map((name) => join(staging, name))
  return paths.map((path) => (fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined))
}

export async function fileLedgerAt(work) {
  const flags = ['--ledger', join(work, 'ledger')]
  expect((await command([['ledger', ...flags], '--new-ledger --budget 1'])).status).toBe(0)
  return flags
}
