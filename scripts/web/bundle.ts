import { fileURLToPath } from 'node:url'
import { type BuildOptions, build } from 'esbuild'

/** One browser module that holds `entry` and all that it imports. */
export async function bundle(entry: URL, options: BuildOptions = {}): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(entry)],
    bundle: true,
    format: 'esm',
    target: 'es2022',
    logLevel: 'error',
    ...options,
    write: false,
  })
  return outputFiles[0].text
}
