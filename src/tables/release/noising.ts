// From true cells to noisy ones, with one charge.
import { CHARGE } from '../../base/spending.js'
import { isCoded, type PublicDomain } from '../keys/domain.js'
import { type Counts, gather } from '../measures/count.js'
import type { CellValues, Part } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { Table } from '../plan/table.js'
import type { TrueCells, TrueTable } from '../tally/true-cells.js'
import { inOrder, shownCells } from './empty-cells.js'
import { keyOrderOf } from './key-order.js'
import {
  cellsOfKeys,
  type DrawnTable,
  estimateTable,
  fitCounts,
  keysOfCells,
  type NoisyTable,
  positionsAtLeast,
  withoutHidden,
} from './noisy-table.js'

/** More counts than this are noised in place, since a second array would be costly. */
const MOST_COPIED_CELLS = 2 ** 22

/** Charges the plan's budget, unless the entropy source is broken. */
export function charge({ pool, budget, epsilon, delta }: Plan): void {
  pool.check()
  budget?.[CHARGE](epsilon, delta)
}

/** Whether a table's true counts are overwritten by its draw, and so are lost if that fails part way. */
export function isNoisedInPlace({ domain, measures }: Table): boolean {
  const isPlain = measures.every(({ isCount, isConsistent }) => isCount && !isConsistent)
  return isPlain && domain.isDense && domain.size > MOST_COPIED_CELLS
}

/**
 * Nothing is seen before `pay` has returned. Work whose memory follows from the plan comes before it, so that running out
 * costs nothing. Work whose memory follows from the noise comes after, or trying again would select among draws.
 */
export function chargeAndNoise(plan: Plan, { tables }: TrueCells, pay = (): void => charge(plan)): NoisyTable[] {
  const drawn = tables.map((truth) =>
    truth.table.domain.isDense && !isNoisedInPlace(truth.table) ? drawEveryCell(truth, false) : undefined,
  )
  const fitted = fitCounts(plan, drawn)
  const early = drawn.map((one, at) => one && estimateTable(plan.tables[at], one, fitted))
  pay()
  return tables.map((truth, at) =>
    withoutHidden(truth.table, early[at] ?? estimateTable(truth.table, drawPaid(plan, truth))),
  )
}

function drawPaid(plan: Plan, truth: TrueTable): DrawnTable {
  const { domain, selection, hide } = truth.table
  if (selection) return drawUnknownKeys(plan, truth, selection.count, selection.threshold)
  if (hide && domain.isPublic && !domain.isDense) return drawLargeDomain(plan, truth, domain, Math.ceil(hide.least))
  return drawEveryCell(truth, true)
}

/** Each part is drawn once, however many measures share it. */
function drawMeasures({ measures }: Table, noise: (part: Part) => CellValues): CellValues[][] {
  const parts = new Set(measures.flatMap((measure) => measure.parts))
  const drawn = new Map(Array.from(parts, (part) => [part, noise(part)]))
  return measures.map(({ parts, sliceOf = (all) => all }) =>
    parts.map((part) => sliceOf(drawn.get(part) as CellValues)),
  )
}

function drawEveryCell({ table, totalsOf }: TrueTable, mayOverwrite: boolean): DrawnTable {
  return { keys: undefined, drawn: drawMeasures(table, (part) => totalsOf(part).noise(undefined, mayOverwrite)) }
}

function drawUnknownKeys({ source }: Plan, truth: TrueTable, count: Part, threshold: number): DrawnTable {
  const cells = cellsToNoise(source, truth, count)
  const counts = truth.totalsOf(count).noise(cells)
  // The order of arrival would tell about the rows. From here on everything is copied out in the order of the keys, so
  // that no buffer of the result has room for the keys that failed.
  const passed = positionsAtLeast(counts, threshold)
  const sorted = keyOrderOf(
    truth,
    passed.map((at) => cells[at]),
  ).map((place) => passed[place])
  const chosen = sorted.map((at) => cells[at])
  return {
    keys: truth.keysOf(chosen),
    drawn: drawMeasures(truth.table, (part) =>
      part === count ? gather(counts, sorted) : truth.totalsOf(part).noise(chosen),
    ),
  }
}

function drawLargeDomain({ source }: Plan, truth: TrueTable, domain: PublicDomain, least: number): DrawnTable {
  const [count] = truth.table.parts
  const cells = cellsToNoise(source, truth, count)
  const indices = domain.dimensions.map((dimension, axis) => {
    const codes = truth.numbers.codesOf(axis, cells)
    return isCoded(dimension) ? Float64Array.from(codes, (code) => truth.keyOf(axis, code) as number) : codes
  })
  const occupied = inOrder(cellsOfKeys(domain, indices, cells.length), truth.totalsOf(count).noise(cells), least)
  const shown = shownCells(occupied, domain.size, least, count.sampler, source)
  return { keys: keysOfCells(domain, shown.cells), drawn: [[shown.values]] }
}

/** The occupied cells. The draws are independent, so their order is of no account, unless a seed is to give each key the same noise again. */
function cellsToNoise(source: Plan['source'], truth: TrueTable, count: Part): Int32Array {
  const cells = positionsAtLeast((truth.totalsOf(count) as Counts).values, 1)
  return source.entropy ? keyOrderOf(truth, cells).map((at) => cells[at]) : cells
}
