import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'

const hasServer = (folder: string): boolean => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name)))

/** The folder of PostgreSQL's programs: the first on `PATH`, or else ours, installed on first use. */
export function findOrInstallPostgres(): string {
  const found = (process.env.PATH ?? '').split(delimiter).filter(Boolean).find(hasServer)
  if (found) return dirname(realpathSync(join(found, 'postgres')))

  // The server will not run as root, and root's home is closed to the user that it runs as instead.
  const cache = process.getuid?.() === 0 ? '/var/cache' : process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const prefix = join(cache, 'laplace-dp', 'postgresql')
  const finished = join(prefix, 'finished')
  if (existsSync(finished)) return join(prefix, 'bin')

  console.log(`Installing PostgreSQL from conda-forge into ${prefix}`)
  // An interrupted install leaves a folder that micromamba refuses.
  rmSync(prefix, { recursive: true, force: true })
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge']
  const { error, status } = spawnSync('micromamba', [...args, 'postgresql'], { stdio: 'inherit' })
  if (error)
    throw new Error(`Could not run micromamba (${error.message}). Install it, or put initdb and postgres on PATH.`)
  if (status !== 0) throw new Error('micromamba could not install postgresql.')
  writeFileSync(finished, '')
  return join(prefix, 'bin')
}
