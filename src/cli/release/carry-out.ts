// From a plan to its release: picks the engine, and hands the job to `publish`.
import { type PrivacyBudget, readBudget } from '../../base/spending.js'
import { checkReading, type RowCounts } from '../../read/read-files.js'
import type { Plan } from '../../tables/plan/plan.js'
import { chargeAndNoise } from '../../tables/release/noising.js'
import type { NoisyTable } from '../../tables/release/noisy-table.js'
import { RowFinder } from '../../tables/tally/row-finder.js'
import { readSource, type Source } from '../input/source.js'
import type { Destination } from '../output/destination.js'
import type { Diagnostic, Summary } from '../output/summary.js'
import type { PublishFlags, ReadData } from '../publish/job.js'
import { publish } from '../publish/publish.js'
import type { Session } from '../session.js'
import { type Counted, countCells, type EngineFlags } from './engine.js'
import { rowsDependOnNoise } from './room.js'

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
  readonly source: Source
  readonly writer: Writer
}

export function carryOut(release: Release, flags: PublishFlags & EngineFlags, session: Session): Promise<void> {
  const { plan, source, writer } = release
  checkReading(new RowFinder(plan).needs, source.settings)

  async function read(budget: PrivacyBudget | undefined): Promise<ReadData> {
    if (plan.isBudgeted !== (budget !== undefined)) throw new Error('The noise was not planned for this budget.')
    const budgeted = { ...plan, budget: readBudget(budget) }
    let counts: RowCounts
    const { cells, diagnostics } = await countCells(budgeted, flags, async (target) => {
      counts = await readSource(source, target, session)
    })
    if (diagnostics.rowsMissing > 0 && diagnostics.rowsKept === 0)
      session.warnings.add('--skip-missing left out every row.')
    return {
      room: writer.room,
      rowsDependOnNoise: rowsDependOnNoise(plan),
      draw() {
        const { texts, summary } = writer.textsOf(chargeAndNoise(budgeted, cells))
        return { texts, summary: { ...summary, diagnostics: diagnosticsInWords(plan, counts, diagnostics) } }
      },
    }
  }

  const cost = { epsilon: plan.epsilon, delta: plan.delta }
  return publish({ cost, plan: release.options, destination: writer.destination, read }, flags, session)
}

/** Secret. They are printed only under --diagnostics. */
function diagnosticsInWords(plan: Plan, counts: RowCounts, secret: Counted['diagnostics']): Diagnostic[] {
  const lines: Diagnostic[] = [
    ['rows read', counts.read],
    ['left out by --where', counts.filteredOut],
    ['matched no key', secret.rowsOutsideDomain],
    ['skipped for a missing unit or value', secret.rowsMissing],
    ['dropped by the cap', secret.rowsOverCap],
    ['kept', secret.rowsKept],
  ]
  if (plan.tables.some(({ measures }) => measures.some(({ clip }) => clip))) {
    lines.push(['values clipped', secret.valuesClipped])
  }
  const { units, unitsCapped = 0 } = secret
  if ('unit' in plan.protection && units !== undefined) lines.push(['units', units], ['units capped', unitsCapped])
  return lines
}
