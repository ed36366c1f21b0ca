// Node has no flock, so a claim on a file is a listening local socket in the folder `<file>.lock`. The system silences
// a socket when its process dies, so no process id or clock decides who is alive, and containers see each other's claims.
//
// A process makes its claim, then looks for others, and holds the lock only if none is alive. Of any two, the one that
// looks last sees the other's claim, so both cannot win. No name is used twice, so clearing a dead claim harms nobody.
import { randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../base/errors.js'

/** A claim's name starts with the time, only so that the later of two rivals knows to withdraw. */
const CLAIM_NAME = /^[0-9a-f]{24}$/
/** Prefix for temporary files in a lock's folder. The holder removes any that a killed process left. */
export const DRAFT_PREFIX = '_'
/** A socket's path may have 103 bytes on macOS. This leaves room for a claim's name. */
const MAX_FOLDER_BYTES = 78
const STICKY_AND_SETGID = 0o3000
const ROUNDS = 30
const PAUSE_MS = 20
const PROBE_TIMEOUT_MS = 60_000

const PENDING = 0
const ALIVE = 1
const DEAD = 2
/** Connecting is asynchronous, so a thread does it while the caller waits. Any doubt counts as alive. */
const PROBE = `
const { addresses, verdicts } = require('node:worker_threads').workerData
addresses.forEach((address, at) => {
  const socket = require('node:net').connect({ path: address })
  const report = (verdict) => {
    socket.destroy()
    Atomics.store(verdicts, at, verdict)
    Atomics.notify(verdicts, at)
  }
  socket.on('connect', () => report(${ALIVE}))
  socket.on('error', ({ code }) => report(code === 'ECONNREFUSED' || code === 'ENOENT' ? ${DEAD} : ${ALIVE}))
})`

export type Unlock = () => void

/** Takes the lock of `path`, or returns undefined if it has a live holder. */
export function tryLock(path: string): Unlock | undefined {
  const folder = `${path}.lock`
  return withAddresses(folder, (addressOf) => {
    // A claim is lost if a rival tidies up in the instant before it is live.
    for (let round = 0; round < ROUNDS; round++) {
      const name = Date.now().toString(16).padStart(12, '0') + randomBytes(6).toString('hex')
      const withdraw = claim(folder, name, addressOf)
      if (withdraw === undefined) continue
      let isHeld = false
      try {
        if (!outlastRivals(folder, name, addressOf)) return undefined
        isHeld = fs.existsSync(join(folder, name))
        if (!isHeld) continue
        for (const draft of namesIn(folder)) if (draft.startsWith(DRAFT_PREFIX)) tidy(folder, draft)
        return withdraw
      } finally {
        if (!isHeld) withdraw()
      }
    }
    throw new Error(`no socket can be made in ${folder}. It must be writable, and on a local file system`)
  })
}

function withAddresses<Result>(folder: string, use: (addressOf: (name: string) => string) => Result): Result {
  if (process.platform === 'win32') return use((name) => `\\\\.\\pipe\\laplace-dp-${name}`)
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return use((name) => join(folder, name))
  const shortcut = shortLinkTo(folder)
  try {
    return use((name) => join(shortcut, name))
  } finally {
    fs.rmSync(shortcut, { force: true })
  }
}

/** A container's `/tmp` may be read-only, and the system's own choice may be too long, so both are tried. */
function shortLinkTo(folder: string): string {
  const name = `laplace-dp-${randomBytes(12).toString('hex')}`
  let failure: unknown
  for (const link of [join(tmpdir(), name), join('/tmp', name)]) {
    if (Buffer.byteLength(link) > MAX_FOLDER_BYTES) continue
    try {
      fs.symlinkSync(folder, link)
      return link
    } catch (error) {
      failure = error
    }
  }
  const advice = 'Use a shorter path, or set TMPDIR to a short, writable one'
  throw new Error(`its path is too long for a socket, and no link to it can be made (${messageOf(failure)}). ${advice}`)
}

/** Whoever may write beside the ledger may write in its lock's folder, or a killed holder's would shut others out. */
function makeFolder(folder: string): void {
  try {
    fs.mkdirSync(folder)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return
    throw error
  }
  if (process.platform === 'win32') return
  const parent = fs.statSync(dirname(folder))
  attempt(() => {
    const made = fs.openSync(folder, fs.constants.O_RDONLY | fs.constants.O_DIRECTORY | fs.constants.O_NOFOLLOW)
    try {
      // Only root can give a folder away, and only a member can give it to a group.
      attempt(() => fs.fchownSync(made, process.geteuid?.() === 0 ? parent.uid : -1, parent.gid))
      const forOthers = parent.mode & 0o007
      const forGroup = fs.fstatSync(made).gid === parent.gid ? parent.mode & 0o070 : forOthers << 3
      fs.fchmodSync(made, (parent.mode & STICKY_AND_SETGID) | 0o700 | forGroup | forOthers)
    } finally {
      fs.closeSync(made)
    }
  })
}

/** Whether `work` succeeded. It is for steps that a rival or a lack of rights may prevent, with no harm done. */
export function attempt(work: () => void): boolean {
  try {
    work()
    return true
  } catch {
    return false
  }
}

/** In a sticky folder, another user's dead claim cannot be removed. It blocks nobody. */
function tidy(folder: string, name: string): void {
  attempt(() => fs.unlinkSync(join(folder, name)))
}

function claim(folder: string, name: string, addressOf: (name: string) => string): Unlock | undefined {
  makeFolder(folder)
  const server = createServer((probe) => probe.destroy()).on('error', () => {})
  const withdraw = (): void => {
    server.close()
    tidy(folder, name)
    // This fails while the folder holds a rival's claim.
    attempt(() => fs.rmdirSync(folder))
  }
  const isWindows = process.platform === 'win32'
  const draft = isWindows ? name : DRAFT_PREFIX + name.slice(DRAFT_PREFIX.length)
  // With `exclusive`, the socket is bound before `listen` returns, in a cluster's worker too.
  server.listen({ path: addressOf(draft), exclusive: true }).unref()
  const isClaimed =
    server.listening &&
    attempt(() => {
      // A pipe on Windows has no entry in the folder, so an empty file stands for it.
      if (isWindows) return fs.writeFileSync(join(folder, name), '')
      // Only a user who may write to a socket can tell that it is dead, so it is opened to all before it counts.
      fs.chmodSync(join(folder, draft), 0o666)
      fs.renameSync(join(folder, draft), join(folder, name))
    })
  if (isClaimed) return withdraw
  withdraw()
  return undefined
}

/** Whether a moment came when no other claim was alive. The earliest claim waits for later ones to withdraw. */
function outlastRivals(folder: string, own: string, addressOf: (name: string) => string): boolean {
  for (let round = 0; round < ROUNDS; round++) {
    const rivals = namesIn(folder).filter((name) => CLAIM_NAME.test(name) && name !== own)
    const verdicts = probe(rivals.map(addressOf))
    const living = rivals.filter((_, at) => verdicts[at] === ALIVE)
    for (const name of rivals) if (!living.includes(name)) tidy(folder, name)
    if (living.length === 0) return true
    if (living.some((name) => name < own)) return false
    Atomics.wait(sharedWords(1), 0, 0, PAUSE_MS)
  }
  return false
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return []
    throw error
  }
}

function sharedWords(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4 * length))
}

function probe(addresses: readonly string[]): number[] {
  if (addresses.length === 0) return []
  const verdicts = sharedWords(addresses.length)
  // The host's flags and preloads are kept out: they could wait on the thread that is blocked here.
  const worker = new Worker(PROBE, { eval: true, execArgv: [], env: {}, workerData: { addresses, verdicts } })
  worker.on('error', () => {}).unref()
  return addresses.map((_, at) => {
    if (Atomics.wait(verdicts, at, PENDING, PROBE_TIMEOUT_MS) !== 'timed-out') return Atomics.load(verdicts, at)
    void worker.terminate()
    throw new Error('the check for another holder did not finish')
  })
}
