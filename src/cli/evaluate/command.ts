// laplace-dp evaluate: a plan's whole error on stand-in data. It takes no ledger, and its output is not private.
import { type Command, InvalidArgumentError, Option } from 'commander'
import { parseJson } from '../../base/json.js'
import { NOT_PRIVATE, runExperiment } from '../../evaluate/evaluate.js'
import { KeptBatches } from '../../evaluate/kept-batches.js'
import { DEFAULT_RUNS, planExperiment } from '../../evaluate/settings.js'
import { plainNumber } from '../../read/fields/numbers.js'
import { jsonText } from '../../write/json.js'
import { counted } from '../../write/text.js'
import { usageError } from '../errors.js'
import { addExamples, addInputFlags, type InputFlags, listOf, sourceOf, whole } from '../flags.js'
import { isAmong, keptFiles, nameOf, readSource, STANDARD_INPUT } from '../input/source.js'
import { prepareDestination } from '../output/destination.js'
import { formatOf } from '../output/format.js'
import { loadLayout } from '../output/terminal.js'
import { publishText } from '../publish/publish.js'
import type { Session } from '../session.js'
import { prefixed, readPlanFile } from '../tabulate/plan-file.js'
import { tuningPage } from './page.js'
import { tuningText } from './text.js'

type Vary = Readonly<Record<string, readonly unknown[]>>

interface EvaluateFlags extends InputFlags {
  readonly vary?: Vary
  readonly runs: number
  readonly output?: string
  readonly format?: 'text' | 'json' | 'html'
}

export function defineEvaluate(command: Command, session: Session): void {
  command
    .summary("measure a plan's whole error on stand-in data; not private")
    .description(
      'Release a plan many times on stand-in data, and measure the error from the cap, the clipping, the threshold and ' +
        'the noise. It spends nothing. Its output is NOT PRIVATE, and settings that are tuned on the private data leak it.',
    )
    .argument('<plan>', 'a JSON file, as for tabulate')
    .option(
      '--vary <path=values>',
      'try each value, such as maxContributions=1,3,10; repeats, for every combination',
      varied,
    )
    .option('--runs <n>', 'releases for each combination', whole, DEFAULT_RUNS)
    .addOption(new Option('--ledger <place>').hideHelp().argParser(refuseLedger))
  addInputFlags(command)
  command
    .optionsGroup('Output:')
    .option('-o, --output <file>', '(default: standard output)')
    .addOption(
      new Option('--format <format>', 'by default text, unless -o ends in .json or .html').choices([
        'text',
        'json',
        'html',
      ]),
    )
  addExamples(command, {
    "Compare three caps on last year's file": 'evaluate plan.json last-year.csv --vary maxContributions=1,3,10',
    'Chart the error against a cap and a bound':
      'evaluate plan.json last-year.csv --vary maxContributions=1,3,10 --vary tables.shops.measures.spend.upper=50,100,200 -o tuning.html',
  })
  command.action((plan: string, paths: string[], flags: EvaluateFlags) => evaluate(plan, paths, flags, session))
}

function refuseLedger(): never {
  throw usageError(
    'evaluate takes no ledger. It charges nothing, and its output is not private, so run it on stand-in data.',
  )
}

/** A value is a number, `true` or `false`, or else text. Lists and objects go in one JSON list of all the values. */
function varied(text: string, earlier: Vary = {}): Vary {
  const [, path, list] = /^\s*([^=]*[^=\s])\s*=\s*(.+)$/s.exec(text) ?? []
  if (path === undefined)
    throw new InvalidArgumentError('It takes a path in the plan and values, such as maxContributions=1,3,10.')
  if (Object.hasOwn(earlier, path)) throw new InvalidArgumentError('That path was given already.')
  const values = list.startsWith('[') ? parseJson(list) : listOf(list).map(settingOf)
  if (values === undefined) throw new InvalidArgumentError('Values that start with [ must be one JSON list.')
  return { ...earlier, [path]: values }
}

function settingOf(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true'
  return Number.isFinite(plainNumber(text)) ? plainNumber(text) : text
}

async function evaluate(path: string, paths: readonly string[], flags: EvaluateFlags, session: Session): Promise<void> {
  const { streams, progress } = session
  const { runs, vary = {}, output = '-' } = flags
  if (flags.format === undefined && /\.csv$/i.test(output))
    throw usageError('evaluate writes no CSV. For programs, write a .json file.')
  const format = flags.format ?? formatOf({ output })
  const source = await sourceOf(paths, flags, streams)
  const isInput = (other: string): boolean => isAmong(source.files, other, streams)
  if (path === STANDARD_INPUT && isInput(path))
    throw usageError('The plan and the data cannot both come from standard input.')
  const { options, keyFiles } = await readPlanFile(path, isInput, session)
  const base = { ...options, ...(flags.skipMissing && { missing: 'skip' }) }
  const experiment = await prefixed(nameOf(path), () => planExperiment(base, { runs, vary }))
  const destination = prepareDestination(flags, [...keptFiles(source, keyFiles), ['the plan', path]], streams)

  const kept = new KeptBatches(experiment)
  await readSource(source, kept, session)
  const trials = await runExperiment(experiment, kept.batches, (done, total) =>
    progress.show('Evaluating', done, total),
  )
  progress.clear()

  await loadLayout(streams.stdout)
  const text =
    format === 'json'
      ? jsonText({ warning: NOT_PRIVATE, runs, trials })
      : format === 'html'
        ? tuningPage(trials, runs)
        : [tuningText(trials, runs, destination.isTerminal ? streams.stdout : undefined)]
  const written = `${counted(runs * trials.length, 'trial release')}, compared in ${destination.inWords}, which is NOT PRIVATE. Nothing was spent.`
  await publishText(destination, [text], [['Evaluated', written]], session)
}
