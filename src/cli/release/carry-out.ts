// From a plan to its release: picks the engine, charges the ledger, and prints the summary.
import { type Command, Option } from 'commander'
import { CHARGE, type ChargeableBudget, type PrivacyBudget, readBudget } from '../../base/spending.js'
import type { HistogramDimension } from '../../histogram/options.js'
import type { Plan } from '../../histogram/plan/plan.js'
import type { NoisyTable } from '../../histogram/release/noisy-cells.js'
import type { OutputFlags } from '../flags.js'
import type { Source } from '../input/source.js'
import { type LedgerFlags, withBudget } from '../ledger/charge.js'
import type { KeptFile } from '../output/destination.js'
import { printSummary, type Summary } from '../output/summary.js'
import type { Session } from '../session.js'
import { type Engine, readingOf } from './engine.js'
import { streamingEngine } from './streaming-engine.js'

export interface EngineFlags {
  readonly engine: 'stream' | 'duckdb'
}

export function addEngineFlag(command: Command): void {
  const help = "duckdb takes a pattern such as 'events/*.parquet', uses every core and spills to disk"
  command.addOption(new Option('--engine <name>', help).choices(['stream', 'duckdb']).default('stream'))
}

/** The engine, and the files that the output must not overwrite. No data is read. */
export async function prepareEngine(
  flags: EngineFlags,
  source: Source,
  keyFiles: readonly string[],
  session: Session,
): Promise<{ engine: Engine; kept: KeptFile[] }> {
  const keptWith = (inputs: readonly string[]): KeptFile[] => [
    ...inputs.map((path): KeptFile => ['the input', path]),
    ...keyFiles.map((path): KeptFile => ['a file of keys', path]),
  ]
  if (flags.engine === 'stream') return { engine: streamingEngine(source, session), kept: keptWith([source.path]) }
  const files = await (await import('../duckdb/input.js')).filesOf(source, keyFiles)
  return { engine: (await import('./duckdb-engine.js')).duckdbEngine(files, source, session), kept: keptWith(files) }
}

/**
 * The `budget` to plan with. Wrong settings must be found before a ledger is started, yet a budget widens the noise. So
 * this stands in for the ledger's, which `carryOut` puts in its place.
 */
export function budgetToCome({ ledger }: LedgerFlags): PrivacyBudget | undefined {
  const standIn: ChargeableBudget = {
    epsilon: 0,
    delta: 0,
    epsilonSpent: 0,
    deltaSpent: 0,
    [CHARGE](): void {
      throw new Error('A release came before its ledger was opened.')
    },
  }
  return ledger === undefined ? undefined : standIn
}

export interface Release {
  /** Made with `budgetToCome`. */
  readonly plan: Plan
  /** The options that its domain was made from. */
  readonly dimensions: Readonly<Record<string, HistogramDimension>>
  readonly engine: Engine
  /** Writes the output, and says what it holds. Gives undefined if the reader closed the pipe first. */
  publish(tables: readonly NoisyTable[]): Promise<Pick<Summary, 'lines' | 'bars'> | undefined>
}

export function carryOut(release: Release, flags: LedgerFlags & OutputFlags, session: Session): Promise<void> {
  const { plan, dimensions, engine } = release
  return withBudget(flags, plan, async (budget, settle) => {
    if (plan.isBudgeted !== (budget !== undefined)) throw new Error('The noise was not planned for this budget.')
    const reading = readingOf({ ...plan, budget: readBudget(budget) }, dimensions)
    const { tables, diagnostics, mostMatchedNoKey } = await engine(reading, settle)
    const summary = await release.publish(tables)
    if (summary === undefined) return
    if (mostMatchedNoKey) {
      session.warnings.add('Most rows matched no key. Keys are compared as text: 01 is not 1, and letter case matters.')
    }
    printSummary(session, { ...summary, budget, diagnostics: flags.diagnostics ? diagnostics : undefined })
  })
}
