// The default engine: streams the file through the library's `histogram`, in this process.
import { histogram } from '../../histogram/histogram.js'
import type { HistogramOptions } from '../../histogram/options.js'
import { feed, type Source } from '../input/source.js'
import type { Settle } from '../ledger.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'
import { inputsOf, type Outcome } from './engine.js'

export async function streamingEngine(
  source: Source,
  given: HistogramOptions,
  session: Session,
  settle: Settle,
): Promise<Outcome> {
  const { options, inputs } = inputsOf(given)
  const counter = histogram(options)
  const tally = await feed(source, inputs, session, counter)
  await settle()
  const result = counter.release()
  const secret = counter.diagnostics()
  const diagnostics: Diagnostic[] = [
    ['rows read', tally.read],
    ['left out by --where', tally.filteredOut],
    ['matched no key', secret.rowsOutsideDomain],
    ['skipped for a missing unit or value', secret.rowsMissing],
    ['dropped by the cap', secret.rowsOverCap],
    ['kept', secret.rowsKept],
  ]
  if ('lower' in result.measure) diagnostics.push(['values clipped', secret.valuesClipped])
  if (options.unit !== undefined) diagnostics.push(['units', secret.units], ['units capped', secret.unitsCapped])
  if (secret.rowsMissing > 0 && secret.rowsKept === 0) session.warnings.add('--skip-missing left out every row.')
  return { result, diagnostics, mostMatchedNoKey: 2 * secret.rowsOutsideDomain > secret.rows }
}
