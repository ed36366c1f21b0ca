import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** A path for a ledger, in a folder that goes when the test ends. */
export function scratchPath(name = 'spent.ledger') {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ledger-')))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return join(folder, name)
}
