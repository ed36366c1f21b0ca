// Runs the README's shell blocks that call npm. In them `npm` is readme-npm.ts.
import { mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type CodeBlock, callsNpm, codeBlocks } from '../helpers/markdown.js'
import { run } from './shell.js'

const STAND_IN = fileURLToPath(new URL('readme-npm.ts', import.meta.url))

export function npmBlocks(clone: string): CodeBlock[] {
  return codeBlocks(join(clone, 'README.md')).filter(callsNpm)
}

/** A block that installs the package runs in an empty project, and any other in a fresh clone. */
export function runNpmBlock({ code }: CodeBlock, clone: string, tarball: string): void {
  let folder = clone
  if (/^npm (install|i) +[^\s#]/m.test(code) && !/^npm (pack|start|test|run)\b/m.test(code)) {
    folder = mkdtempSync(`${clone}-user-`)
    writeFileSync(join(folder, 'package.json'), '{ "private": true }')
  }
  const script = `stand_in=("$@"); set --; npm() { "\${stand_in[@]}" "$@"; }\n${code}`
  const standIn = [process.execPath, fileURLToPath(import.meta.resolve('tsx/cli')), STAND_IN, clone, tarball]
  run(folder, 'bash', '-euo', 'pipefail', '-c', script, 'README.md', ...standIn)
}
