// Calls a hook before each step that changes a file. As a process's --import, it kills that process at step KILL_AT.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { Writable } from 'node:stream'

const CALLS = ['mkdir', 'rmdir', 'unlink', 'rename', 'link', 'symlink', 'copyFile', 'chmod']
// Before Node 23, `rmSync` calls `unlinkSync` and `rmdirSync`, which are watched already.
if (Number.parseInt(process.versions.node, 10) >= 23) CALLS.push('rm')
const WRITES = ['write', 'writeFile', 'ftruncate', 'fsync', 'fdatasync']

export const saboteur = { hook: undefined }

function watch(owner, name, isStep = () => true) {
  const real = owner[name]
  owner[name] = function (...args) {
    if (isStep(args)) saboteur.hook?.(name, args)
    return real.apply(this, args)
  }
}

for (const name of [...CALLS, ...WRITES]) watch(fs, `${name}Sync`)
syncBuiltinESMExports()
const handle = await fs.promises.open(new URL(import.meta.url))
for (const name of ['write', 'writeFile', 'truncate', 'sync']) watch(Object.getPrototypeOf(handle), name)
await handle.close()
// Of what goes to a stream, only the tests' table counts, so that messages still get through.
watch(Writable.prototype, 'write', ([chunk]) => String(chunk).startsWith('n,count'))

/** Makes each PostgreSQL statement two steps: before it is sent, and after it is answered. */
export async function watchPostgres() {
  const { prototype } = (await import('pg')).default.Client
  const { query } = prototype
  prototype.query = function (...args) {
    if (typeof args.at(-1) === 'function') return query.apply(this, args)
    return (async () => {
      saboteur.hook?.('query', args)
      const result = await query.apply(this, args)
      saboteur.hook?.('answer', args)
      return result
    })()
  }
}

if (process.env.KILL_AT !== undefined) {
  if (process.argv.some((arg) => arg.startsWith('postgres://'))) await watchPostgres()
  // KILL_AT is a number of steps to allow, or a pattern for a step's name and arguments.
  const { KILL_AT, KILL_WITH = 'SIGKILL' } = process.env
  let steps = 0
  saboteur.hook = (name, args) => {
    const isDue = /^\d+$/.test(KILL_AT) ? steps++ === Number(KILL_AT) : new RegExp(KILL_AT).test(`${name} ${args}`)
    if (!isDue) return
    saboteur.hook = undefined
    process.kill(process.pid, KILL_WITH)
  }
}
