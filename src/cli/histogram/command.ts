// laplace-dp histogram: flags to options, then an engine, then the output.

import type { Command } from 'commander'
import { planHistogram } from '../../tables/plan/histogram-plan.js'
import { addExamples, addInputFlags, addOutputFlags, type InputFlags, type OutputFlags, sourceOf } from '../flags.js'
import { keptFiles } from '../input/source.js'
import { addLedgerFlags, type LedgerFlags } from '../ledger/flags.js'
import { prepareDestination } from '../output/destination.js'
import { checkPageFlags, checkPlanFitsJson, formatOf } from '../output/format.js'
import { checkIntervals } from '../output/intervals.js'
import { carryOut } from '../release/carry-out.js'
import { addEngineFlag, type EngineFlags } from '../release/engine.js'
import type { Session } from '../session.js'
import { readDimensions } from './dimensions.js'
import { addTermFlags, checkUnknownKeys, type TermFlags, termsOf } from './options.js'
import { writerOf } from './publish.js'

type HistogramFlags = TermFlags & InputFlags & EngineFlags & OutputFlags & LedgerFlags

export function defineHistogram(command: Command, session: Session): void {
  command
    .summary('count, sum or average records, with a cap on each person')
    .description('Count, sum or average the records in a file, with a cap on what each person adds, and add noise.')
  addTermFlags(command)
  addInputFlags(command)
  addEngineFlag(command)
  addOutputFlags(command)
  addLedgerFlags(command)
  addExamples(command, {
    'Count events by campaign, with at most 3 from each user':
      'histogram events.csv --by campaign --keys campaign=campaigns.txt --unit user --max-contributions 3 --epsilon 1',
    'With no list of keys: only the pages that many people saw':
      'histogram events.parquet --by page --delta 1e-6 --row-is-unit --epsilon 1 --format json',
    'Mean income by age, of those in work':
      "histogram survey.csv --by age --edges age=18,30,65,120 --mean income --lower 0 --upper 200000 --where 'hours>0' " +
      '--row-is-unit --epsilon 1 -o income.csv',
  })
  command.action((paths: string[], flags: HistogramFlags) => release(paths, flags, session))
}

async function release(paths: readonly string[], flags: HistogramFlags, session: Session): Promise<void> {
  const columns = flags.by ?? []
  const terms = termsOf(flags)
  const source = await sourceOf(paths, flags, session.streams)
  const { by, keyFiles } = await readDimensions(flags, source, session)
  const unknown = Object.keys(by).find((name) => by[name] === 'unknown')
  if (unknown !== undefined) checkUnknownKeys(unknown, flags)
  const plan = planHistogram({ ...terms, by }, 'histogram', { isBudgeted: flags.ledger !== undefined })
  const [format, { intervals }] = [formatOf(flags), flags]
  checkPageFlags(format, flags)
  if (format !== 'csv') checkPlanFitsJson(plan)
  if (intervals !== undefined) checkIntervals(format, columns, ['value'])
  const writer = writerOf(plan, flags, columns, prepareDestination(flags, keptFiles(source, keyFiles), session.streams))
  await carryOut({ plan, options: { histogram: by }, source, writer }, flags, session)
}
