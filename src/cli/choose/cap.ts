// laplace-dp choose-cap: `chooseCap` on a file.
import type { Command } from 'commander'
import type { ChooseCapOptions } from '../../tables/choose/cap.js'
import { capRule } from '../../tables/choose/cap.js'
import { addExamples, once, positive, whole } from '../flags.js'
import type { Line } from '../output/summary.js'
import { counted, setting } from '../output/terminal.js'
import type { Session } from '../session.js'
import { addChoiceFlags, type ChoiceFlags, runChoice } from './run-choice.js'

type CapFlags = ChoiceFlags & Pick<ChooseCapOptions, 'unit' | 'atMost' | 'cells' | 'releaseEpsilon'>

export function defineChooseCap(command: Command, session: Session): void {
  command
    .summary('choose --max-contributions from the data, privately')
    .description('Choose how many rows to keep of each person, privately, and print the flag to pass on.')
    .optionsGroup('The choice:')
    .requiredOption('--epsilon <number>', 'the privacy loss of choosing, apart from that of the release', positive)
    .requiredOption('--unit <column>', 'this column names the person', once)
    .requiredOption('--at-most <n>', 'the largest cap to consider; be generous', whole)
    .requiredOption('--cells <n>', 'how many counts the release will have', whole)
    .requiredOption('--release-epsilon <number>', 'the ε that they will be released at', positive)
  addChoiceFlags(command)
  addExamples(command, {
    'Choose a cap for a table of 48 counts':
      'choose-cap events.csv --unit user --at-most 1000 --cells 48 --release-epsilon 0.9 --epsilon 0.1',
  })
  command.action((paths: string[], flags: CapFlags) => choose(paths, flags, session))
}

async function choose(paths: readonly string[], flags: CapFlags, session: Session): Promise<void> {
  const { epsilon, unit, atMost, cells, releaseEpsilon } = flags
  const missing = flags.skipMissing ? 'skip' : 'error'
  const options = { epsilon, unit, atMost, cells, releaseEpsilon, missing } as const
  await runChoice(paths, flags, session, {
    name: 'cap',
    rule: (budget) => capRule({ ...options, budget }),
    countInDuckdb: async (rule, read) => (await import('../duckdb/unit-sizes.js')).unitSizes(rule, read),
    describe: ({ maxContributions }) => ({
      flags: `--max-contributions ${maxContributions}`,
      lines: capInWords(maxContributions, flags),
    }),
  })
}

function capInWords(cap: number, { unit, atMost, cells, releaseEpsilon }: CapFlags): Line[] {
  const purpose = `${counted(cells, 'count')} at ε = ${setting(releaseEpsilon)}`
  const lines: Line[] = [['Chosen', `Keep at most ${counted(cap, 'row')} of each "${unit}", to release ${purpose}.`]]
  if (cap === atMost) lines.push(['Note', 'The search reached --at-most, so a larger cap may be better.'])
  else if (cap === 1) lines.push(['Note', 'Too few people have several rows for a larger cap to be worth its noise.'])
  return lines
}
