// A cap on rows (Amin, Kulesza, Muñoz and Vassilvitskii, 2019), found by the sparse vector technique.
// docs/privacy-proofs.md has the proof.
import { checkOptions, conflict, oneOf, positiveNumber, wholeNumber } from '../../base/options.js'
import { CHARGE, type PrivacyBudget } from '../../base/spending.js'
import type { NoiseOptions } from '../../kernel/sampler.js'
import { aboveThreshold } from '../../noise/selection/above-threshold.js'
import { readSelection } from '../../noise/selection/settings.js'
import { type Domain, domainOf } from '../keys/domain.js'
import { wholeOf } from '../keys/projection.js'
import { columnName, readDimensions } from '../keys/read-dimensions.js'
import { checkZoneName } from '../keys/time/dimension.js'
import type { Dimensions } from '../options.js'
import { type ChoiceRule, type Chooser, chooseOnce } from './chooser.js'
import { UnitCounter, type UnitSizes } from './unit-sizes.js'

/** The settings of `chooseCap`. All are public, so none may be read off the private data. */
export interface ChooseCapOptions extends NoiseOptions {
  /** The privacy loss of the choice. The release that uses it spends its own. */
  readonly epsilon: number
  /** The column that names the person. */
  readonly unit: string
  /** The largest cap to consider. A generous one costs no privacy, and almost no accuracy. */
  readonly atMost: number
  /** The dimensions of the release. Only the rows that lie in their cells are counted. */
  readonly by?: Dimensions | undefined
  /** How many counts the release will have. The default is the number of cells in `by`, if its keys are public. */
  readonly cells?: number | undefined
  /** The ε that those counts will be released at. It is not charged here. */
  readonly releaseEpsilon: number
  /** What to do with a row whose unit is missing. The default is `'error'`. */
  readonly missing?: 'error' | 'skip' | undefined
  /** Charged `epsilon` by `release`. A choice that does not fit is an error. */
  readonly budget?: PrivacyBudget | undefined
}

/** An option to pass on to `histogram` or `tabulate`. It may be published. */
export interface ChosenCap {
  /** The most rows to keep of each unit, from 1 to `atMost`. */
  readonly maxContributions: number
}

export interface CapRule extends ChoiceRule<UnitSizes, ChosenCap> {
  readonly unit: string
  /** Rows outside it are not counted. */
  readonly domain: Domain
  /** How many counts the release will have. */
  readonly cells: number
  readonly skipsMissing: boolean
}

const OPTIONS = [
  'epsilon',
  'unit',
  'atMost',
  'by',
  'cells',
  'releaseEpsilon',
  'missing',
  'budget',
  'backend',
  'entropy',
]

/**
 * Chooses `maxContributions` from the data, with ε-differential privacy. It looks for the cap at which the rows that
 * are dropped and the noise that is added make the least total error in a table of counts.
 *
 * @example
 * chooseCap({ epsilon: 0.1, unit: 'user', atMost: 1000, by: { hour: { count: 24 } }, releaseEpsilon: 0.9 }).add(events).release()
 */
export function chooseCap(options: ChooseCapOptions): Chooser<ChosenCap> {
  return chooseOnce('chooseCap', capRule(options))
}

export function capRule(options: ChooseCapOptions): CapRule {
  checkOptions('chooseCap', options, OPTIONS)
  const { epsilon, missing = 'error', budget, backend, entropy } = options
  // A unit adds 1 or 0 to the number that exceed each cap, and so moves none of them the other way.
  const search = { epsilon, sensitivity: 1, monotone: true, budget, backend, entropy }
  const { samplerFor, charge } = readSelection('chooseCap', search, [])
  // The search's two scales are this one, so a bad one is refused before any data is read.
  const sampler = samplerFor(1, epsilon / 2)
  const atMost = wholeNumber('atMost', options.atMost, 1)
  const dimensions = readDimensions('by', options.by === undefined ? {} : options.by, [])
  for (const dimension of dimensions) if (dimension.kind === 'time') checkZoneName(dimension)
  const cells =
    options.cells === undefined
      ? cellsIn(options.by && wholeOf(dimensions).domain)
      : wholeNumber('cells', options.cells, 1)
  // Raising the cap by 1 saves a row of each unit above it, and adds 1/releaseEpsilon of noise to each cell.
  const balance = cells / positiveNumber('releaseEpsilon', options.releaseEpsilon)
  // Noise and lost rows partly cancel, so the best cap tends to lie below that balance, and a cap that is too high
  // costs without limit. So the search aims lower by up to two scales of its own noise. Any public target is private.
  const margin = Math.min(balance, 4 / epsilon)
  const target = Math.floor(Math.min(balance + margin, Number.MAX_SAFE_INTEGER))
  // The charge is made apart, once, but the search must still widen its noise for the budget's slack.
  const paid = budget && { ...budget, [CHARGE]: () => {} }
  const unit = columnName('unit', options.unit)
  const skipsMissing = oneOf('missing', missing, ['error', 'skip']) === 'skip'
  const domain = domainOf(dimensions)

  return {
    unit,
    domain,
    cells,
    skipsMissing,
    newCounter: () => new UnitCounter(unit, domain, skipsMissing),
    charge: () => charge(sampler),
    choose(sizes) {
      // "At most the target" is "at least", with both sides negated.
      const watch = aboveThreshold({ ...search, budget: paid, threshold: -target })
      let cap = 1
      while (cap < atMost && !watch.test(-unitsOver(sizes, cap))) cap += Math.ceil(cap / 10)
      return { maxContributions: Math.min(cap, atMost) }
    },
  }
}

function cellsIn(domain: Domain | undefined): number {
  if (domain?.isPublic) return domain.size
  const instead = domain ? ", since by has 'unknown' keys" : '. Or give by, its dimensions'
  throw conflict(`cells must be given, as the number of counts that the release will have${instead}.`)
}

function unitsOver(sizes: UnitSizes, cap: number): number {
  let over = 0
  for (const [rows, units] of sizes) if (rows > cap) over += units
  return over
}
