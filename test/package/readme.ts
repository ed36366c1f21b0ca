// Runs the README's shell blocks that call npm, in the folders that it describes: a clone, and projects beside it.
import assert from 'node:assert/strict'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type CodeBlock, callsNpm, codeBlocks } from '../helpers/markdown.js'
import { CHECKOUT } from './installs.js'
import { run } from './shell.js'

const STAND_IN = fileURLToPath(new URL('readme-npm.ts', import.meta.url))

/** The three blocks that pack and install the package, and the others that call npm. */
export function npmBlocks() {
  const blocks = codeBlocks(join(CHECKOUT, 'README.md')).filter(callsNpm)
  const [pack, tarball, git] = [/^npm pack\b/m, /^npm install .*\.tgz/m, /^npm install .*git\+/m].map((pattern) => {
    const block = blocks.find(({ code }) => pattern.test(code))
    return block ?? assert.fail(`No block of the README matches ${pattern}.`)
  })
  return { pack, tarball, git, others: blocks.filter((block) => ![pack, tarball, git].includes(block)) }
}

/** Runs a block word for word, with the real npm. */
export function runAsWritten({ code }: CodeBlock, folder: string): void {
  run(folder, 'bash', '-euo', 'pipefail', '-c', code)
}

/** Runs a block that may start a server or the tests, with readme-npm.ts for `npm`. One that installs gets a project. */
export function runWatched({ code }: CodeBlock, clone: string): void {
  let folder = clone
  if (/^npm (install|i) +[^\s#]/m.test(code)) {
    folder = mkdtempSync(join(dirname(clone), 'project-'))
    writeFileSync(join(folder, 'package.json'), '{ "private": true }')
  }
  const script = `stand_in=("$@"); set --; npm() { "\${stand_in[@]}" "$@"; }\n${code}`
  const standIn = [process.execPath, fileURLToPath(import.meta.resolve('tsx/cli')), STAND_IN, clone]
  run(folder, 'bash', '-euo', 'pipefail', '-c', script, 'README.md', ...standIn)
}
