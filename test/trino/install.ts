import { spawnSync } from 'node:child_process'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

const VERSION = '434'

/** The conda environment that holds Trino: the one that `TRINO_PREFIX` names, or else ours, installed on first use. */
export function findOrInstallTrino(): string {
  const named = process.env.TRINO_PREFIX
  if (named) {
    if (existsSync(join(named, 'bin/trino-server'))) return resolve(named)
    throw new Error(`TRINO_PREFIX must be a conda environment with trino-server, but ${named} has no bin/trino-server.`)
  }
  const prefix = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'laplace-dp', `trino-${VERSION}`)
  const finished = join(prefix, 'finished')
  if (existsSync(finished)) return prefix

  console.log(`Installing Trino ${VERSION} from conda-forge into ${prefix}`)
  // An interrupted install leaves a folder that micromamba refuses.
  rmSync(prefix, { recursive: true, force: true })
  const channel = ['--override-channels', '--channel', 'conda-forge']
  // Trino's launcher is a Python script, which its package does not declare.
  const packages = [`trino-server=${VERSION}`, 'python']
  const { error, status } = spawnSync(
    'micromamba',
    ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages],
    {
      stdio: 'inherit',
    },
  )
  if (error) {
    throw new Error(
      `Could not run micromamba (${error.message}). Install it, or set TRINO_PREFIX to a conda environment with trino-server.`,
    )
  }
  if (status !== 0) throw new Error('micromamba could not install trino-server.')
  writeFileSync(finished, '')
  return prefix
}
