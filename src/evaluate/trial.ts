// Many releases under one plan, each by the code that a real one runs, set beside the truth.
import type { Batch } from '../columns/batch.js'
import type { Plan } from '../tables/plan/plan.js'
import { chargeAndNoise, isNoisedInPlace } from '../tables/release/noising.js'
import { RowFinder } from '../tables/tally/row-finder.js'
import { Tally } from '../tables/tally/tally.js'
import type { TrueCells } from '../tables/tally/true-cells.js'
import { Comparison, type TableSummary } from './comparison.js'
import { Gatherer } from './sample.js'
import type { Stages } from './statistics.js'

/** The true cells under one draw of the cap, and each table's measures over the same rows. */
interface Capped {
  readonly cells: TrueCells
  readonly stages: readonly Stages[][]
  /** Whether another draw would give the same. */
  readonly isFixed: boolean
}

export async function runTrial(
  plan: Plan,
  batches: readonly Batch[],
  runs: number,
  afterRun: () => Promise<void>,
): Promise<TableSummary[]> {
  const { protection, valueColumns } = plan
  const [kept, whole] = [new Gatherer(valueColumns.length), new Gatherer(valueColumns.length)]
  const finder = new RowFinder(plan)
  const hasUnits = 'unit' in protection
  for (const batch of batches) finder.add(batch, (rows) => hasUnits || kept.add(rows))
  // This kind of protection caps nothing, and still puts each unit's rows together.
  if (hasUnits)
    tallied({ ...plan, protection: { kind: 'maxTotal', unit: protection.unit } }, batches).total((rows) =>
      kept.add(rows),
    )
  const everyRow = kept.take()
  const comparisons = plan.tables.map((table) => new Comparison(plan, table, finder.cells, everyRow))

  function capped(): Capped {
    let hasWholeCells = false
    const { cells, diagnostics } = tallied(plan, batches).total((rows) => {
      kept.add(rows)
      if (rows.wholeCells) whole.add(rows.wholeCells)
      hasWholeCells ||= rows.wholeCells !== undefined
    })
    const [sample, wholeCells] = [hasUnits ? kept.take() : everyRow, hasWholeCells ? whole.take() : undefined]
    const stages = comparisons.map((comparison) => comparison.stagesOf(sample, wholeCells))
    return { cells, stages, isFixed: diagnostics.rowsOverCap === 0 && !plan.tables.some(isNoisedInPlace) }
  }

  let last: Capped | undefined
  for (let run = 0; run < runs; run++) {
    if (!last?.isFixed) last = capped()
    const released = chargeAndNoise(plan, last.cells)
    for (const [at, comparison] of comparisons.entries()) comparison.add(released[at], last.stages[at])
    await afterRun()
  }
  return comparisons.map((comparison) => comparison.summary())
}

function tallied(plan: Plan, batches: readonly Batch[]): Tally {
  const tally = new Tally(plan)
  for (const batch of batches) tally.add(batch)
  return tally
}
