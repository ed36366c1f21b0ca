// laplace-dp histogram: flags to options, then an engine, then the output.
import { type Command, Option } from 'commander'
import { planHistogram } from '../../histogram/plan/histogram-plan.js'
import {
  addInputFlags,
  addOutputFlags,
  examples,
  type InputFlags,
  type OutputFlags,
  refuseFilterOn,
  refuseKeyOn,
  sourceOf,
} from '../flags.js'
import { addLedgerFlags, type LedgerFlags, withBudget } from '../ledger.js'
import { type KeptFile, prepareDestination } from '../output/destination.js'
import { checkFitsJson, formatOf } from '../output/format.js'
import { printSummary } from '../output/summary.js'
import type { Session } from '../session.js'
import { readDimensions } from './dimensions.js'
import { addTermFlags, checkUnknownKeys, type TermFlags, termsOf } from './options.js'
import { barsOf, describeRelease, writeRelease } from './publish.js'
import { streamingEngine } from './streaming-engine.js'

type HistogramFlags = TermFlags & InputFlags & OutputFlags & LedgerFlags & { readonly engine: 'stream' | 'duckdb' }

export function defineHistogram(command: Command, session: Session): void {
  command
    .summary('count, sum or average records, with a cap on each person')
    .description('Count, sum or average the records in a file, with a cap on what each person adds, and add noise.')
  addTermFlags(command)
  addInputFlags(command)
  command.addOption(
    new Option(
      '--engine <name>',
      "duckdb takes a pattern such as 'events/*.parquet', uses every core and spills to disk",
    )
      .choices(['stream', 'duckdb'])
      .default('stream'),
  )
  addOutputFlags(command)
  addLedgerFlags(command)
  command
    .addHelpText(
      'after',
      examples({
        'Count events by campaign, with at most 3 from each user':
          'histogram events.csv --by campaign --keys campaign=campaigns.txt --unit user --max-contributions 3 --epsilon 1',
        'With no list of keys: only the pages that many people saw':
          'histogram events.parquet --by page --delta 1e-6 --row-is-unit --epsilon 1 --format json',
        'Mean income by age, of those in work':
          "histogram survey.csv --by age --edges age=18,30,65,120 --mean income --lower 0 --upper 200000 --where 'hours>0' " +
          '--row-is-unit --epsilon 1 -o income.csv',
      }),
    )
    .action((file: string | undefined, flags: HistogramFlags) => release(file, flags, session))
}

async function release(file: string | undefined, flags: HistogramFlags, session: Session): Promise<void> {
  const columns = flags.by ?? []
  const terms = termsOf(flags)
  const source = sourceOf(file, flags, session.streams)
  if (flags.counted !== undefined) {
    refuseKeyOn([flags.counted], columns, '--counted')
    refuseFilterOn([flags.counted], source, 0)
  }
  const { by, files } = await readDimensions(flags, source, session)
  const unknown = Object.keys(by).find((name) => by[name] === 'unknown')
  if (unknown !== undefined) checkUnknownKeys(unknown, flags)
  // Wrong settings are found before a ledger is started.
  const plan = planHistogram({ ...terms, by })
  const format = formatOf(flags)
  if (format === 'json' && plan.domain.isPublic && flags.hideBelow === undefined) {
    checkFitsJson(plan.domain.size, flags.mean !== undefined)
  }
  const { inputs, engine } =
    flags.engine === 'duckdb'
      ? await (await import('./duckdb-engine.js')).prepareDuckdb(source, files)
      : { inputs: [source.path], engine: streamingEngine }
  const kept: KeptFile[] = [
    ...inputs.map((path): KeptFile => ['the input', path]),
    ...files.map((path): KeptFile => ['a file of keys', path]),
  ]
  const destination = prepareDestination(flags, kept, session.streams)

  await withBudget(flags, plan, async (budget, settle) => {
    const { result, diagnostics, mostMatchedNoKey } = await engine(source, { ...terms, by, budget }, session, settle)
    if (!(await writeRelease(result, columns, format, destination))) return
    if (mostMatchedNoKey) {
      session.warnings.add('Most rows matched no key. Keys are compared as text: 01 is not 1, and letter case matters.')
    }
    printSummary(session, {
      lines: describeRelease(result, destination, plan),
      bars: barsOf(result, columns, plan),
      budget,
      diagnostics: flags.diagnostics ? diagnostics : undefined,
    })
  })
}
