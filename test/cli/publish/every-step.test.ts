// test/postgres runs the same with PostgreSQL, and with a real kill at every step.
import { describe, expect, test } from 'vitest'
import { fileLedgerAt, killed, OUTPUTS, STOPS, tryEveryStep } from './every-step.js'

const EVERY_OUTCOME = ['free', 'published', 'published by the retry']

describe.skipIf(process.platform === 'win32')('nothing is charged, or what was paid for is published', () => {
  test.each([
    ['one step fails', 'stream'],
    ['one step fails', 'folder'],
    ['every step fails from one on', 'folder'],
  ])('when %s, for a %s', async (stop, output) => {
    expect(await tryEveryStep(OUTPUTS[output], STOPS[stop], fileLedgerAt)).toEqual(EVERY_OUTCOME)
  })

  test('when the process is killed as it draws, charges, publishes or clears up', async () => {
    const steps = [
      '^truncate',
      '^writeFileSync.*monday',
      '^renameSync.*b.csv',
      '^unlinkSync.*publishing|^rmSync .*laplace-dp-[0-9a-f-]+,',
    ]
    expect(await tryEveryStep(OUTPUTS.folder, killed, fileLedgerAt, steps)).toEqual(EVERY_OUTCOME)
  })
})
