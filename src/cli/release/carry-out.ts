// From a plan to its release: picks the engine, charges the ledger, and prints the summary.
import { type Command, Option } from 'commander'
import { readBudget } from '../../base/spending.js'
import type { HistogramDimension } from '../../tables/options.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { NoisyTable } from '../../tables/release/noisy-cells.js'
import type { OutputFlags } from '../flags.js'
import { fieldsOf } from '../input/fields.js'
import type { Source } from '../input/source.js'
import { type LedgerFlags, withBudget } from '../ledger/charge.js'
import type { KeptFile } from '../output/destination.js'
import { printSummary, type Summary } from '../output/summary.js'
import type { Session } from '../session.js'
import { withValueColumns } from './engine.js'
import { streamingEngine } from './streaming-engine.js'

export interface EngineFlags {
  readonly engine: 'stream' | 'duckdb'
}

export function addEngineFlag(command: Command): void {
  const help = "duckdb takes a pattern such as 'events/*.parquet', uses every core and spills to disk"
  command.addOption(new Option('--engine <name>', help).choices(['stream', 'duckdb']).default('stream'))
}

/** The files that DuckDB is to read, if it is the engine, and those that the output must not overwrite. No data is read. */
export async function prepareEngine(
  { engine }: EngineFlags,
  source: Source,
  keyFiles: readonly string[],
): Promise<{ files: string[] | undefined; kept: KeptFile[] }> {
  const files = engine === 'duckdb' ? await (await import('../duckdb/input.js')).filesOf(source, keyFiles) : undefined
  const inputs = (files ?? [source.path]).map((path): KeptFile => ['the input', path])
  return { files, kept: [...inputs, ...keyFiles.map((path): KeptFile => ['a file of keys', path])] }
}

export interface Release {
  /** Wrong settings are found before a ledger is started, so it was only told whether a budget would come. */
  readonly plan: Plan
  /** The options that its domain was made from. */
  readonly dimensions: Readonly<Record<string, HistogramDimension>>
  readonly source: Source
  /** From `prepareEngine`. */
  readonly files: readonly string[] | undefined
  /** Writes the output, and says what it holds. Gives undefined if the reader closed the pipe first. */
  publish(tables: readonly NoisyTable[]): Promise<Pick<Summary, 'lines' | 'bars'> | undefined>
}

export function carryOut(release: Release, flags: LedgerFlags & OutputFlags, session: Session): Promise<void> {
  const { plan, dimensions, source, files } = release
  const unit = 'unit' in plan.protection ? plan.protection.unit : undefined
  const { inputs, names } = fieldsOf(dimensions, unit, plan.valueColumns)
  return withBudget(flags, plan, async (budget, settle) => {
    if (plan.isBudgeted !== (budget !== undefined)) throw new Error('The noise was not planned for this budget.')
    const budgeted = withValueColumns({ ...plan, budget: readBudget(budget) }, names)
    const scan = { source, inputs, session }
    const { tables, diagnostics, mostMatchedNoKey } = await (files
      ? (await import('./duckdb-engine.js')).duckdbEngine(budgeted, scan, settle, files)
      : streamingEngine(budgeted, scan, settle))
    const summary = await release.publish(tables)
    if (summary === undefined) return
    if (mostMatchedNoKey) {
      session.warnings.add('Most rows matched no key. Keys are compared as text: 01 is not 1, and letter case matters.')
    }
    printSummary(session, { ...summary, budget, diagnostics: flags.diagnostics ? diagnostics : undefined })
  })
}
