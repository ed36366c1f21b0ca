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
  // Two letters a byte are longer than base64, but gzip to 1.5 KB less, since a run of bytes is always spelt the same way.
  const letters = [...readFileSync('build/kernel.wasm')].map((byte) =>
    String.fromCharCode(65 + (byte >> 4), 65 + (byte & 15)),
  )
  writeFileSync(EMBEDDED, `${heading}export const KERNEL_LETTERS: string = '${letters.join('')}'\n`)
}
