// A folder that only its owner can open, in which a release waits from its draw until it is published.
//
//   .laplace-dp-<token>/         the release's files, under their own names
//     .laplace-dp-manifest       written last, and removed first. Without it, the folder holds nothing that was paid for
//     .laplace-dp-publishing     there while the files are being moved into a folder, which it names
//   .laplace-dp-<token>.lock/    held by the run that is using the folder
import { createHash, randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { open } from 'node:fs/promises'
import { hostname } from 'node:os'
import { dirname, join, relative, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { LaplaceError } from '../../base/errors.js'
import { parseJson } from '../../base/json.js'
import { syncFile, syncFolder } from '../../budget/ledger/ledger-file.js'
import { attempt, tryLock, type Unlock } from '../../budget/ledger/lock.js'
import { ioError } from '../errors.js'
import { missingFolders } from '../output/destination.js'

export const PREFIX = '.laplace-dp-'
const MANIFEST = `${PREFIX}manifest`
const PUBLISHING = `${PREFIX}publishing`
const SPARE_ROOM = `${PREFIX}spare`
const STAGING_NAME = /^\.laplace-dp-([0-9a-f]{8}-[0-9a-f]{16})(?:\.lock)?$/

/** For the manifest and for the ledger's entry, so that whether they fit does not depend on the draw. */
const [SPARE_BYTES, SPARE_BYTES_A_FILE] = [8192, 512]
const ZEROS_AT_ONCE = 2 ** 22
/** A run that is clearing leftovers holds each lock for an instant. */
const BRIEF_WAIT_MS = 2000
const PAUSE_MS = 25

export interface Manifest {
  /** The SHA-256 of the identity of the ledger that is charged, if there is one. */
  readonly ledger?: string | undefined
  readonly failure?: string | undefined
  readonly files: readonly { readonly name: string; readonly sha256: string }[]
}

export const sha256Of = (text: string): string => createHash('sha256').update(text).digest('hex')

/** A lock tells a live run from a dead one on its own host only, so a token starts with the host that locked it. */
const thisHost = (): string => sha256Of(hostname()).slice(0, 8)
const NO_HOST = '00000000'

/** Takes a lock, waiting for at most so long. Some file systems cannot hold one, or have no room for it. */
export async function lockWithin(path: string, waitMs: number): Promise<Unlock | 'busy' | 'impossible'> {
  for (const deadline = performance.now() + waitMs; ; await sleep(PAUSE_MS)) {
    try {
      const unlock = tryLock(path)
      if (unlock) return unlock
    } catch {
      return 'impossible'
    }
    if (performance.now() >= deadline) return 'busy'
  }
}

export class Staging {
  /** While this is set, the files may have been paid for and must stay. It is what to tell the user. */
  keptBecause: string | undefined
  #unlock: Unlock | undefined
  #manifest: Manifest | undefined
  /** Folders that were made to hold this one, innermost first. */
  #madeFolders: readonly string[] = []

  /** `links` may lead here from other places, so that a retry with another output finds it. */
  private constructor(
    readonly token: string,
    readonly path: string,
    private readonly links: readonly string[],
  ) {}

  /** Makes one in the first of `places`, and links to it from the rest. */
  static async create([place, ...others]: readonly string[], names: readonly string[]): Promise<Staging> {
    const withHost = (host: string): Staging => {
      const token = `${host}-${randomBytes(8).toString('hex')}`
      const [path, ...links] = [place, ...others].map((folder) => join(folder, PREFIX + token))
      return new Staging(token, path, links)
    }
    const madeFolders = missingFolders(place)
    let staging = withHost(thisHost())
    try {
      fs.mkdirSync(place, { recursive: true })
      // A folder that has no lock must never be taken for a dead run's.
      if ((await staging.lock(BRIEF_WAIT_MS)) !== 'held') staging = withHost(NO_HOST)
      fs.mkdirSync(staging.path, { mode: 0o700 })
      // They are made at once, so that a signal's handler never races the making of one.
      for (const name of [...names, SPARE_ROOM]) fs.closeSync(fs.openSync(join(staging.path, name), 'wx'))
    } catch (error) {
      staging.remove()
      staging.close()
      removeIfEmpty(madeFolders)
      throw ioError(`write in ${place}`, error)
    }
    for (const link of staging.links) attempt(() => fs.symlinkSync(staging.path, link, 'junction'))
    staging.#madeFolders = madeFolders
    staging.#manifest = { files: names.map((name) => ({ name, sha256: '' })) }
    return staging
  }

  /** All of this user's in the places, and any of which only a lock or a link is left. None is locked yet. */
  static allIn(places: readonly string[]): Staging[] {
    const tokens = new Set<string>()
    for (const place of places) {
      attempt(() => {
        for (const name of fs.readdirSync(place)) tokens.add(STAGING_NAME.exec(name)?.[1] ?? '')
      })
    }
    return [...tokens].flatMap((token) => (token && Staging.#at(places, token, ownStatsOf)) || [])
  }

  /** Locks the one with this token, if it still holds a release. Whoever owns it, `verify` tells if it is genuine. */
  static async find(places: readonly string[], token: string): Promise<Staging | 'busy' | undefined> {
    const staging = STAGING_NAME.test(PREFIX + token) ? Staging.#at(places, token, linkStatsOf) : undefined
    if (staging === undefined) return undefined
    if ((await staging.lock(BRIEF_WAIT_MS)) === 'busy') return 'busy'
    if (fs.existsSync(join(staging.path, MANIFEST))) return staging
    staging.close()
    return undefined
  }

  static #at(places: readonly string[], token: string, statsOf: typeof linkStatsOf): Staging | undefined {
    const paths = places.map((place) => join(place, PREFIX + token))
    const real = paths.find((path) => statsOf(path)?.isDirectory())
    const link = paths.find((path) => statsOf(path)?.isSymbolicLink())
    let path = real ?? paths.find((one) => statsOf(`${one}.lock`))
    if (real === undefined && link !== undefined) {
      attempt(() => {
        path = resolve(fs.readlinkSync(link))
      })
    }
    if (!path?.endsWith(PREFIX + token)) return undefined
    return new Staging(
      token,
      path,
      paths.filter((other) => other !== path),
    )
  }

  /** Whether its lock can tell that the run that made it is dead. */
  get isOfThisHost(): boolean {
    return this.token.startsWith(thisHost())
  }

  async lock(waitMs: number): Promise<'held' | 'busy' | 'impossible'> {
    const outcome = await lockWithin(this.path, waitMs)
    if (typeof outcome === 'string') return outcome
    this.#unlock = outcome
    return 'held'
  }

  /** Lets go of the lock, and of any folder that was made for nothing. */
  close(): void {
    this.#unlock?.()
    this.#unlock = undefined
    removeIfEmpty(this.#madeFolders)
  }

  get names(): string[] {
    return (this.#manifest?.files ?? []).map(({ name }) => name)
  }

  get files(): string[] {
    return this.names.map((name) => join(this.path, name))
  }

  filesInWords(): string {
    return this.files.length === 1 ? this.files[0] : this.path
  }

  /** Takes the disk for each file by filling it with zeros, which the release then overwrites. `noteBytes` is for an id and a label. */
  async reserve(room: readonly number[], noteBytes: number): Promise<void> {
    const zeros = Buffer.alloc(ZEROS_AT_ONCE)
    const paths = [...this.files, join(this.path, SPARE_ROOM)]
    for (const [at, bytes] of [...room, SPARE_BYTES + noteBytes + SPARE_BYTES_A_FILE * room.length].entries()) {
      const file = await open(paths[at], 'r+')
      try {
        for (let left = bytes; left > 0; )
          left -= (await file.write(zeros, 0, Math.min(left, zeros.length))).bytesWritten
      } finally {
        await file.close()
      }
    }
  }

  async write(texts: readonly Iterable<string>[]): Promise<void> {
    const files = []
    for (const [at, name] of this.names.entries()) {
      const hash = createHash('sha256')
      const file = await open(join(this.path, name), 'r+')
      try {
        let size = 0
        for (const chunk of texts[at]) {
          const bytes = Buffer.from(chunk)
          hash.update(bytes)
          await file.writeFile(bytes)
          size += bytes.length
        }
        await file.truncate(size)
        await file.sync()
      } finally {
        await file.close()
      }
      files.push({ name, sha256: hash.digest('hex') })
    }
    fs.rmSync(join(this.path, SPARE_ROOM), { force: true })
    this.#manifest = { files }
  }

  /** Writes the manifest durably, and gives its SHA-256. The salt keeps a small release from being guessed by that. */
  seal({ ledger, failure }: Omit<Manifest, 'files'>): string {
    const salt = randomBytes(16).toString('hex')
    const text = JSON.stringify({ ...this.#manifest, ledger: ledger && sha256Of(ledger), failure, salt })
    this.#writeDurably(MANIFEST, text)
    attempt(() => syncFolder(dirname(this.path)))
    return sha256Of(text)
  }

  /** Undefined if the folder was never sealed, or its release has been published. */
  readManifest(): Manifest | undefined {
    const manifest = parseJson(this.#read(MANIFEST) ?? '')
    this.#manifest = Array.isArray(manifest?.files) ? manifest : undefined
    return this.#manifest
  }

  /** Checks that these are the very files that were paid for. */
  async verify(sha256: string): Promise<Manifest> {
    const changed = new LaplaceError('INVALID_RELEASE', 'The release that was paid for has been changed since.')
    const manifest = this.readManifest()
    if (manifest === undefined || sha256Of(this.#read(MANIFEST) ?? '') !== sha256) throw changed
    for (const [at, path] of this.files.entries()) {
      const hash = createHash('sha256')
      try {
        for await (const chunk of fs.createReadStream(path)) hash.update(chunk)
      } catch (error) {
        throw ioError(`read ${path}`, error)
      }
      if (hash.digest('hex') !== manifest.files[at].sha256) throw changed
    }
    return manifest
  }

  /** The folder into which a run had begun to move these files. It was free to, so any run may finish. */
  get publishingTo(): string | undefined {
    const way = this.#read(PUBLISHING)
    return way ? resolve(this.path, way) : undefined
  }

  set publishingTo(folder: string | undefined) {
    // The path is relative, since containers may mount one volume in different places.
    if (folder !== undefined) this.#writeDurably(PUBLISHING, relative(this.path, folder))
    else fs.rmSync(join(this.path, PUBLISHING), { force: true })
  }

  /** Whatever cannot be removed now is left for the next run. */
  remove(): void {
    this.keptBecause = undefined
    attempt(() => {
      fs.rmSync(join(this.path, MANIFEST), { force: true })
      fs.rmSync(this.path, { recursive: true, force: true })
    })
    for (const link of this.links) attempt(() => fs.unlinkSync(link))
  }

  /** Only a file that is not there counts as absent. Any other failure might hide a release that was paid for. */
  #read(name: string): string | undefined {
    const path = join(this.path, name)
    try {
      return fs.readFileSync(path, 'utf8')
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
      throw ioError(`read ${path}`, error)
    }
  }

  #writeDurably(name: string, text: string): void {
    fs.writeFileSync(join(this.path, name), text)
    syncFile(join(this.path, name))
    // Some network file systems cannot sync a folder.
    attempt(() => syncFolder(this.path))
  }
}

function removeIfEmpty(folders: readonly string[]): void {
  for (const folder of folders) attempt(() => fs.rmdirSync(folder))
}

function linkStatsOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path)
  } catch {
    return undefined
  }
}

/** In a shared folder, what belongs to another user is neither trusted nor touched. */
function ownStatsOf(path: string): fs.Stats | undefined {
  const stats = linkStatsOf(path)
  return stats?.uid === (process.geteuid?.() ?? stats?.uid) ? stats : undefined
}
