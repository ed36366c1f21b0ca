// What choose-cap and choose-bounds share: their flags for the input, the two engines, and the output.
import type { Command } from 'commander'
import type { PrivacyBudget } from '../../base/spending.js'
import type { ChoiceRule, Chooser } from '../../histogram/choose/chooser.js'
import { NO_ROW_PASSED } from '../../table/records.js'
import type { Database } from '../duckdb/database.js'
import { addInputFlags, type InputFlags, sourceOf } from '../flags.js'
import { feed, type Inputs, type Source } from '../input/source.js'
import { addLedgerFlags, type LedgerFlags, type Settle, withBudget } from '../ledger/charge.js'
import { type KeptFile, prepareDestination } from '../output/destination.js'
import { guaranteeInWords, type Line, printSummary } from '../output/summary.js'
import { addEngineFlag, type EngineFlags } from '../release/carry-out.js'
import type { Session } from '../session.js'

export interface ChoiceFlags extends InputFlags, EngineFlags, LedgerFlags {
  readonly epsilon: number
  readonly unit?: string
}

/** The columns that a job reads, in DuckDB. */
export interface View {
  readonly table: string
  readonly run: Database['pages']
}

/** One of the library's choosers, with its options checked. */
export interface ChoiceJob<Rule extends ChoiceRule<Truth, Choice>, Truth, Choice> {
  readonly inputs: Inputs
  /** For the default engine. */
  chooser(budget: PrivacyBudget | undefined): Chooser<Choice>
  /** For DuckDB, with `fetch`. */
  rule(budget: PrivacyBudget | undefined): Rule
  fetch(rule: Rule, view: View): Promise<{ truth: Truth; isEmpty: boolean }>
  /** The flags to pass on, if there are any, and the choice in words. */
  describe(choice: Choice): { flags: string | undefined; lines: Line[] }
}

export function addChoiceFlags(command: Command): void {
  addInputFlags(command)
  addEngineFlag(command)
  addLedgerFlags(command)
}

/** Reads the file, chooses and prints. Standard output holds the flags alone, so that a shell can pass them on. */
export async function runChoice<Rule extends ChoiceRule<Truth, Choice>, Truth, Choice>(
  file: string | undefined,
  flags: ChoiceFlags,
  session: Session,
  job: ChoiceJob<Rule, Truth, Choice>,
): Promise<Choice> {
  const source = sourceOf(file, flags, session.streams)
  const files = flags.engine === 'duckdb' ? await (await import('../duckdb/input.js')).filesOf(source, []) : undefined
  const kept = (files ?? [source.path]).map((path): KeptFile => ['the input', path])
  const destination = prepareDestination(flags, kept, session.streams)

  return withBudget(flags, { epsilon: flags.epsilon }, async (budget, settle) => {
    const run: Run = { source, session, budget, settle }
    const choice = await (files ? chooseInDuckdb(job, run, files) : chooseInStream(job, run))
    const words = job.describe(choice)
    if (words.flags !== undefined) await destination.write([`${words.flags}\n`])
    const change = flags.unit === undefined ? 'any one row' : `all the rows of any one "${flags.unit}"`
    const privacy: Line = ['Privacy', guaranteeInWords(flags.epsilon, 0, `Adding or removing ${change}`)]
    printSummary(session, { lines: [...words.lines, privacy], bars: [], budget, diagnostics: undefined })
    return choice
  })
}

interface Run {
  readonly source: Source
  readonly session: Session
  readonly budget: PrivacyBudget | undefined
  readonly settle: Settle
}

async function chooseInStream<Choice>(
  job: { readonly inputs: Inputs; chooser(budget: PrivacyBudget | undefined): Chooser<Choice> },
  { source, session, budget, settle }: Run,
): Promise<Choice> {
  const chooser = job.chooser(budget)
  await feed(source, job.inputs, session, chooser)
  await settle()
  return chooser.release()
}

async function chooseInDuckdb<Rule extends ChoiceRule<Truth, Choice>, Truth, Choice>(
  job: ChoiceJob<Rule, Truth, Choice>,
  { source, session, budget, settle }: Run,
  files: readonly string[],
): Promise<Choice> {
  const { withView } = await import('../duckdb/input.js')
  const rule = job.rule(budget)
  const { truth, isEmpty } = await withView(files, source, job.inputs, session, (view) => job.fetch(rule, view))
  if (isEmpty) session.warnings.add(source.where.length > 0 ? NO_ROW_PASSED : `${source.path} has no rows to use.`)
  await settle()
  rule.charge()
  return rule.choose(truth)
}
