// laplace-dp choose-bounds: `chooseBounds` on a file.

import type { Command } from 'commander'
import { OUTERMOST_EDGE } from '../../tables/choose/bins.js'
import type { ChooseBoundsOptions } from '../../tables/choose/bounds.js'
import { boundsRule, type ChosenBounds } from '../../tables/choose/bounds.js'
import type { Line } from '../../write/in-words.js'
import { counted, setting } from '../../write/text.js'
import { usageError } from '../errors.js'
import { addExamples, once, positive, sourceOf, whole } from '../flags.js'
import { countCells } from '../release/engine.js'
import type { Session } from '../session.js'
import { addChoiceFlags, type ChoiceFlags, runChoice } from './run-choice.js'

type BoundsFlags = ChoiceFlags & Pick<ChooseBoundsOptions, 'column' | 'rowIsUnit' | 'maxContributions'>

export function defineChooseBounds(command: Command, session: Session): void {
  command
    .summary('choose --lower and --upper from the data, privately')
    .description('Choose bounds for a column of numbers, privately, and print the flags to pass on.')
    .optionsGroup('The choice:')
    .requiredOption('--epsilon <number>', 'the privacy loss of choosing, apart from that of the release', positive)
    .requiredOption('--column <column>', 'the column of numbers', once)
    .optionsGroup('Who is protected (give one of the first two):')
    .option('--row-is-unit', 'each row is one person')
    .option('--unit <column>', 'this column names the person; needs --max-contributions', once)
    .option('--max-contributions <n>', 'the most rows to look at of each person; 1 needs the least data', whole)
  addChoiceFlags(command)
  addExamples(command, {
    'Choose bounds for a sum or a mean of amounts':
      'choose-bounds events.csv --column amount --unit user --max-contributions 1 --epsilon 0.1',
  })
  command.action((paths: string[], flags: BoundsFlags) => choose(paths, flags, session))
}

async function choose(paths: readonly string[], flags: BoundsFlags, session: Session): Promise<void> {
  const { epsilon, rowIsUnit, unit, maxContributions } = flags
  if ([unit, maxContributions].some((flag) => (flag === undefined) !== Boolean(rowIsUnit))) {
    throw usageError(
      'Say who is protected, in one way: --row-is-unit if each row is a different person, or --unit COLUMN and ' +
        '--max-contributions if a column names the person. --max-contributions 1 needs the least data.',
    )
  }
  const missing = flags.skipMissing ? 'skip' : 'error'
  const options = { epsilon, column: flags.column, rowIsUnit, unit, maxContributions, missing } as const
  // Wrong settings are found before a ledger is opened.
  const enough = `about ${counted(boundsRule(options).threshold, 'value')}`
  const fewer = (maxContributions ?? 1) > 1 ? '--max-contributions 1, ' : ''
  const failure =
    `There are too few rows to choose bounds for "${flags.column}": that takes ${enough} between two neighbouring ` +
    `powers of two. ε = ${setting(epsilon)} was spent. Use ${fewer}a larger --epsilon, or bounds that you know.`
  await runChoice(await sourceOf(paths, flags, session.streams), flags, session, {
    plan: { choose: 'bounds' },
    keyFiles: [],
    rule: (budget) => boundsRule({ ...options, budget }),
    countInDuckdb: ({ plan }, read) => countCells(plan, flags, read),
    describe(chosen: ChosenBounds | undefined) {
      if (chosen === undefined) return { failure }
      return {
        flags: `--lower ${chosen.lower} --upper ${chosen.upper}`,
        lines: boundsInWords(chosen, flags.column, enough),
      }
    },
  })
}

function boundsInWords({ lower, upper }: ChosenBounds, column: string, enough: string): Line[] {
  const lines: Line[] = [
    ['Chosen', `Clip "${column}" to between ${setting(lower)} and ${setting(upper)}.`],
    ['Accuracy', `Further out, each range between two powers of two may still hold up to ${enough}.`],
  ]
  if (upper === 2 * lower || lower === 2 * upper) {
    lines.push(['Note', 'Only one range held enough values, so most may lie outside it. Consider wider bounds.'])
  }
  if (Math.max(-lower, upper) === OUTERMOST_EDGE) {
    lines.push(['Note', 'No bound goes beyond 2^50, and the values may. If they do, give them in a larger unit.'])
  }
  return lines
}
