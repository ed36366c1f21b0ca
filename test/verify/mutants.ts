// Plants one fault at a time in a copy of the project, and requires that a test notices it.
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

const AGREEMENT = 'test/kernel/agreement.test.ts'
const HANDOVER = 'test/kernel/handover.test.ts'
const VERIFY = 'test/verify/short-form.test.ts'

const MUTANTS = [
  ['a wrong f64 coefficient', 'assembly/coefficients.ts', '0.666668', '0.667666', AGREEMENT],
  ['a wrong f32 coefficient', 'assembly/coefficients.ts', '0.666440', '0.666640', VERIFY],
  ['a wrong coefficient in JavaScript', 'src/kernel/scalar-rung.ts', '0.3999999101', '0.3999999201', AGREEMENT],
  ['a wrong batch coefficient in JavaScript', 'src/kernel/scalar-rung.ts', '0.666668', '0.667666', VERIFY],
  ['a U below the table of logarithms', 'src/kernel/margins.ts', 'step * 2 ** -17', 'step * 2 ** -18', AGREEMENT],
  ['a zero f64 margin', 'src/kernel/margins.ts', 'return step / 2 - (', 'return step / 2 - 0 * (', AGREEMENT],
  ['a zero f32 margin', 'src/kernel/margins.ts', /drift, room: 0\.5 - .*\)/, 'drift: 0, room: 0.5', AGREEMENT],
  [
    'no allowance for unread digits',
    'src/kernel/margins.ts',
    'return scale * powerOfTwo(',
    'return 0 * powerOfTwo(',
    AGREEMENT,
  ],
  ['an f64 margin under the measured error', 'src/kernel/margins.ts', 'number = 2 ** -46', 'number = 2 ** -48', VERIFY],
  [
    'an f32 margin under the measured error',
    'src/kernel/margins.ts',
    /(SINGLE_LOG_ERROR: number =) .*/,
    '$1 2 ** -24',
    VERIFY,
  ],
  [
    'a redraw of undecided cells',
    'src/kernel/handover.ts',
    'return count >= 32 ? -1 : count > 0 ? ~(-1 >>> count) : 0',
    'return 0',
    AGREEMENT,
  ],
  ['fresh bits for only half of a block', 'src/kernel/handover.ts', 'Bytes, 8 * count', 'Bytes, 4 * count', HANDOVER],
  ['a table taken for lent', 'src/kernel/sampler.ts', 'unwiped?.wipe(unwiped.chunk)', '', HANDOVER],
  ['a redraw on the last rung', 'src/kernel/cell.ts', 'BigInt(low >>> 0)', 'BigInt((low >>> 11) * 2048)', AGREEMENT],
]

const copy = mkdtempSync(join(tmpdir(), 'laplace-dp-mutants-'))

/** The first test that fails in the copy, if any does. */
function firstFailure(...files) {
  const build = "import('./scripts/build-kernel.ts').then(({ buildKernel }) => buildKernel())"
  execFileSync(process.execPath, ['--import', 'tsx', '--eval', build], { cwd: copy, stdio: 'inherit' })
  const vitest = [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--bail=1',
    '--reporter=json',
    '--outputFile=report.json',
    ...files,
  ]
  rmSync(join(copy, 'report.json'), { force: true })
  spawnSync(process.execPath, vitest, { cwd: copy })
  const tests = JSON.parse(readFileSync(join(copy, 'report.json'), 'utf8')).testResults.flatMap(
    (file) => file.assertionResults,
  )
  if (tests.length === 0) throw new Error('No test ran.')
  return tests.find(({ status }) => status === 'failed')?.fullName
}

try {
  for (const path of [
    'assembly',
    'build',
    'scripts',
    'src',
    'test',
    'asconfig.json',
    'package.json',
    'package-lock.json',
    'vitest.config.ts',
  ]) {
    cpSync(path, join(copy, path), { recursive: true })
  }
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'), 'junction')
  const unplanted = firstFailure(AGREEMENT, HANDOVER, VERIFY)
  if (unplanted) throw new Error(`"${unplanted}" fails with no fault planted.`)

  let missed = 0
  for (const [fault, path, right, wrong, tests] of MUTANTS) {
    const source = readFileSync(path, 'utf8')
    if (source.replace(right, wrong) === source) throw new Error(`${path} no longer holds ${right}.`)
    writeFileSync(join(copy, path), source.replace(right, wrong))
    const failure = firstFailure(tests)
    writeFileSync(join(copy, path), source)
    console.log(failure ? `Caught ${fault}: "${failure}"` : `MISSED ${fault}`)
    if (!failure) missed++
  }
  console.log(`${MUTANTS.length - missed} passed, ${missed} failed`)
  process.exitCode = missed === 0 ? 0 : 1
} finally {
  rmSync(copy, { recursive: true })
}
