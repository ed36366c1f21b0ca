import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { messageOf } from '../base/errors.js'
import { printable } from '../write/text.js'
import { defineAccuracy } from './accuracy.js'
import { defineChooseBounds } from './choose/bounds.js'
import { defineChooseCap } from './choose/cap.js'
import { exitStatusOf } from './errors.js'
import { defineEvaluate } from './evaluate/command.js'
import { addExamples } from './flags.js'
import { defineHistogram } from './histogram/command.js'
import { defineLedger } from './ledger/command.js'
import { withoutUrls } from './ledger/url.js'
import { defineNoise } from './noise/command.js'
import { loadLayout, paragraph, widthOf } from './output/terminal.js'
import { type Session, type Streams, startSession } from './session.js'
import { defineShow } from './show.js'
import { defineTabulate } from './tabulate/command.js'

/** Commander offers the root's --version for a flag that only shares its ending, such as --epsilon. */
const FAR_HINT = /(unknown option '--[^v].*)\n\(Did you mean --version\?\)/i

/** Runs the command, and gives its exit status. */
export async function run(args: readonly string[], streams: Streams): Promise<number> {
  await loadLayout(streams.stderr)
  const session = startSession(streams)
  try {
    await program(session, args).parseAsync(args, { from: 'user' })
    return 0
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2
    session.progress.clear()
    streams.stderr.write(paragraph(streams.stderr, 'error: ', withoutUrls(messageOf(error), args)))
    return exitStatusOf(error)
  }
}

function program(session: Session, args: readonly string[]): Command {
  const { stdout, stderr } = session.streams
  const root = new Command('laplace-dp')
    .description('Turn a file of private records into a table that is safe to publish, with differential privacy.')
    .exitOverride()
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: (text, write) =>
        write(withoutUrls(text.replace(FAR_HINT, '$1'), args).split('\n').map(printable).join('\n')),
      getOutHelpWidth: () => widthOf(stdout),
      getErrHelpWidth: () => widthOf(stderr),
    })
    .option('-V, --version', 'print the version')
    .on('option:version', () => {
      stdout.write(`${createRequire(import.meta.url)('laplace-dp/package.json').version}\n`)
      throw new CommanderError(0, 'commander.version', '')
    })
  addExamples(root, {
    'Count events by campaign, with at most 3 from each user':
      'histogram events.csv --by campaign --keys campaign=campaigns.txt --unit user --max-contributions 3 --epsilon 1',
    'Release several tables from one pass, as a plan says': 'tabulate plan.json events.csv -o out',
    'Add noise to a table that is already counted':
      'noise counts.csv --by region,week --keys-are-public --column visits --epsilon 1 --sensitivity 1 -o noisy.csv',
    'See the error to expect, before touching any data': 'accuracy --epsilon 1 --cells 1000000',
  })
  defineHistogram(root.command('histogram'), session)
  defineTabulate(root.command('tabulate'), session)
  defineShow(root.command('show'), session)
  defineNoise(root.command('noise'), session)
  defineChooseCap(root.command('choose-cap'), session)
  defineChooseBounds(root.command('choose-bounds'), session)
  defineAccuracy(root.command('accuracy'), session)
  defineEvaluate(root.command('evaluate'), session)
  defineLedger(root.command('ledger'), session)
  return root
}
