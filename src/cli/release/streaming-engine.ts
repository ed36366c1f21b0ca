// The default engine: streams the file through the library, in this process.
import type { Plan } from '../../tables/plan/plan.js'
import { releaseOnce } from '../../tables/release/once.js'
import type { Scan } from '../input/source.js'
import { feed } from '../input/source.js'
import type { Diagnostic } from '../output/summary.js'
import type { Counted, Outcome } from './engine.js'

export async function streamingEngine(plan: Plan, scan: Scan): Promise<Counted> {
  const counter = releaseOnce(plan, 'release', {}, (tables) => tables)
  const tally = await feed(scan, counter)

  function draw(): Outcome {
    const tables = counter.release()
    const secret = counter.diagnostics()
    const diagnostics: Diagnostic[] = [
      ['rows read', tally.read],
      ['left out by --where', tally.filteredOut],
      ['matched no key', secret.rowsOutsideDomain],
      ['skipped for a missing unit or value', secret.rowsMissing],
      ['dropped by the cap', secret.rowsOverCap],
      ['kept', secret.rowsKept],
    ]
    if (plan.tables.some(({ measures }) => measures.some(({ clip }) => clip))) {
      diagnostics.push(['values clipped', secret.valuesClipped])
    }
    if ('unit' in plan.protection) diagnostics.push(['units', secret.units], ['units capped', secret.unitsCapped])
    if (secret.rowsMissing > 0 && secret.rowsKept === 0) scan.session.warnings.add('--skip-missing left out every row.')
    return { tables, diagnostics, mostMatchedNoKey: 2 * secret.rowsOutsideDomain > secret.rows }
  }
  return { draw }
}
