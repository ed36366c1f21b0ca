// Options to a plan. Nothing here reads data, draws noise or charges a budget.
import { type EntropyPool, poolFor } from '../../base/entropy.js'
import { conflict, invalidOption, oneOf, positiveNumber, probability } from '../../base/options.js'
import { type ChargeableBudget, readBudget } from '../../base/spending.js'
import { addUp, divideDown, multiplyDown } from '../../exact/rounding.js'
import { type NoiseOptions, Sampler } from '../../kernel/sampler.js'
import { continuousLawOf, discreteLawOf } from '../../noise/laws.js'
import { scaleFor, shrunkForBudget } from '../../noise/scale.js'
import { type Protection, readProtection } from '../bounding/protection.js'
import { columnsReadBy, type Domain } from '../keys/domain.js'
import { keyColumnsOf } from '../keys/projection.js'
import { checkZoneName } from '../keys/time/dimension.js'
import { countPart } from '../measures/count.js'
import type { MeasureTerms, Share } from '../measures/measure.js'
import type { ReleaseSettings } from '../options.js'
import { checkDomainSize } from './large-domain.js'
import type { MeasureRequest, Table, TableRequest } from './table.js'
import { thresholdFor } from './threshold.js'

/**
 * A list of tables over one set of rows. Whoever computes the true cells does so in this order:
 *
 * 1. Leave out rows whose key in any dimension is missing or outside the domain.
 * 2. Of the others, refuse or skip those whose unit or any value is missing.
 * 3. Apply the cap on rows or cells, at random.
 * 4. Add what each kept row adds to each part of each table.
 */
export interface Plan<Terms = MeasureTerms> {
  readonly epsilon: number
  /** 0 when the keys are public. */
  readonly delta: number
  readonly protection: Protection
  /** All the dimensions, crossed. */
  readonly domain: Domain
  readonly tables: readonly Table<Terms>[]
  /** The columns of numbers that the parts read, each once. */
  readonly valueColumns: readonly string[]
  readonly skipsMissing: boolean
  readonly budget: ChargeableBudget | undefined
  readonly isBudgeted: boolean
  readonly source: NoiseOptions
  readonly pool: EntropyPool
}

const CAPS = ['rowIsUnit', 'unit', 'maxContributions', 'maxCells', 'maxPerCell', 'counted']
export const SETTINGS: readonly string[] = ['epsilon', 'delta', ...CAPS, 'missing', 'budget', 'backend', 'entropy']

/** For a plan that is made without its budget, and so must be told whether to widen its noise for one. */
export interface Budgeting {
  readonly isBudgeted: boolean
  /** Whether it only describes a release that was made before. */
  readonly isStored?: boolean
}

export function planTables<Terms extends MeasureTerms>(
  options: ReleaseSettings,
  domain: Domain,
  requests: readonly TableRequest<Terms>[],
  budgeting?: Budgeting,
): Plan<Terms> {
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const asked = requests.flatMap((request) => request.measures)
  const selecting = requests.filter((request) => !request.domain.isPublic)
  const needs = asked.map(({ measure }) => measure.needs)
  const protection = readProtection(options, needs, domain.isPublic)
  if (protection.kind === 'counted' && !budgeting?.isStored) checkCounted(protection.column, domain, asked)
  for (const dimension of budgeting?.isStored ? [] : domain.dimensions) {
    if (dimension.kind === 'time') checkZoneName(dimension)
  }
  const delta = readDelta(options.delta, selecting.length > 0)
  const source = { backend: options.backend, entropy: options.entropy }
  const budget = readBudget(options.budget)
  const isBudgeted = budgeting?.isBudgeted ?? budget !== undefined

  // The weights' total is rounded up and each share down, so that the shares add up to at most ε.
  const addedCounts = selecting.filter(({ measures }) => !measures.some(({ measure }) => measure.hasCount)).length
  const weights = asked.reduce((total, { weight }) => addUp(total, weight), addedCounts)
  const shareOf = (weight: number): Share => ({
    epsilon: divideDown(multiplyDown(epsilon, weight), weights),
    protection,
    calibrate: (kind, sensitivity, share) => {
      const sampler = new Sampler(kind, scaleFor(kind, sensitivity, share, isBudgeted), source)
      const noise = kind === 'discrete' ? discreteLawOf(sampler) : continuousLawOf(sampler)
      return { epsilon: share, sensitivity, sampler, noise }
    },
  })

  const tables = requests.map((request): Table<Terms> => {
    const measures = request.measures.map(({ name, measure, weight }) => {
      const share = shareOf(weight)
      return { name, terms: Object.freeze(measure.terms), weight, epsilon: share.epsilon, ...measure.plan(share) }
    })
    const parts = measures.flatMap((measure) => measure.parts)
    if (request.domain.isPublic) return { ...request, measures, parts, selection: undefined }
    const count = parts.find(({ name }) => name === 'count') ?? countPart(shareOf(1), false)
    const deltaShare = divideDown(isBudgeted ? shrunkForBudget(delta) : delta, selecting.length)
    const isCoarser = keyColumnsOf(request.domain).length < keyColumnsOf(domain).length
    const threshold = thresholdFor(protection, isCoarser, count.sampler.scale, deltaShare)
    return { ...request, measures, parts: [...new Set([count, ...parts])], selection: { count, threshold } }
  })
  for (const table of tables) checkDomainSize(table, budgeting?.isStored ?? false)
  return {
    epsilon,
    delta,
    protection: Object.freeze(protection),
    domain,
    tables,
    valueColumns: [...new Set(tables.flatMap(({ parts }) => parts.flatMap(({ column }) => column ?? [])))],
    skipsMissing: options.missing !== undefined && oneOf('missing', options.missing, ['error', 'skip']) === 'skip',
    budget,
    isBudgeted,
    source,
    pool: poolFor(options.entropy),
  }
}

function checkCounted(column: string, { dimensions }: Domain, asked: readonly MeasureRequest[]): void {
  if (asked.some(({ measure }) => measure.terms.kind !== 'count')) {
    throw conflict('counted releases counts, so it cannot go with sum, mean or any other measure.')
  }
  if (!dimensions.flatMap(columnsReadBy).includes(column)) return
  throw conflict(
    `The counted column ${JSON.stringify(column)} cannot be a dimension too: one person would move a whole count ` +
      'from one cell to another.',
  )
}

function readDelta(delta: number | undefined, isSpent: boolean): number {
  if (isSpent && delta === undefined) {
    throw invalidOption('delta', "given for 'unknown' keys, as a small number such as 1e-6", delta)
  }
  if (isSpent) return probability('delta', delta)
  if (delta !== undefined && delta !== 0) probability('delta', delta)
  return 0
}
