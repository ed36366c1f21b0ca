// The one way from a command's job to its output. docs/privacy-proofs.md argues that its steps are private.
import { LaplaceError } from '../../base/errors.js'
import type { Line } from '../../write/in-words.js'
import { checkLedgerFlags } from '../ledger/flags.js'
import { budgetInWords } from '../ledger/in-words.js'
import type { Destination } from '../output/destination.js'
import { formatOf, warnOfLongJson } from '../output/format.js'
import { printSummary } from '../output/summary.js'
import type { Session } from '../session.js'
import type { Drawn, Job, PublishFlags, ReadData } from './job.js'

/** Reads, draws, charges the ledger if there is one, writes the output, and then prints the summary. */
export async function publish(job: Job, flags: PublishFlags, session: Session): Promise<void> {
  checkLedgerFlags(flags)
  const { destination } = job
  const { stderr } = session.streams
  const written = { characters: 0 }
  const measuredJob: Job = { ...job, read: async (budget) => measured(await job.read(budget), written) }

  function finish({ summary, failure }: Omit<Drawn, 'texts'>, ...budget: Line[]): void {
    if (formatOf(flags) === 'json') warnOfLongJson(written.characters, stderr)
    const diagnostics = flags.diagnostics ? summary.diagnostics : undefined
    printSummary(session, { ...summary, lines: [...summary.lines, ...budget], diagnostics })
    if (failure !== undefined) throw new LaplaceError('INVALID_INPUT', failure)
  }

  if (flags.ledger !== undefined) {
    const [{ Ledger }, { publishCharged }] = await Promise.all([import('../ledger/ledger.js'), import('./steps.js')])
    return Ledger.use(flags, async (ledger) => {
      const published = await publishCharged(measuredJob, flags, ledger, stderr)
      finish(published, ['Budget', budgetInWords(ledger.state)])
    })
  }
  if (destination.paths) return finish(await (await import('./steps.js')).publishFree(measuredJob, destination))
  // With nothing paid for, a stream needs no staging, and a reader who closes it early has lost nothing.
  const drawn = (await measuredJob.read(undefined)).draw()
  if (await destination.write(drawn.texts[0])) finish(drawn)
}

/** Adds up the characters of the texts as they are read. */
function measured(data: ReadData, written: { characters: number }): ReadData {
  function* count(text: Iterable<string>): Generator<string> {
    for (const chunk of text) {
      written.characters += chunk.length
      yield chunk
    }
  }
  return {
    ...data,
    draw() {
      const drawn = data.draw()
      return { ...drawn, texts: drawn.texts.map(count) }
    },
  }
}

/** Writes texts that cost nothing, in the same way as a release, so that a file appears whole or not at all. */
export function publishText(
  destination: Destination,
  texts: readonly Iterable<string>[],
  lines: readonly Line[],
  session: Session,
): Promise<void> {
  const data = { room: () => [], rowsDependOnNoise: false, draw: () => ({ texts, summary: { lines } }) }
  return publish({ cost: { epsilon: 0, delta: 0 }, plan: {}, destination, read: async () => data }, {}, session)
}
