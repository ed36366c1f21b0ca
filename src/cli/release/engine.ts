// The two engines. They read alike, and differ in what holds the rows until the cap is applied: this process, or DuckDB.
import { type Command, Option } from 'commander'
import type { Plan } from '../../tables/plan/plan.js'
import { type HistogramDiagnostics, Tally } from '../../tables/tally/tally.js'
import type { TrueCells } from '../../tables/tally/true-cells.js'
import type { Read } from '../input/source.js'

export interface EngineFlags {
  readonly engine: 'stream' | 'duckdb'
}

export function addEngineFlag(command: Command): void {
  const help = 'duckdb spills to disk, for more people than memory holds'
  command.addOption(new Option('--engine <name>', help).choices(['stream', 'duckdb']).default('stream'))
}

/** All of it is secret. DuckDB does not count units. */
export interface Counted {
  readonly cells: TrueCells
  readonly diagnostics: Omit<HistogramDiagnostics, 'units' | 'unitsCapped'> & Partial<HistogramDiagnostics>
}

/** Reads the data into a plan's true cells. With no unit column no row is held, so DuckDB would have nothing to do. */
export async function countCells(plan: Plan, { engine }: EngineFlags, read: Read): Promise<Counted> {
  const { protection } = plan
  if (engine === 'stream' || !('unit' in protection)) {
    const tally = new Tally(plan)
    await read(tally)
    return tally.total()
  }
  const { cappedCells } = await import('../duckdb/cells.js')
  const { cells, counts } = await cappedCells(plan, protection.unit, read)
  const { rows, rowsInDomain, rowsComplete, valuesClipped } = counts
  const rowsKept = Number(cells.records)
  return {
    cells,
    diagnostics: {
      rows,
      rowsOutsideDomain: rows - rowsInDomain,
      rowsMissing: rowsInDomain - rowsComplete,
      rowsOverCap: rowsComplete - rowsKept,
      rowsKept,
      valuesClipped,
    },
  }
}
