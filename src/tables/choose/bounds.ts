// Bounds for a column, from a noisy histogram of its magnitudes (Wilson and others, 2020). docs/privacy-proofs.md has the proof.
import { checkOptions, conflict } from '../../base/options.js'
import type { PrivacyBudget } from '../../base/spending.js'
import type { NoiseOptions } from '../../kernel/sampler.js'
import { wholeOf } from '../keys/projection.js'
import { columnName } from '../keys/read-dimensions.js'
import type { CellValues } from '../measures/measure.js'
import { type Plan, planTables } from '../plan/plan.js'
import { keyThreshold } from '../plan/threshold.js'
import { charge } from '../release/noising.js'
import { positionsAtLeast } from '../release/noisy-table.js'
import { Tally } from '../tally/tally.js'
import type { TrueCells } from '../tally/true-cells.js'
import { BINS, binCounts, edgesOf, ZERO } from './bins.js'
import { type ChoiceRule, type Chooser, chooseOnce } from './chooser.js'

/** The settings of `chooseBounds`. One of `rowIsUnit` and `unit` must say who is protected. */
export interface ChooseBoundsOptions extends NoiseOptions {
  /** The privacy loss of the choice. The release that uses it spends its own. */
  readonly epsilon: number
  /** The column of numbers. */
  readonly column: string
  /** Each row is one person. */
  readonly rowIsUnit?: boolean | undefined
  /** The column that names the person. It needs `maxContributions`. */
  readonly unit?: string | undefined
  /** Looks at this many rows of each unit at most, chosen at random. It need not be the release's cap: 1 needs the least data. */
  readonly maxContributions?: number | undefined
  /** What to do with a row whose unit or value is null, undefined or not finite. The default is `'error'`. */
  readonly missing?: 'error' | 'skip' | undefined
  /** Charged `epsilon` by `release`, even where it finds too few rows. A choice that does not fit is an error. */
  readonly budget?: PrivacyBudget | undefined
}

/** Options to pass on to a sum, a mean, a variance or a quantile. They may be published. */
export interface ChosenBounds {
  /** 0, or a power of two of either sign. */
  readonly lower: number
  /** The same, and always above `lower`. */
  readonly upper: number
}

export interface BoundsRule extends ChoiceRule<{ cells: TrueCells }, ChosenBounds | undefined> {
  readonly plan: Plan
  /** The noisy count that a bin must reach. */
  readonly threshold: number
}

/** The chance that any empty bin reaches the threshold. It bears on accuracy alone, and is no δ. */
const FALSE_BIN_CHANCE = 1e-6
/**
 * A tail goes on through each bin whose noisy count is at least so many scales. Most columns have no tail, so the first
 * bin needs more.
 */
const TAIL_SCALES = [3, 2, 2, 2, 2, 2]
const PROTECTION = ['rowIsUnit', 'unit', 'maxContributions']

/**
 * Chooses `lower` and `upper` for a column from the data, with ε-differential privacy. They hold every range between
 * two powers of two in which many values lie, and the tails beyond those. `release` gives undefined where there are too few rows to say.
 *
 * @example
 * chooseBounds({ epsilon: 0.1, column: 'amount', unit: 'user', maxContributions: 1 }).add(events).release()
 */
export function chooseBounds(options: ChooseBoundsOptions): Chooser<ChosenBounds | undefined> {
  return chooseOnce('chooseBounds', boundsRule(options))
}

export function boundsRule(options: ChooseBoundsOptions): BoundsRule {
  checkOptions('chooseBounds', options, ['epsilon', 'column', ...PROTECTION, 'missing', 'budget', 'backend', 'entropy'])
  const { rowIsUnit, unit, maxContributions } = options
  // The plan would refuse these too, but would offer caps that are no options here.
  if (rowIsUnit ? unit !== undefined : unit === undefined || maxContributions === undefined) {
    throw conflict(
      'Say who is protected, in one way: rowIsUnit: true if each row is one person, or unit and maxContributions if a ' +
        'column names the person. maxContributions: 1 needs the least data.',
    )
  }
  const measures = [{ name: 'bins', measure: binCounts(columnName('column', options.column)), weight: 1 }]
  const plan = planTables(options, [], [{ name: '', path: '', ...wholeOf([]), measures, hide: undefined }])
  const [part] = plan.tables[0].parts
  // An empty bin is like a key with no rows, and all of them must stay hidden.
  const threshold = keyThreshold({ scale: part.sampler.scale, delta: FALSE_BIN_CHANCE, maxCells: BINS, maxPerCell: 0 })

  return {
    plan,
    threshold,
    newCounter: () => new Tally(plan),
    charge: () => charge(plan),
    choose({ cells }) {
      const counts = cells.tables[0].totalsOf(part).noise(undefined)
      const passed = positionsAtLeast(counts, threshold)
      if (passed.length === 0) return undefined
      const { scale } = part.sampler
      const { lower } = edgesOf(endOfTail(counts, passed[0], -1, scale))
      const { upper } = edgesOf(endOfTail(counts, passed[passed.length - 1], 1, scale))
      // Where only the bin of 0 passed, there is no scale to find, and no measure takes bounds that are both 0.
      return { lower, upper: lower === upper ? 1 : upper }
    },
  }
}

/** The last bin of the tail beyond a full one. It reads only noisy counts, so it costs no privacy. */
function endOfTail(counts: CellValues, full: number, step: 1 | -1, scale: number): number {
  let bin = full
  for (const scales of TAIL_SCALES) {
    // The bins beside that of 0 are a billionth wide, so they hold no tail of it.
    if (bin === ZERO || !(counts[bin + step] >= scales * scale)) break
    bin += step
  }
  return bin
}
