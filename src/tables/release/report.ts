// What is known of a report before any data, and the report as released.
import { checkOptions, invalidOption, probability, wholeNumber } from '../../base/options.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import type { DiscreteLaplaceLaw } from '../../noise/laws.js'
import { keyColumnsOf } from '../keys/domain.js'
import type { Calibration, Estimate } from '../measures/measure.js'
import { expectedEmptyShown } from '../plan/large-domain.js'
import type { Plan } from '../plan/plan.js'
import type { PlannedMeasure, Table } from '../plan/table.js'
import { type NoisyTable, rowsOf } from './noisy-table.js'
import type { ExpectedErrorOptions, ReportFacts, TableFacts } from './report-types.js'

/** A registered symbol, so that a result from the CommonJS build serves the ES module build too. */
const RELEASED: unique symbol = /* @__PURE__ */ Symbol.for('laplace-dp.released')

/** What lies behind a released table, for those who write it out or analyse it. It holds nothing secret. */
export interface Released {
  readonly plan: Plan
  readonly table: Table
  readonly noisy: NoisyTable
}

/** It is undefined for anything but one of a result's tables, or a histogram's result. */
export function releasedBehind(table: unknown): Released | undefined {
  return (table as { [RELEASED]?: () => Released } | null | undefined)?.[RELEASED]?.()
}

/** The property is hidden, so that it shows in no copy and no log. */
export function withReleased<Holder extends object>(holder: Holder, released: Released): Holder {
  return Object.defineProperty(holder, RELEASED, { value: () => released })
}

/** Adds `members` to `target`, and freezes it. Descriptors are copied, so that getters stay lazy. */
export function frozenWith<Target extends object, Members extends object>(
  target: Target,
  members: Members,
): Target & Members {
  return Object.freeze(Object.defineProperties(target, Object.getOwnPropertyDescriptors(members))) as Target & Members
}

/** What a histogram and a report both say of their whole plan. It is open to more members. */
export function planFacts({ epsilon, delta, protection, tables }: Plan): Omit<ReportFacts, 'tables'> {
  const [{ sampler }] = tables.flatMap(({ parts }) => parts)
  return {
    epsilon,
    delta,
    protection,
    get backend() {
      return sampler.backend
    },
  }
}

/** With `noisy`, each table has its released values too. Those are made of noisy cells and public facts alone. */
export function reportFacts(plan: Plan, noisy?: readonly NoisyTable[]): ReportFacts {
  const tables = byName(plan.tables, (table, at) => {
    const own = noisy?.[at]
    const measures = byName(table.measures, (measure, place) => ({
      ...measureFacts(measure, table),
      ...(own && releasedValues(own.measures[place])),
    }))
    const facts = { by: Object.freeze(keyColumnsOf(table.domain)), ...rowFacts(table), measures }
    if (own === undefined) return facts
    const fields = table.measures.map(({ name }, place) => [name, own.measures[place].values] as const)
    return withReleased({ ...facts, rows: () => rowsOf(table, own, fields) }, { plan, table, noisy: own })
  })
  return Object.assign(planFacts(plan), { tables: tables as ReportFacts['tables'] })
}

function byName<Item extends { name: string }>(items: readonly Item[], of: (item: Item, at: number) => object): object {
  return Object.freeze(Object.fromEntries(items.map((item, at) => [item.name, Object.freeze(of(item, at))])))
}

/** Which rows a table shows. */
export function rowFacts(table: Table): Omit<TableFacts, 'by' | 'measures'> {
  const count = table.selection?.count
  return {
    threshold: table.selection?.threshold,
    keyCount:
      count &&
      Object.freeze({
        epsilon: count.epsilon,
        sensitivity: count.sensitivity,
        noise: count.noise as DiscreteLaplaceLaw,
      }),
    hideBelow: table.hide?.least,
    expectedEmptyShown: expectedEmptyShown(table),
  }
}

/** The noise that a measure states. A consistent count whose share of ε is 0 has none. */
export function calibrationOf({ calibration, parts }: PlannedMeasure): Calibration | undefined {
  return calibration ?? parts[0]
}

function measureFacts(measure: PlannedMeasure, { domain }: Table): object {
  const { terms, weight, epsilon, rankError, standardError, isCount } = measure
  const { sensitivity = 0, noise } = calibrationOf(measure) ?? {}
  const facts = { ...terms, weight, epsilon, sensitivity }
  if (rankError) return { ...facts, rankError: (options: AccuracyOptions) => rankError(checked('rankError', options)) }
  const errors = { ...facts, noise, errorBound: errorBoundOf(measure) }
  if (!standardError && !isCount) return errors
  const cells = domain.isPublic ? domain.size : Number.POSITIVE_INFINITY
  const errorAt = standardError ?? (() => Math.sqrt(noise?.variance as number))
  return { ...errors, standardError: (cell: number) => errorAt(checkedRow('cell', cell, cells)) }
}

export function errorBoundOf({
  terms,
  parts,
  errorBound,
  errorBoundAt,
}: PlannedMeasure): (options: ExpectedErrorOptions) => number {
  return (options) => {
    const { rows, ...accuracy } = checked('errorBound', options, 'rows')
    if (errorBoundAt === undefined) return (errorBound ?? parts[0].noise.errorBound)(accuracy)
    if (typeof rows === 'number' && rows >= 0) return errorBoundAt(rows, accuracy)
    throw invalidOption(
      'rows',
      `the number of rows to expect in a cell, on which a ${terms.kind}'s error depends`,
      rows,
    )
  }
}

export function releasedValues({ values, intervalAt }: Estimate): object {
  if (intervalAt === undefined) return { values }
  const interval = (row: number, options: AccuracyOptions): Interval =>
    intervalAt(checkedRow('row', row, values.length), checked('interval', options))
  return { values, interval }
}

function checkedRow(name: string, index: number, length: number): number {
  if (wholeNumber(name, index, 0) < length) return index
  throw invalidOption(name, `below ${length}`, index)
}

function checked<Options extends AccuracyOptions>(owner: string, options: Options, ...more: string[]): Options {
  checkOptions(owner, options, ['beta', 'cells', ...more])
  probability('beta', options.beta)
  if (options.cells !== undefined) wholeNumber('cells', options.cells, 1)
  return options
}
