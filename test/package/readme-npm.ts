// Stands for `npm` in the README's shell blocks. It runs the real one, but never recursively and never without end.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { run } from './shell.js'

/** A server never ends, and the full benchmarks and proofs take minutes. */
const LONG_SCRIPTS = /^run (demo|bench|verify)\b/
const WATCHED_MILLISECONDS = 5000

const [clone, ...args] = process.argv.slice(2)
const command = args.join(' ')

/** Starts a script, and fails if it prints nothing or fails while it is watched. */
async function watch(): Promise<void> {
  const child = spawn('npm', ['--silent', ...args], { detached: true, stdio: ['ignore', 'pipe', 'pipe'] })
  let output = ''
  const streams = [child.stdout, child.stderr]
  for (const stream of streams) {
    stream.on('data', (chunk) => {
      output += chunk
    })
  }
  const printed = Promise.race(streams.map((stream) => once(stream, 'data')))
  const closed = once(child, 'close')
  const wait = (milliseconds) => sleep(milliseconds, undefined, { ref: false })
  await Promise.race([closed, printed.then(() => wait(WATCHED_MILLISECONDS)), wait(300_000)])
  const { exitCode, signalCode } = child
  if (exitCode === null && signalCode === null) process.kill(-child.pid, 'SIGKILL')
  assert.ok(!exitCode && !signalCode && output !== '', `npm ${command} failed.\n${output}`)
}

if (readFileSync(join(clone, '.ci/run'), 'utf8').split('\n').includes(`npm ${command}`)) {
  console.log(`.ci/run runs npm ${command} itself.`)
} else if (/^(t|test|run test\S*)( |$)/.test(command)) {
  assert.fail(`npm ${command} could run this test again. Only the forms in .ci/run may stand in the README.`)
} else if (args.includes('-g') || args.includes('--global')) {
  assert.fail(`npm ${command} would change the machine that runs this test.`)
} else if (/^(install|i) (.* )?laplace-dp(@| |$)/.test(command)) {
  assert.fail(`npm ${command} would install from the registry, and not this checkout.`)
} else if (LONG_SCRIPTS.test(command)) {
  await watch()
} else {
  process.stdout.write(run('.', 'npm', ...args))
}
