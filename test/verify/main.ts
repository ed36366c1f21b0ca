// Runs the full checks, each in a process of its own, as many at a time as there are cores.
import { execFile } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { promisify } from 'node:util'
import { markdownTable } from '../../bench/tables.js'
import { checksOf } from './checks.js'

const checks = checksOf('full')

async function runAll() {
  const results = []
  const started = Date.now()
  const waiting = [...checks.keys()]
  let done = 0
  const worker = async () => {
    for (let index = waiting.shift(); index !== undefined; index = waiting.shift()) {
      results[index] = await promisify(execFile)(process.execPath, [
        ...process.execArgv,
        process.argv[1],
        '--check',
        `${index}`,
      ]).then(
        ({ stdout }) => JSON.parse(stdout),
        ({ stderr }) => ({ passed: false, found: `crashed: ${/^\w*Error.*/m.exec(stderr) ?? 'no message'}` }),
      )
      const seconds = Math.round((Date.now() - started) / 1000)
      console.error(
        `[${++done}/${checks.length}, ${seconds} s] ${results[index].passed ? 'pass' : 'FAIL'} ${checks[index].name}`,
      )
    }
  }
  console.error(`Running ${checks.length} checks. This takes a few minutes.`)
  await Promise.all(Array.from({ length: availableParallelism() }, worker))

  const rows = results.map(({ passed, found }, index) => [checks[index].name, found, passed ? 'pass' : 'FAIL'])
  const failed = results.filter(({ passed }) => !passed).length
  console.log(
    `${markdownTable(['Check', 'Found', 'Result'], rows)}\n\n${checks.length - failed} passed, ${failed} failed`,
  )
  process.exitCode = failed === 0 ? 0 : 1
}

if (process.argv[2] === '--check') console.log(JSON.stringify(checks[Number(process.argv[3])].run()))
else await runAll()
