// Plants one fault at a time in a copy of the project, and requires that a test notices it.
// Arguments name lists in faults/. With none, every list is planted.
import { execFile, fork } from 'node:child_process'
import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { availableParallelism, tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'

const HANG_MILLISECONDS = 240_000
const COMPILED = ['build/kernel.wasm', 'build/splitter.wasm']
const COPIED = ['assembly', ...COMPILED, 'build/finished', 'demo', 'dist', 'scripts', 'src', 'test']
const SETTINGS = ['asconfig.json', 'package.json', 'package-lock.json', 'plan.schema.json', 'vitest.config.ts']
const GENERATED = readdirSync('src', { recursive: true })
  .filter((path) => path.endsWith('.generated.ts'))
  .map((path) => join('src', path))

const everyList = readdirSync('test/verify/faults').map((file) => basename(file, '.ts'))
const lists = process.argv.length > 2 ? process.argv.slice(2) : everyList
const faults = (await Promise.all(lists.map((list) => import(`./faults/${list}.ts`)))).flatMap(({ FAULTS }) => FAULTS)

const stale = faults.filter(([, path, right, wrong]) => {
  const source = existsSync(path) ? readFileSync(path, 'utf8') : ''
  return source.replace(right, wrong) === source
})
if (stale.length > 0) throw new Error(stale.map(([, path, right]) => `${path} no longer holds ${right}`).join('\n'))

/** For each file of tests, those that caught a fault. */
const catchers = new Map<string, string[]>()
const waiting = [...faults]
let missed = 0

/** Takes faults from the queue until it is empty, in a copy of its own. */
async function plantInTurn() {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'laplace-dp-mutants-')))
  for (const path of [...COPIED, ...SETTINGS]) cpSync(path, join(copy, path), { recursive: true })
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'), 'junction')
  const runner = fork('test/verify/test-runner.mjs', {
    cwd: copy,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  const stopped = once(runner, 'exit').then(() => [{ error: 'The test runner stopped.' }])
  const changed = new Set<string>()

  async function write(path, source) {
    writeFileSync(join(copy, path), source)
    changed.add(path)
    if (!path.startsWith('assembly')) return
    const build = "import('./scripts/build-kernel.ts').then(({ buildKernel }) => buildKernel())"
    await promisify(execFile)(process.execPath, ['--import', 'tsx', '--eval', build], { cwd: copy })
    for (const generated of GENERATED) changed.add(generated)
  }

  /** Copies the generated files back too, since compiling them again takes longer than most tests. */
  function restore(path) {
    for (const original of path.startsWith('assembly') ? [path, ...COMPILED, ...GENERATED] : [path]) {
      cpSync(original, join(copy, original), { recursive: true })
      changed.add(original)
    }
  }

  /** The name of the first test that fails, if any does. */
  async function firstFailure(file, pattern = '.') {
    runner.send({ file, pattern, changed: [...changed] })
    changed.clear()
    // Vitest's own limit cannot end a loop that never yields.
    const hung = sleep(HANG_MILLISECONDS, [{ error: `${file} hangs on "${pattern}".` }], { ref: false })
    const [{ error, failure }] = await Promise.race([once(runner, 'message'), stopped, hung])
    if (error) throw new Error(error)
    return failure
  }

  try {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const [fault, path, right, wrong, file, pattern] = next
      const source = readFileSync(path, 'utf8')
      await write(path, source.replace(right, wrong))
      const started = performance.now()
      const failure = await firstFailure(file, pattern)
      const seconds = ((performance.now() - started) / 1000).toFixed(1)
      restore(path)
      console.log(failure ? `Caught ${fault} in ${seconds} s: "${failure}"` : `MISSED ${fault}`)
      if (failure) catchers.set(file, [...(catchers.get(file) ?? []), failure])
      else missed++
    }
    // A test that fails in the copy whatever is planted has caught nothing.
    for (const [file, names] of catchers) {
      catchers.delete(file)
      const pattern = names.map((name) => name.replace(/[^\w ]/g, '.')).join('|')
      const unplanted = await firstFailure(file, `^(${pattern})$`)
      if (unplanted) throw new Error(`"${unplanted}" fails with no fault planted.`)
    }
  } finally {
    runner.kill()
    await stopped
    rmSync(copy, { recursive: true })
  }
}

await Promise.all(Array.from({ length: Math.min(availableParallelism(), 8) }, plantInTurn))
console.log(`${faults.length - missed} passed, ${missed} failed`)
process.exitCode = missed === 0 ? 0 : 1
