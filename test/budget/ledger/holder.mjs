// A process for the tests to race and to kill: node holder.mjs MODE LEDGER [UID GID]. It reports on standard output.
import { readSync, writeSync } from 'node:fs'
import { queryServer } from 'laplace-dp'
import { fileLedger } from 'laplace-dp/node'

const [mode, path, uid, gid] = process.argv.slice(2)
// The checkout and Node itself may be closed to other users, so it becomes one only once it has loaded.
if (uid !== undefined) {
  process.setgroups([])
  process.setgid(Number(gid))
  process.setuid(Number(uid))
}
const say = (line) => writeSync(1, `${line}\n`)

if (mode === 'answer') {
  const cells = 200_000
  const counts = new Int32Array(cells)
  say('starting')
  const server = queryServer(counts, { epsilon: 1, ledger: fileLedger(path) })
  for (let cell = 0; cell < cells; cell++) if (server.ask({ range: [cell, cell + 1] }).answered) say(cell)
} else if (mode === 'forget') {
  fileLedger(path)
} else {
  // Each byte on standard input is an order: L to lock, anything else to close.
  let ledger
  say('ready')
  for (const order = Buffer.alloc(1); readSync(0, order) > 0; ) {
    try {
      if (order.toString() === 'L') ledger = fileLedger(path)
      else ledger?.close()
      say('done')
    } catch (error) {
      say(error.code)
    }
  }
}
