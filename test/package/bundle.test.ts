import { readFileSync } from 'node:fs'
import { SourceMap } from 'node:module'
import { gzipSync } from 'node:zlib'
import { buildSync } from 'esbuild'
import { expect, test } from 'vitest'

/** Bundles an import of one name from the built package, and finds the folders of src/ that its code comes from. */
function bundleOf(name, entry = 'laplace-dp') {
  const { outputFiles, warnings } = buildSync({
    stdin: { contents: `export { ${name} } from '${entry}'`, resolveDir: process.cwd() },
    outfile: 'bundle.js',
    bundle: true,
    minify: true,
    format: 'esm',
    sourcemap: 'external',
    logLevel: 'error',
    write: false,
  })
  expect(warnings).toEqual([])
  const [payload, code] = [JSON.parse(outputFiles[0].text), outputFiles[1].text]
  const folderAt = new Map(payload.sources.map((path, at) => [path, folderOfEachLine(payload.sourcesContent[at])]))
  const map = new SourceMap(payload)
  const folders = new Set()
  for (const [line, text] of code.split('\n').entries()) {
    // A word in the middle of a statement is mapped to its own place, which punctuation between two need not be.
    for (const { index } of text.matchAll(/\w+/g)) {
      const { originalSource, originalLine, generatedColumn } = map.findEntry(line, index)
      if (generatedColumn === index && originalSource) folders.add(folderAt.get(originalSource)[originalLine])
    }
  }
  return { code, folders, gzippedBytes: gzipSync(code).length }
}

/** The build heads the code of each source file with a comment that holds its path. */
function folderOfEachLine(built) {
  let folder: string | undefined
  return built.split('\n').map((line) => {
    folder = /^\/\/ src\/(\w+)\//.exec(line)?.[1] ?? folder
    return folder
  })
}

test.each(['discreteLaplaceMechanism', 'laplaceMechanism'])(
  'a bundle of %s is under 23 KB gzipped, with the kernel and none of the rest',
  (name) => {
    const { code, folders, gzippedBytes } = bundleOf(name)
    expect(gzippedBytes).toBeLessThan(23_000)
    const hexadecimal = readFileSync('build/kernel.wasm', 'hex')
    expect(code).toContain(hexadecimal.replace(/./g, (digit) => 'ABCDEFGHIJKLMNOP'[Number.parseInt(digit, 16)]))
    expect([...folders].filter(Boolean).sort()).toEqual(['base', 'exact', 'kernel', 'noise'])
  },
)

test('the same search finds histogram code where it is used', () => {
  expect(bundleOf('histogram').folders).toContain('tables')
})

test('a bundle of insecureSeededEntropy has nothing of evaluate', () => {
  const { folders, gzippedBytes } = bundleOf('insecureSeededEntropy', 'laplace-dp/testing')
  expect([...folders].filter((folder) => ['evaluate', 'tables', 'write'].includes(folder as string))).toEqual([])
  expect(gzippedBytes).toBeLessThan(4000)
  expect(bundleOf('evaluate', 'laplace-dp/testing').folders).toContain('evaluate')
})
