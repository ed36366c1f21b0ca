import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'

const EMBEDDED = 'src/kernel/kernel.generated.ts'

/** Compiles `assembly/` to build/kernel.wasm and embeds it in a source file, unless nothing has changed. */
export async function buildKernel(): Promise<void> {
  const sources = [
    'scripts/build-kernel.ts',
    'asconfig.json',
    'package-lock.json',
    ...readdirSync('assembly').map((name) => `assembly/${name}`),
  ]
  const hash = createHash('sha256')
  for (const path of sources) hash.update(readFileSync(path))
  const heading = `// Generated from sources with the SHA-256 ${hash.digest('hex')}.\n`
  if (existsSync('build/kernel.wasm') && existsSync(EMBEDDED) && readFileSync(EMBEDDED, 'utf8').startsWith(heading))
    return

  const { main } = await import('assemblyscript/asc')
  const { error } = await main(['--config', 'asconfig.json'], { stdout: process.stderr, stderr: process.stderr })
  if (error) throw error
  // A list of numbers is longer than base64, but gzips to less, and one native call reads it.
  const bytes = JSON.stringify([...readFileSync('build/kernel.wasm')])
  writeFileSync(EMBEDDED, `${heading}export const KERNEL_BYTES: string = '${bytes}'\n`)
}
