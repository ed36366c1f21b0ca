// What every release from records has: its settings, the sharing of ε, and each table's parts and threshold.
import { type EntropyPool, poolFor } from '../../base/entropy.js'
import { conflict, invalidOption, oneOf, positiveNumber, probability } from '../../base/options.js'
import { type ChargeableBudget, readBudget } from '../../base/spending.js'
import { addUp, divideDown, multiplyDown } from '../../exact/rounding.js'
import { type NoiseOptions, Sampler } from '../../kernel/sampler.js'
import { continuousLawOf, discreteLawOf } from '../../noise/laws.js'
import { scaleFor, shrunkForBudget } from '../../noise/scale.js'
import { type CapNeeded, type Protection, readProtection } from '../bounding/protection.js'
import { asOptional, type Dimension, type Domain, domainOf, keyColumnsOf } from '../keys/domain.js'
import { checkZoneName } from '../keys/time/dimension.js'
import { countPart } from '../measures/count.js'
import type { Measure, MeasureTerms, Method, Share, StoredChoices } from '../measures/measure.js'
import type { SettingsFields } from '../options.js'
import { type Pool, poolCounts } from './consistent.js'
import { checkDomainSize } from './large-domain.js'
import { type MeasureRequest, picksRows, type Table, type TableRequest } from './table.js'
import { thresholdFor } from './threshold.js'

/**
 * A list of tables over one set of rows. Whoever computes the true cells does so in this order:
 *
 * 1. Leave out a row that has keys for no table, or a time outside its range.
 * 2. Refuse a row that lacks its unit, or a value that one of its tables reads. Under `skipsMissing`, leave out one that
 *    lacks its unit, or that no measure can use.
 * 3. Apply the cap on rows or cells, at random.
 * 4. Add what each kept row adds to each part that it has the keys and the value for.
 */
export interface Plan<Terms = MeasureTerms> {
  readonly epsilon: number
  /** 0 when the keys are public. */
  readonly delta: number
  readonly protection: Protection
  /** As they were given. */
  readonly dimensions: readonly Dimension[]
  /** All of them, crossed. */
  readonly domain: Domain
  readonly tables: readonly Table<Terms>[]
  /** The columns of numbers that the parts read, each once. */
  readonly valueColumns: readonly string[]
  readonly skipsMissing: boolean
  /** Whether a row that lacks a key in any dimension is in no table. */
  readonly skipsOutside: boolean
  /** Fits the measures that are `isConsistent`, in the order of the tables. */
  readonly fitCounts: Pool['fit'] | undefined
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
  /** For a plan that only describes a release that was made before. */
  readonly stored?: {
    /** For formats in which a table crosses all the parts of a calendar, and as `StoredChoices` says. */
    readonly hasOldRules: boolean
    choicesOf?(table: string, measure: string): Omit<StoredChoices, 'hasOldRules'>
  }
}

