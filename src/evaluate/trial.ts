// Many releases under one plan, each by the code that a real one runs, set beside the truth.
import type { Batch } from '../columns/batch.js'
import { NOTHING_HELD, samplerFor } from '../tables/bounding/samplers.js'
import type { Plan } from '../tables/plan/plan.js'
import { chargeAndNoise, isNoisedInPlace } from '../tables/release/noising.js'
import type { Rows, Units } from '../tables/rows.js'
import { RowFinder } from '../tables/tally/row-finder.js'
import { capSettingsOf, Tally } from '../tables/tally/tally.js'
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

/** All the rows of some units, before the cap. */
interface Block {
  readonly rows: Rows
  readonly unitOfRow: Int32Array
  readonly unitCount: number
}

export async function runTrial(
  plan: Plan,
  batches: readonly Batch[],
  runs: number,
  afterRun: () => Promise<void>,
): Promise<TableSummary[]> {
  const { protection, valueColumns, pool } = plan
  const [kept, whole] = [new Gatherer(valueColumns.length), new Gatherer(valueColumns.length)]
  const finder = new RowFinder(plan)
  for (const batch of batches) finder.add(batch, (rows) => 'unit' in protection || kept.add(rows))
  const blocks = 'unit' in protection ? blocksByUnit(plan, protection.unit, batches) : undefined
  for (const { rows } of blocks ?? []) kept.add(rows)
  const everyRow = kept.take()
  const comparisons = plan.tables.map((table) => new Comparison(plan, table, finder.cells, everyRow))
  const isOverwritten = plan.tables.some(isNoisedInPlace)

  function capped(): Capped {
    if (blocks === undefined) {
      const stages = comparisons.map((comparison) => comparison.stagesOf(everyRow))
      return { cells: tallied(plan, batches).total().cells, stages, isFixed: !isOverwritten }
    }
    // Finding each row's cell and unit gives the same in every run, so a run starts at the cap's sampler.
    const settings = capSettingsOf(plan)
    const sampler = samplerFor(settings, pool.int32())
    const cells = finder.emptyCells()
    for (const { rows, unitOfRow, unitCount } of blocks) {
      const chosen = sampler.kept(sampler.offer(NOTHING_HELD, unitOfRow, rows, unitCount))
      kept.add(chosen)
      if (chosen.wholeCells) whole.add(chosen.wholeCells)
      cells.add(chosen)
    }
    const [sample, wholeCells] = [kept.take(), settings.keepsWholeCells ? whole.take() : undefined]
    const stages = comparisons.map((comparison) => comparison.stagesOf(sample, wholeCells))
    return { cells, stages, isFixed: sample.cells.length === everyRow.cells.length && !isOverwritten }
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

function blocksByUnit(plan: Plan, unit: string, batches: readonly Batch[]): Block[] {
  const blocks: Block[] = []
  // This kind of protection caps nothing, and still puts each unit's rows together.
  tallied({ ...plan, protection: { kind: 'maxTotal', unit } }, batches).total((rows) => {
    const { ends } = rows.units as Units
    const unitOfRow = new Int32Array(rows.cells.length)
    for (let at = 1; at < ends.length; at++) unitOfRow.fill(at, ends[at - 1], ends[at])
    blocks.push({ rows, unitOfRow, unitCount: ends.length })
  })
  return blocks
}

function tallied(plan: Plan, batches: readonly Batch[]): Tally {
  const tally = new Tally(plan)
  for (const batch of batches) tally.add(batch)
  return tally
}
