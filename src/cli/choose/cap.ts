// laplace-dp choose-cap: `chooseCap` on a file.
import type { Command } from 'commander'
import type { ChooseCapOptions } from '../../tables/choose/cap.js'
import { capRule } from '../../tables/choose/cap.js'
import type { Line } from '../../write/in-words.js'
import { counted, setting } from '../../write/text.js'
import { usageError } from '../errors.js'
import { addExamples, once, positive, sourceOf, whole } from '../flags.js'
import { addDimensionFlags, type DimensionFlags, readDimensions } from '../histogram/dimensions.js'
import type { Session } from '../session.js'
import { addChoiceFlags, type ChoiceFlags, runChoice } from './run-choice.js'

type CapFlags = ChoiceFlags & DimensionFlags & Pick<ChooseCapOptions, 'unit' | 'atMost' | 'cells' | 'releaseEpsilon'>

export function defineChooseCap(command: Command, session: Session): void {
  command
    .summary('choose --max-contributions from the data, privately')
    .description('Choose how many rows to keep of each person, privately, and print the flag to pass on.')
    .optionsGroup('The choice:')
    .requiredOption('--epsilon <number>', 'the privacy loss of choosing, apart from that of the release', positive)
    .requiredOption('--unit <column>', 'this column names the person', once)
    .requiredOption('--at-most <n>', 'the largest cap to consider; be generous', whole)
    .requiredOption('--release-epsilon <number>', 'the ε that the counts will be released at', positive)
    .option('--cells <n>', 'how many counts the release will have (default: the cells of --by)', whole)
    .optionsGroup('The cells of the release, as for histogram (only the rows in them are counted):')
  addDimensionFlags(command)
  addChoiceFlags(command)
  addExamples(command, {
    'Choose a cap for a table by campaign':
      'choose-cap events.csv --unit user --at-most 1000 --by campaign --keys campaign=campaigns.txt --release-epsilon 0.9 --epsilon 0.1',
  })
  command.action((paths: string[], flags: CapFlags) => choose(paths, flags, session))
}

async function choose(paths: readonly string[], flags: CapFlags, session: Session): Promise<void> {
  const { epsilon, unit, atMost, cells, releaseEpsilon } = flags
  const missing = flags.skipMissing ? 'skip' : 'error'
  const options = { epsilon, unit, atMost, cells, releaseEpsilon, missing } as const
  const source = await sourceOf(paths, flags, session.streams)
  const { by, keyFiles } = await readDimensions(flags, source, session)
  if (cells === undefined && (flags.by === undefined || Object.values(by).includes('unknown'))) {
    throw usageError('Give --by with public keys, as the release will have, or --cells, the number of its counts.')
  }
  const counts = capRule({ ...options, by }).cells
  await runChoice(source, flags, session, {
    plan: { choose: 'cap', by },
    keyFiles,
    rule: (budget) => capRule({ ...options, by, budget }),
    countInDuckdb: async (rule, read) => (await import('../duckdb/unit-sizes.js')).unitSizes(rule, read),
    describe: ({ maxContributions }) => ({
      flags: `--max-contributions ${maxContributions}`,
      lines: capInWords(maxContributions, counts, flags),
    }),
  })
}

function capInWords(cap: number, cells: number, { unit, atMost, releaseEpsilon }: CapFlags): Line[] {
  const purpose = `${counted(cells, 'count')} at ε = ${setting(releaseEpsilon)}`
  const lines: Line[] = [['Chosen', `Keep at most ${counted(cap, 'row')} of each "${unit}", to release ${purpose}.`]]
  if (cap === atMost) lines.push(['Note', 'The search reached --at-most, so a larger cap may be better.'])
  else if (cap === 1) lines.push(['Note', 'Too few people have several rows for a larger cap to be worth its noise.'])
  return lines
}
