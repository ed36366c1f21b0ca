// What is known of a report before any data, and the report as released.

import { LaplaceError } from '../../base/errors.js'
import { checkOptions, invalidOption, wholeNumber } from '../../base/options.js'
import type { AccuracyOptions } from '../../noise/accuracy.js'
import { keyColumnsOf } from '../keys/projection.js'
import { intervalOf } from '../measures/measure.js'
import { expectedEmptyShown } from '../plan/large-domain.js'
import type { Plan } from '../plan/plan.js'
import type { PlannedMeasure, Table } from '../plan/table.js'
import { frozenWith, keepContents } from './contents.js'
import { type NoisyMeasure, type NoisyTable, rowsOf, spreadOut } from './noisy-cells.js'
import { reportJson } from './report-format.js'
import type { ExpectedErrorOptions, ReportFacts, ReportResult } from './report-types.js'
import { checkedJson } from './stored-cells.js'

export function reportFacts(plan: Plan): ReportFacts {
  return factsOf(plan, (table) => tableFacts(table, measureFacts)) as ReportFacts
}

/** The result is given noisy cells and public facts, and nothing else. */
export function reportResultOf(plan: Plan, tables: readonly NoisyTable[]): ReportResult {
  const facts = factsOf(plan, (table, index) => {
    const noisy = tables[index]
    const fields = table.measures.map(({ name }, at) => [name, noisy.measures[at].values] as const)
    const released = tableFacts(table, (measure, at) => releasedMeasure(measure, noisy.measures[at], table, noisy))
    return Object.freeze({ ...released, rows: () => rowsOf(table, noisy, fields) })
  })
  const json = (): object => reportJson(plan, tables)
  const result = frozenWith(facts, { toJSON: () => checkedJson(plan, tables, json) })
  return keepContents(result as unknown as ReportResult, { plan, tables, json })
}

function factsOf(plan: Plan, describe: (table: Table, index: number) => object): object {
  const { epsilon, delta, protection } = plan
  return {
    epsilon,
    delta,
    protection,
    tables: Object.freeze(Object.fromEntries(plan.tables.map((table, index) => [table.name, describe(table, index)]))),
    get backend() {
      return plan.tables[0].parts[0].sampler.backend
    },
  }
}

function tableFacts(table: Table, describe: (measure: PlannedMeasure, index: number) => object): object {
  const { domain, selection, hide, measures } = table
  const count = selection?.count
  return Object.freeze({
    by: Object.freeze(keyColumnsOf(domain)),
    threshold: selection?.threshold,
    keyCount: count && Object.freeze({ epsilon: count.epsilon, sensitivity: count.sensitivity, noise: count.noise }),
    hideBelow: hide?.least,
    expectedEmptyShown: expectedEmptyShown(table),
    measures: Object.freeze(Object.fromEntries(measures.map((measure, at) => [measure.name, describe(measure, at)]))),
  })
}

function measureFacts({ terms, weight, epsilon, parts, errorBound, rankError }: PlannedMeasure): object {
  const [{ sensitivity, noise }] = parts
  const facts = { ...terms, weight, epsilon, sensitivity }
  if (rankError)
    return Object.freeze({
      ...facts,
      rankError: (options: AccuracyOptions) => rankError(checked('rankError', options)),
    })
  return Object.freeze({
    ...facts,
    noise,
    errorBound(options: ExpectedErrorOptions): number {
      const { rows, ...accuracy } = checked('errorBound', options, 'rows')
      if (errorBound === undefined) return noise.errorBound(accuracy)
      if (typeof rows === 'number' && rows >= 0) return errorBound(rows, accuracy)
      throw invalidOption(
        'rows',
        `the number of rows to expect in a cell, on which a ${terms.kind}'s error depends`,
        rows,
      )
    },
  })
}

function releasedMeasure(measure: PlannedMeasure, own: NoisyMeasure, { domain }: Table, noisy: NoisyTable): object {
  let spread: NoisyMeasure | undefined
  const everyCell = (): NoisyMeasure => {
    spread ??= {
      values: spreadOut(domain, noisy, own.values),
      parts: own.parts.map((part) => spreadOut(domain, noisy, part)),
    }
    return spread
  }
  function interval(cell: number, options: AccuracyOptions): object {
    const { values, parts } = everyCell()
    if (!(wholeNumber('cell', cell, 0) < values.length)) throw invalidOption('cell', `below ${values.length}`, cell)
    if (Number.isNaN(values[cell]))
      throw new LaplaceError('INVALID_VALUE', `hideBelow left cell ${cell} out of the JSON.`)
    return intervalOf(
      measure,
      parts.map((part) => part[cell]),
      checked('interval', options),
    )
  }
  return frozenWith(measure.rankError ? { ...measureFacts(measure) } : { ...measureFacts(measure), interval }, {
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
