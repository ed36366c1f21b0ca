import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'

const SOURCE = 'assembly/splitter.ts'
const COMPILED = 'build/splitter.wasm'
const EMBEDDED = 'src/read/delimited/splitter.generated.ts'
/** Covers the layout at the top of the source. */
const PAGES = 97
const FLAGS = `--runtime stub --enable simd --optimizeLevel 3 --noAssert --initialMemory ${PAGES} --maximumMemory ${PAGES}`

/** Compiles the reader's splitter and embeds it in a source file, unless nothing has changed. */
export async function buildSplitter(): Promise<void> {
  const hash = createHash('sha256')
  for (const path of ['scripts/build-splitter.ts', 'package-lock.json', SOURCE]) hash.update(readFileSync(path))
  const heading = `// Generated from sources with the SHA-256 ${hash.digest('hex')}.\n`
  if (existsSync(EMBEDDED) && readFileSync(EMBEDDED, 'utf8').startsWith(heading)) return

  const { main } = await import('assemblyscript/asc')
  // Left alone, the compiler would add the kernel, which asconfig.json describes.
  const readFile = (name: string): string | null =>
    name.endsWith('.ts') && existsSync(name) ? readFileSync(name, 'utf8') : null
  const { error } = await main([SOURCE, '--outFile', COMPILED, ...FLAGS.split(' ')], {
    stderr: process.stderr,
    readFile,
  })
  if (error) throw error
  const bytes = JSON.stringify([...readFileSync(COMPILED)])
  writeFileSync(EMBEDDED, `${heading}export const SPLITTER_BYTES: string = '${bytes}'\n`)
}
