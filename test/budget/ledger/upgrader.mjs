// Upgrades a ledger, and kills itself before a given write or sync: node upgrader.mjs LEDGER STEP.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const [path, fatalStep] = process.argv.slice(2)
let steps = 0
for (const name of ['writeSync', 'writeFileSync', 'ftruncateSync', 'fdatasyncSync']) {
  const real = fs[name]
  fs[name] = (...args) => {
    if (steps++ === Number(fatalStep)) process.kill(process.pid, 'SIGKILL')
    return real(...args)
  }
}
syncBuiltinESMExports()

const { queryServer } = await import('laplace-dp')
const { fileLedger } = await import('laplace-dp/node')
queryServer(new Int32Array(6), { epsilon: 1, sensitivityLimit: 4, dataset: 'visits', ledger: fileLedger(path) })
