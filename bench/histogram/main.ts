// npm run bench:histogram [-- TEXT]   runs the cases whose name holds TEXT, or all of them.
// Each case has a process of its own, so that none inherits another's heap or compiled code.
import { execFileSync } from 'node:child_process'
import { cpus } from 'node:os'
import { CASES } from './cases.js'
import type { Finding } from './timing.js'

const [, script, filter = '', caseName] = process.argv

if (filter === '--case') {
  console.log(JSON.stringify(CASES[caseName]()))
} else {
  const names = Object.keys(CASES).filter((name) => name.includes(filter))
  if (names.length === 0) throw new Error(`No case has "${filter}" in its name.`)
  console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}\n`)
  console.log('| Job | `histogram` | Beside | Outcome |\n| --- | --- | --- | --- |')
  for (const name of names) {
    const command = [...process.execArgv, '--expose-gc', script, '--case', name]
    const finding: Finding = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8' }))
    console.log(`| ${name} | ${finding.ours} | ${finding.baseline} | ${finding.outcome} |`)
  }
}