export function planTables<Terms extends MeasureTerms>(
  options: SettingsFields & { readonly outside?: string | undefined; readonly consistent?: boolean | undefined },
  dimensions: readonly Dimension[],
  requests: readonly TableRequest<Terms>[],
  budgeting?: Budgeting,
): Plan<Terms> {
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const { outside, consistent = false, missing = 'error' } = options
  const skipsOutside = outside !== undefined && oneOf('outside', outside, ['skip']) === 'skip'
  if (typeof consistent !== 'boolean') throw invalidOption('consistent', 'true or false', consistent)
  const domain = crossedDomain(dimensions, requests, skipsOutside)
  const asked = requests.flatMap((request) => request.measures)
  const selecting = requests.filter((request) => !request.domain.isPublic)
  const needs = [...asked.map(({ measure }) => measure.needs), ...selecting.map(capForKeys)]
  const protection = readProtection(options, needs, domain.isPublic)
  const stored = budgeting?.stored
  if (!stored) checkUnreleased(protection, dimensions, asked)
  const delta = readDelta(options.delta, selecting.length > 0)
  const source = { backend: options.backend, entropy: options.entropy }
  const budget = readBudget(options.budget)
  const isBudgeted = budgeting?.isBudgeted ?? budget !== undefined

  // The weights' total is rounded up and each share down, so that the shares add up to at most ε.
  const addedCounts = selecting.filter((request) => firstCountOf(request) < 0).length
  const weights = asked.reduce((total, { weight }) => addUp(total, weight), addedCounts)
  const shareOf = (request: TableRequest, name: string, weight: number): Share => ({
    epsilon: divideDown(multiplyDown(epsilon, weight), weights),
    protection,
    domain: request.domain,
    picksRows: picksRows(request),
    stored: stored && { hasOldRules: stored.hasOldRules, ...stored.choicesOf?.(request.name, name) },
    calibrate: (kind, sensitivity, share) => {
      const sampler = new Sampler(kind, scaleFor(kind, sensitivity, share, isBudgeted), source)
      const noise = kind === 'discrete' ? discreteLawOf(sampler) : continuousLawOf(sampler)
      return { epsilon: share, sensitivity, sampler, noise }
    },
  })
  const placed = requests.map((request) => ({ ...request, ...placeIn(domain, request) }))
  const members = placed.map((table) =>
    table.measures.map((one) => ({
      ...one,
      table,
      terms: one.measure.terms,
      share: shareOf(table, one.name, one.weight),
    })),
  )
  const pooled = members.flat().filter(({ terms, share }) => consistent && terms.kind === 'count' && !share.picksRows)
  const pool = consistent ? poolCounts(dimensions, pooled) : undefined

  const tables = placed.map((request, at): Table<Terms> => {
    const methods = methodsOf(members[at].filter((member) => !pooled.includes(member)))
    const measures = members[at].map((member) => {
      const { name, measure, weight, share } = member
      const method = methods.get(member) ?? (pool as Pool).methods[pooled.indexOf(member)]
      const traits = { isCount: measure.isCount ?? false, isConsistent: !methods.has(member) }
      return { name, terms: Object.freeze(measure.terms), weight, epsilon: share.epsilon, ...traits, ...method }
    })
    const parts = measures.flatMap((measure) => measure.parts)
    if (request.domain.isPublic) return { ...request, measures, parts: [...new Set(parts)], selection: undefined }
    const count = measures[firstCountOf(request)]?.parts[0] ?? countPart(shareOf(request, '', 1), false)
    const deltaShare = divideDown(isBudgeted ? shrunkForBudget(delta) : delta, selecting.length)
    const isCoarser = keyColumnsOf(request.domain).length < keyColumnsOf(domain).length
    const threshold = thresholdFor(protection, isCoarser, count, deltaShare)
    return { ...request, measures, parts: [...new Set([count, ...parts])], selection: { count, threshold } }
  })
  for (const table of tables) checkDomainSize(table, stored !== undefined)
  return {
    epsilon,
    delta,
    protection: Object.freeze(protection),
    dimensions,
    domain,
    tables,
    valueColumns: [...new Set(tables.flatMap(({ parts }) => parts.flatMap(({ column }) => column ?? [])))],
    skipsMissing: oneOf('missing', missing, ['error', 'skip']) === 'skip',
    skipsOutside,
    fitCounts: pool?.fit,
    budget,
    isBudgeted,
    source,
    pool: poolFor(options.entropy),
  }
}

/** The measure that picks a table's unknown keys, and that `hideBelow` goes by, or −1. */
export function firstCountOf({ measures }: Pick<TableRequest, 'measures'>): number {
  return measures.findIndex(({ measure }) => measure.isCount)
}

function capForKeys(request: TableRequest): CapNeeded {
  return request.measures[firstCountOf(request)]?.measure.needs === 'nothing' ? 'rowsOrCells' : 'rowsForKeys'
}

function crossedDomain(
  dimensions: readonly Dimension[],
  requests: readonly TableRequest[],
  skipsOutside: boolean,
): Domain {
  const isUsedByAll = (source: number): boolean =>
    requests.every(({ axes }) => axes.some(({ sources }) => sources.includes(source)))
  return domainOf(
    dimensions.map((dimension, source) =>
      skipsOutside || dimension.other !== undefined || isUsedByAll(source) ? dimension : asOptional(dimension),
    ),
  )
}

function placeIn({ dimensions }: Domain, { axes }: TableRequest): Pick<Table, 'requires' | 'isCrossed'> {
  return {
    requires: axes.flatMap(({ sources }) => sources).filter((source) => dimensions[source].isOptional),
    isCrossed: dimensions.every((dimension, source) => axes[source]?.dimension === dimension),
  }
}

function methodsOf<Member extends { measure: Measure; terms: MeasureTerms; share: Share }>(
  members: readonly Member[],
): Map<Member, Method> {
  const methods = new Map<Member, Method>()
  for (const member of members) {
    if (methods.has(member)) continue
    const { measure, share } = member
    const joint = share.stored?.hasOldRules ? undefined : measure.joint
    const group = joint ? members.filter((other) => other.measure.joint?.key === joint.key) : [member]
    for (const [at, method] of (joint?.plan(group) ?? [measure.plan(share)]).entries()) methods.set(group[at], method)
  }
  return methods
}

/** Rules that a stored release may have been made without, and that bear only on the reading of data. */
function checkUnreleased(
  protection: Protection,
  dimensions: readonly Dimension[],
  asked: readonly MeasureRequest[],
): void {
  for (const dimension of dimensions) if (dimension.kind === 'time') checkZoneName(dimension)
  if (protection.kind !== 'counted') return
  if (asked.some(({ measure }) => !['count', 'cumulative'].includes(measure.terms.kind))) {
    throw conflict('counted releases counts, so it cannot go with sum, mean or any other measure.')
  }
  if (!dimensions.some(({ reads }) => reads.includes(protection.column))) return
  throw conflict(
    `The counted column ${JSON.stringify(protection.column)} cannot be a dimension too: one person would move a whole ` +
      'count from one cell to another.',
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
