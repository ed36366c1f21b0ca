import { checkOptions, finiteNumber, invalidOption, oneOf, positiveNumber, probability } from '../../base/options.js'
import { BUDGET_SLACK, type ChargeableBudget, readBudget } from '../../base/spending.js'
import { divideDown, multiplyUp } from '../../exact/rounding.js'
import { type LawKind, type NoiseOptions, Sampler } from '../../kernel/sampler.js'
import { scaleFor } from '../../noise/scale.js'
import { type Domain, readDomain } from '../keys/domain.js'
import { type Grid, gridFor } from '../measures/grid.js'
import { HISTOGRAM_OPTIONS, type HistogramOptions } from '../options.js'
import { type Measure, outputFieldsOf, type Protection, readMeasure, readProtection } from './terms.js'
import { keyThreshold, keyThresholdForRows } from './threshold.js'

/** One noised quantity: the counts or the sums. */
export interface Part {
  readonly epsilon: number
  readonly sensitivity: number
  readonly sampler: Sampler
}

/** All that a release says about itself. None of it depends on the data. */
export interface Description {
  readonly epsilon: number
  /** 0 when the keys are public. */
  readonly delta: number
  readonly domain: Domain
  readonly protection: Protection
  readonly measure: Measure
  /** Absent only for a sum over public keys. */
  readonly count: Part | undefined
  /** Absent only for a count. */
  readonly sum: Part | undefined
  /** Present only for unknown keys. */
  readonly threshold: number | undefined
  readonly hideBelow: number | undefined
}

/**
 * Checked options, and what follows from them. Whoever computes the true cells does so in this order:
 *
 * 1. Leave out rows whose key is missing or outside the domain.
 * 2. Of the others, refuse or skip those whose unit or value is missing.
 * 3. Apply the cap on rows or cells, at random.
 * 4. Count what is kept, and add up its steps: `stepsOf` each clipped value, or `scaleToTotal` each unit's values.
 */
export interface Plan extends Description {
  /** Present with `sum`. */
  readonly grid: Grid | undefined
  readonly skipsMissing: boolean
  readonly budget: ChargeableBudget | undefined
}

/** Checks the options of a histogram. It reads no data, draws nothing and charges nothing. */
export function planHistogram(options: HistogramOptions, owner = 'histogram'): Plan {
  checkOptions(owner, options, HISTOGRAM_OPTIONS)
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const measure = readMeasure(options)
  const domain = readDomain(options.by, outputFieldsOf(measure))
  const protection = readProtection(options, measure, domain.isPublic)
  const delta = readDelta(options.delta, domain)
  const budget = readBudget(options.budget)
  const terms = { epsilon, delta, domain, protection, measure }
  return {
    ...terms,
    ...calibrate(terms, budget !== undefined, { backend: options.backend, entropy: options.entropy }),
    hideBelow: options.hideBelow === undefined ? undefined : finiteNumber('hideBelow', options.hideBelow) + 0,
    skipsMissing: options.missing !== undefined && oneOf('missing', options.missing, ['error', 'skip']) === 'skip',
    budget,
  }
}

/** The sensitivities, laws and threshold that the terms of a release call for. */
export function calibrate(
  terms: Pick<Description, 'epsilon' | 'delta' | 'domain' | 'protection' | 'measure'>,
  isBudgeted: boolean,
  source: NoiseOptions,
): Pick<Plan, 'count' | 'sum' | 'threshold' | 'grid'> {
  const { epsilon, delta, domain, protection, measure } = terms
  const grid = measure.kind === 'count' ? undefined : gridFor(boundOf(measure))
  const needsCount = measure.kind === 'count' || measure.kind === 'mean' || !domain.isPublic
  const share = needsCount && grid !== undefined ? divideDown(epsilon, 2) : epsilon
  const partFor = (kind: LawKind, sensitivity: number): Part => {
    const sampler = new Sampler(kind, scaleFor(kind, sensitivity, share, isBudgeted), source)
    return { epsilon: share, sensitivity, sampler }
  }
  const rows = mostRowsOf(protection)
  const count = needsCount ? partFor('discrete', rows) : undefined
  const sum = grid && partFor('continuous', measure.kind === 'scaledSum' ? grid.bound : multiplyUp(rows, grid.bound))
  const usableDelta = isBudgeted ? divideDown(delta, 1 + BUDGET_SLACK) : delta
  const threshold = count && !domain.isPublic ? thresholdFor(protection, count.sampler.scale, usableDelta) : undefined
  return { count, sum, threshold, grid }
}

/** The columns that a plan reads, each once. */
export function columnsOf({ domain, protection, measure }: Description): string[] {
  const columns = domain.dimensions.flatMap((dimension) => dimension.columns)
  if ('unit' in protection) columns.push(protection.unit)
  if ('column' in protection) columns.push(protection.column)
  if ('column' in measure) columns.push(measure.column)
  return [...new Set(columns)]
}

function readDelta(delta: number | undefined, domain: Domain): number {
  if (domain.isPublic) {
    if (delta !== undefined && delta !== 0) probability('delta', delta)
    return 0
  }
  if (delta === undefined)
    throw invalidOption('delta', "given for 'unknown' keys, as a small number such as 1e-6", delta)
  return probability('delta', delta)
}

function boundOf(measure: Exclude<Measure, { kind: 'count' }>): number {
  return measure.kind === 'scaledSum' ? measure.maxTotal : Math.max(Math.abs(measure.lower), Math.abs(measure.upper))
}

/** The most that one unit adds to all of the counts together. */
function mostRowsOf(protection: Protection): number {
  switch (protection.kind) {
    case 'rowIsUnit':
      return 1
    case 'maxContributions':
      return protection.maxContributions
    case 'maxCells':
      return multiplyUp(protection.maxCells, protection.maxPerCell)
    case 'maxTotal':
      return Number.POSITIVE_INFINITY
    case 'counted':
      return protection.sensitivity
  }
}

function thresholdFor(protection: Protection, scale: number, delta: number): number {
  if (delta === 0) throw invalidOption('delta', 'large enough to be shrunk for a budget', Number.MIN_VALUE)
  if (protection.kind !== 'maxCells') return keyThresholdForRows(scale, delta, mostRowsOf(protection))
  return keyThreshold({ scale, delta, maxCells: protection.maxCells, maxPerCell: protection.maxPerCell })
}
