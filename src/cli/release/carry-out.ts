// From a plan to its release: picks the engine, and hands the job to `publish`.
import { type Command, Option } from 'commander'
import { type PrivacyBudget, readBudget } from '../../base/spending.js'
import type { HistogramDimension } from '../../tables/options.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { NoisyTable } from '../../tables/release/noisy-cells.js'
import { fieldsOf } from '../input/fields.js'
import type { Source } from '../input/source.js'
import type { Destination, KeptFile } from '../output/destination.js'
import type { Summary } from '../output/summary.js'
import type { PublishFlags, ReadData } from '../publish/job.js'
import { publish } from '../publish/publish.js'
import type { Session } from '../session.js'
import { withValueColumns } from './engine.js'
import { rowsDependOnNoise } from './room.js'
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

/** How a plan's noisy tables become text. */
export interface Writer {
  readonly destination: Destination
  /** The most bytes of each text. */
  room(): number[]
  textsOf(tables: readonly NoisyTable[]): { texts: Iterable<string>[]; summary: Summary }
}

export interface Release {
  /** Wrong settings are found before a ledger is opened, so it was only told whether a budget would come. */
  readonly plan: Plan
  /** What the plan was made from, as plain data. */
  readonly options: object
  /** The options that its domain was made from. */
  readonly dimensions: Readonly<Record<string, HistogramDimension>>
  readonly source: Source
  /** From `prepareEngine`. */
  readonly files: readonly string[] | undefined
  readonly writer: Writer
}

export function carryOut(release: Release, flags: PublishFlags, session: Session): Promise<void> {
  const { plan, dimensions, source, files, writer } = release
  const unit = 'unit' in plan.protection ? plan.protection.unit : undefined
  const { inputs, names } = fieldsOf(dimensions, unit, plan.valueColumns)

  async function read(budget: PrivacyBudget | undefined): Promise<ReadData> {
    if (plan.isBudgeted !== (budget !== undefined)) throw new Error('The noise was not planned for this budget.')
    const budgeted = withValueColumns({ ...plan, budget: readBudget(budget) }, names)
    const scan = { source, inputs, session }
    const counted = await (files
      ? (await import('./duckdb-engine.js')).duckdbEngine(budgeted, scan, files)
      : streamingEngine(budgeted, scan))
    return {
      room: writer.room,
      rowsDependOnNoise: rowsDependOnNoise(plan),
      draw() {
        const { tables, diagnostics, mostMatchedNoKey } = counted.draw()
        if (mostMatchedNoKey) {
          session.warnings.add(
            'Most rows matched no key. Keys are compared as text: 01 is not 1, and letter case matters.',
          )
        }
        const { texts, summary } = writer.textsOf(tables)
        return { texts, summary: { ...summary, diagnostics } }
      },
    }
  }

  const cost = { epsilon: plan.epsilon, delta: plan.delta }
  return publish({ cost, plan: release.options, destination: writer.destination, read }, flags, session)
}
