import { spawnSync } from 'node:child_process'
import { delimiter } from 'node:path'

/** The environment of a user's shell: what `npm run` added would lead commands back into the checkout. */
export const cleanEnvironment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_)|npm_config_(local_prefix|loglevel)|INIT_CWD|NODE_PATH)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  NO_COLOR: '1',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  npm_config_prefer_offline: 'true',
  // So `npx` runs what is installed, and never fetches a package of the same name.
  npm_config_yes: 'false',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
}

/** Runs a program and gives its standard output. A failure throws, with all that it printed. */
export function run(cwd: string, program: string, ...args: string[]): string {
  const options = { cwd, env: cleanEnvironment, encoding: 'utf8', maxBuffer: 2 ** 26, timeout: 900_000 } as const
  const { status, signal, stdout, stderr, error } = spawnSync(program, args, options)
  if (status === 0) return stdout
  throw new Error(`${program} ${args.join(' ')} ended with ${error ?? signal ?? status}.\n${stdout}\n${stderr}`)
}
