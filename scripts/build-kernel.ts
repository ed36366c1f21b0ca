import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'

const EMBEDDED = 'src/kernel/kernel.generated.ts'

/** Compiles `assembly/` to build/kernel.wasm and embeds it in a source file, unless nothing has changed. */
export async function buildKernel(): Promise<void> {
  const sources = ['asconfig.json', 'package-lock.json', ...readdirSync('assembly').map((name) => `assembly/${name}`)]
  const hash = createHash('sha256')
  for (const path of sources) hash.update(readFileSync(path))
  const heading = `// Generated from sources with the SHA-256 ${hash.digest('hex')}.\n`
  if (existsSync('build/kernel.wasm') && existsSync(EMBEDDED) && readFileSync(EMBEDDED, 'utf8').startsWith(heading))
    return

  const { main } = await import('assemblyscript/asc')
  const { error } = await main(['--config', 'asconfig.json'], { stdout: process.stderr, stderr: process.stderr })
  if (error) throw error
  const base64 = readFileSync('build/kernel.wasm').toString('base64')
  writeFileSync(EMBEDDED, `${heading}export const KERNEL_BASE64: string = '${base64}'\n`)
}
