import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { fileURLToPath } from 'node:url'
import Papa from 'papaparse'
import { expect, onTestFinished } from 'vitest'
import { run } from '../../src/cli/run.js'

/** The built command, for tests that need a process of its own. */
export const BUILT = fileURLToPath(new URL('../../dist/esm/cli/main.js', import.meta.url))

/** An ε at which integer noise is zero but for a chance below e^−10000. */
export const EXACT = '--epsilon 1e9'

/** A folder that lasts as long as the test. `file(name, content)` writes in it; `file(name)` only gives the path. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  const file = (name, content?) => {
    const path = join(folder, name)
    if (content !== undefined) writeFileSync(path, content)
    return path
  }
  return { folder, file }
}

function screen(isTTY) {
  const stream = Object.assign(
    new Writable({
      write(chunk, _, done) {
        stream.text += chunk
        done()
      },
    }),
    { isTTY, columns: 80, text: '' },
  )
  return stream
}

/** Strings are split at spaces, and the items of an array are kept whole. */
export function words(args) {
  return [args].flat().flatMap((part) => (typeof part === 'string' ? part.split(' ').filter(Boolean) : part))
}

/** Runs the command in this process. `input` is text, bytes, or an iterable of chunks. */
export async function command(args, { input = '' as unknown, terminal = false } = {}) {
  const chunks = typeof input === 'string' || input instanceof Uint8Array ? [Buffer.from(input as string)] : input
  const streams = { stdin: Readable.from(chunks as Buffer[]), stdout: screen(terminal), stderr: screen(terminal) }
  const status = await run(words(args), streams)
  return { status, stdout: streams.stdout.text, stderr: streams.stderr.text }
}

/** The output as { 'key|key': last column }. */
export async function cells(args, options?) {
  const { status, stdout, stderr } = await command(args, options)
  expect(status, stderr).toBe(0)
  const [, ...rows] = Papa.parse<string[]>(stdout, { delimiter: ',', skipEmptyLines: true }).data
  return Object.fromEntries(rows.map((row) => [row.slice(0, -1).join('|'), Number(row.at(-1))]))
}

/** Checks that the run fails with this status and no output, and gives its message. */
export async function failure(status, args, options?) {
  const result = await command(args, options)
  expect(result, result.stderr).toMatchObject({ status, stdout: '' })
  return result.stderr
}
