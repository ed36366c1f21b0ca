// laplace-dp tabulate: a plan's file to a plan, then an engine, then the output.

import { type Command, Option } from 'commander'
import { planReport } from '../../tables/plan/report-plan.js'
import { usageError } from '../errors.js'
import { addExamples, addFormatFlags, addInputFlags, type InputFlags, type OutputFlags, sourceOf } from '../flags.js'
import { isAmong, keptFiles, nameOf, STANDARD_INPUT } from '../input/source.js'
import { addLedgerFlags, type LedgerFlags } from '../ledger/flags.js'
import { linesText, warningLines } from '../output/summary.js'
import { loadLayout } from '../output/terminal.js'
import { carryOut } from '../release/carry-out.js'
import { addEngineFlag, type EngineFlags } from '../release/engine.js'
import type { Session } from '../session.js'
import { addConsistentFlag } from './consistent.js'
import { describeReport, type ReportFlags } from './describe.js'
import { prefixed, readPlanFile } from './plan-file.js'
import { checkOutput, writerOf } from './publish.js'

type TabulateFlags = InputFlags & EngineFlags & OutputFlags & ReportFlags & LedgerFlags & { readonly explain?: boolean }

export function defineTabulate(command: Command, session: Session): void {
  command
    .summary('release several tables from one pass, as a plan in JSON says')
    .description(
      'Release several tables of counts, sums, means, variances and quantiles from one pass over a file, under one ' +
        'cap and one ε. Editors complete a plan whose "$schema" is the path of plan.schema.json, in this package.',
    )
    .argument('<plan>', 'a JSON file with the options of tabulate')
    .option('--explain', "print each measure's ε and the error to expect; reads no data and spends nothing")
    .addOption(new Option('--epsilon <number>').hideHelp().argParser(refuseEpsilon))
  addInputFlags(command)
  addEngineFlag(command)
  command
    .optionsGroup('Output:')
    .option(
      '-o, --output <path>',
      'a folder, which gets one CSV file for each table; or a .json or .html file (default: standard output)',
    )
  addFormatFlags(command)
  addConsistentFlag(command)
  command.option('--diagnostics', 'print how much was dropped or clipped, which is secret')
  addLedgerFlags(command)
  command.addHelpText('after', `\nA plan:\n${SAMPLE_PLAN}`)
  addExamples(command, {
    'See the error to expect, before touching any data': 'tabulate plan.json --explain',
    'Write out/total.csv and out/campaigns.csv, with counts that add up and 95% intervals':
      'tabulate plan.json events.csv -o out --consistent total,campaigns --intervals 0.05',
  })
  command.action((plan: string, paths: string[], flags: TabulateFlags) => tabulate(plan, paths, flags, session))
}

function refuseEpsilon(): never {
  throw usageError('tabulate has no --epsilon. Set "epsilon" in the plan.')
}

const SAMPLE_PLAN = `  { "epsilon": 1, "unit": "user", "maxContributions": 3,
    "dimensions": { "campaign": { "file": "campaigns.txt", "other": "Other" } },
    "tables": {
      "total": { "by": [] },
      "campaigns": { "by": ["campaign"], "measures": {
        "visits": { "kind": "count" },
        "age": { "kind": "mean", "column": "age", "lower": 18, "upper": 99 }
      } } } }`

async function tabulate(path: string, paths: readonly string[], flags: TabulateFlags, session: Session): Promise<void> {
  const { streams } = session
  const source = flags.explain ? undefined : await sourceOf(paths, flags, streams)
  const isInput = (other: string): boolean => isAmong(source?.files ?? [], other, streams)
  if (path === STANDARD_INPUT && isInput(path)) {
    throw usageError('The plan and the data cannot both come from standard input.')
  }
  const { options, keyFiles } = await readPlanFile(path, isInput, session)
  const settings = { ...options, ...(flags.skipMissing && { missing: 'skip' as const }) }
  const budgeting = { isBudgeted: flags.ledger !== undefined }
  const plan = await prefixed(nameOf(path), () => planReport(settings, 'tabulate', budgeting))
  checkOutput(plan, flags)
  if (source === undefined) {
    await loadLayout(streams.stdout)
    streams.stdout.write(linesText(streams.stdout, describeReport(plan, flags)))
    streams.stderr.write(linesText(streams.stderr, warningLines(session.warnings)))
    return
  }

  const writer = writerOf(plan, flags, [...keptFiles(source, keyFiles), ['the plan', path]], streams)
  await carryOut({ plan, options: { tabulate: options }, source, writer }, flags, session)
}
