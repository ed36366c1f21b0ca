// What is known of a report before any data, and the report as released.
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, invalidOption, wholeNumber } from '../../base/options.js'
import type { AccuracyOptions } from '../../noise/accuracy.js'
import { keyColumnsOf } from '../keys/projection.js'
import { intervalOf } from '../measures/measure.js'
import { expectedEmptyShown } from '../plan/large-domain.js'
import type { Plan } from '../plan/plan.js'
import type { PlannedMeasure, Table } from '../plan/table.js'
import { frozenWith } from './frozen.js'
import { mapValues, type NoisyMeasure, type NoisyTable, rowsOf, spreadOut } from './noisy-cells.js'
import type { ReportJson } from './report-format.js'
import { reportJson } from './report-format.js'
import type { ExpectedErrorOptions, ReportFacts, ReportResult } from './report-types.js'
import { partFacts } from './result.js'
import { checkedJson } from './stored-cells.js'

/** With `noisy`, each table has its released values too. */
export function reportFacts(plan: Plan, noisy?: readonly NoisyTable[]): ReportFacts {
  const { epsilon, delta, protection } = plan
  return {
    epsilon,
    delta,
    protection,
    tables: byName(plan.tables, (table, at) => tableFacts(table, noisy?.[at])) as ReportFacts['tables'],
    get backend() {
      return plan.tables[0].parts[0].sampler.backend
    },
  }
}

/** The result is given noisy cells and public facts, and nothing else. */
export function reportResultOf(plan: Plan, tables: readonly NoisyTable[]): ReportResult {
  const toJSON = (): ReportJson => checkedJson(plan, tables, () => reportJson(plan, tables))
  return frozenWith(reportFacts(plan, tables), { toJSON }) as unknown as ReportResult
}

function byName<Item extends { name: string }>(items: readonly Item[], of: (item: Item, at: number) => object): object {
  return Object.freeze(Object.fromEntries(items.map((item, at) => [item.name, Object.freeze(of(item, at))])))
}

function tableFacts(table: Table, noisy: NoisyTable | undefined): object {
  const { domain, selection, hide, measures } = table
  const facts = {
    by: Object.freeze(keyColumnsOf(domain)),
    threshold: selection?.threshold,
    keyCount: selection && partFacts(selection.count),
    hideBelow: hide?.least,
    expectedEmptyShown: expectedEmptyShown(table),
    measures: byName(measures, (one, at) => (noisy ? releasedMeasure(one, at, table, noisy) : measureFacts(one))),
  }
  if (noisy === undefined) return facts
  const fields = measures.map(({ name }, at) => [name, noisy.measures[at].values] as const)
  return { ...facts, rows: () => rowsOf(table, noisy, fields) }
}

function measureFacts({ terms, weight, epsilon, parts, errorBound, rankError }: PlannedMeasure): object {
  const [{ sensitivity, noise }] = parts
  const facts = { ...terms, weight, epsilon, sensitivity }
  if (rankError) return { ...facts, rankError: (options: AccuracyOptions) => rankError(checked('rankError', options)) }
  return {
    ...facts,
    noise,
    errorBound(options: ExpectedErrorOptions): number {
      const { rows, ...accuracy } = checked('errorBound', options, 'rows')
      if (errorBound === undefined) return noise.errorBound(accuracy)
      if (typeof rows === 'number' && rows >= 0) return errorBound(rows, accuracy)
      const expected = `the number of rows to expect in a cell, on which a ${terms.kind}'s error depends`
      throw invalidOption('rows', expected, rows)
    },
  }
}

function releasedMeasure(measure: PlannedMeasure, at: number, { domain }: Table, noisy: NoisyTable): object {
  let spread: NoisyMeasure | undefined
  const everyCell = (): NoisyMeasure => {
    spread ??= mapValues(noisy.measures[at], (values) => spreadOut(domain, noisy, values))
    return spread
  }
  function interval(cell: number, options: AccuracyOptions): object {
    const { values, parts } = everyCell()
    if (!(wholeNumber('cell', cell, 0) < values.length)) throw invalidOption('cell', `below ${values.length}`, cell)
    if (Number.isNaN(values[cell]))
      throw new LaplaceError('INVALID_VALUE', `hideBelow left cell ${cell} out of the JSON.`)
    const own = parts.map((part) => part[cell])
    return intervalOf(measure, own, checked('interval', options))
  }
  return frozenWith(measure.rankError ? measureFacts(measure) : { ...measureFacts(measure), interval }, {
    get values() {
      return everyCell().values
    },
  })
}

function checked<Options extends AccuracyOptions>(owner: string, options: Options, ...more: string[]): Options {
  checkOptions(owner, options, ['beta', 'cells', ...more])
  if (options.cells !== undefined) wholeNumber('cells', options.cells, 1)
  return options
}
