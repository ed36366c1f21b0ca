// Plants one fault at a time in a copy of the project, and requires that a test notices it.
// Arguments name lists in faults/. With none, every list is planted.
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'

const COPIED = [
  'assembly',
  'build',
  'demo',
  'dist',
  'scripts',
  'src',
  'test',
  'asconfig.json',
  'package.json',
  'vitest.config.ts',
]

const everyList = readdirSync('test/verify/faults').map((file) => basename(file, '.ts'))
const lists = process.argv.length > 2 ? process.argv.slice(2) : everyList
const faults = (await Promise.all(lists.map((list) => import(`./faults/${list}.ts`)))).flatMap(({ FAULTS }) => FAULTS)
const copy = mkdtempSync(join(tmpdir(), 'laplace-dp-mutants-'))

function write(path, source) {
  writeFileSync(join(copy, path), source)
  if (!path.startsWith('assembly')) return
  const build = "import('./scripts/build-kernel.ts').then(({ buildKernel }) => buildKernel())"
  execFileSync(process.execPath, ['--import', 'tsx', '--eval', build], { cwd: copy, stdio: 'inherit' })
}

/** The first test that fails in the copy, if any does. */
function firstFailure(file, pattern = '.') {
  const report = join(copy, 'report.json')
  const flags = ['--bail=1', '--reporter=json', `--outputFile=${report}`, `--testNamePattern=${pattern}`]
  rmSync(report, { force: true })
  spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...flags, file], { cwd: copy })
  const tests = JSON.parse(readFileSync(report, 'utf8')).testResults.flatMap((result) => result.assertionResults)
  if (!tests.some(({ status }) => status === 'passed' || status === 'failed'))
    throw new Error(`No test ran in ${file}.`)
  return tests.find(({ status }) => status === 'failed')?.fullName
}

try {
  for (const [, path, right, wrong] of faults) {
    const source = existsSync(path) ? readFileSync(path, 'utf8') : ''
    if (source.replace(right, wrong) === source) throw new Error(`${path} no longer holds ${right}.`)
  }
  for (const path of [...COPIED, 'package-lock.json']) cpSync(path, join(copy, path), { recursive: true })
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'), 'junction')
  for (const file of new Set(faults.map((fault) => fault[4]))) {
    const patterns = faults.filter((fault) => fault[4] === file).map((fault) => fault[5] ?? '.')
    const unplanted = firstFailure(file, patterns.join('|'))
    if (unplanted) throw new Error(`"${unplanted}" fails with no fault planted.`)
  }

  let missed = 0
  for (const [fault, path, right, wrong, file, pattern] of faults) {
    const source = readFileSync(path, 'utf8')
    write(path, source.replace(right, wrong))
    const failure = firstFailure(file, pattern)
    write(path, source)
    console.log(failure ? `Caught ${fault}: "${failure}"` : `MISSED ${fault}`)
    if (!failure) missed++
  }
  console.log(`${faults.length - missed} passed, ${missed} failed`)
  process.exitCode = missed === 0 ? 0 : 1
} finally {
  rmSync(copy, { recursive: true })
}
