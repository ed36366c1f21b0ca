// The stored form of a report. A version's meaning never changes.
import { keyColumnsOf } from '../keys/domain.js'
import type { ReportFields, TableMeasure } from '../options.js'
import type { Plan } from '../plan/plan.js'
import { planReport } from '../plan/report-plan.js'
import type { PlannedMeasure, Table } from '../plan/table.js'
import type { NoisyTable } from '../release/noisy-table.js'
import { calibrationOf } from '../release/report.js'
import { readTables, type StoredTable, storesParts } from './cells.js'
import { type DimensionJson, dimensionJson, dimensionOptions } from './dimensions.js'
import { byName, checkFollows, list } from './shapes.js'
import { type PartJson, partJson, readBudgeted, readPlan, type SettingsJson, settingsJson } from './terms.js'

export const REPORT_FORMAT = 'laplace-dp/report'
export const REPORT_VERSION = 2

/** One measure of a stored report. A consistent count whose `epsilon` is 0 has no `sensitivity` and no `noise`. */
export interface MeasureJson extends Partial<PartJson> {
  /** Its field in a row. */
  name: string
  /** Its checked options. */
  measure: TableMeasure
  /** Its share of ε. */
  epsilon: number
  /** For a cumulative count or pooled quantiles, the levels of the tree. */
  height?: number
  /** The noisy totals that the values follow from, where the values are not those totals themselves. */
  parts?: number[][]
  /** The released values. The mean or variance of a cell that may be empty is null. */
  values: (number | null)[]
}

/** One table of a stored report. */
export interface TableJson {
  /** Its name in the plan. */
  name: string
  /** The columns that hold its keys. */
  by: string[]
  /** As in the plan. */
  hideBelow?: number
  /** For unknown keys, the least noisy count that is released. */
  threshold?: number
  /** With unknown keys or `hideBelow`, one list a dimension: of text if it is unknown, and of indices if it is public. */
  keys?: (string | number)[][]
  /** In the order of the plan. */
  measures: MeasureJson[]
}

/** A report as plain data. Whatever has an order is a list, since some stores reorder an object's fields. */
export interface ReportJson extends SettingsJson {
  /** Tells it from a histogram. */
  format: 'laplace-dp/report'
  /** 2, unless it was read from an older file. */
  version: 1 | 2
  /** As in the plan. Version 1 always skips. */
  outside?: 'skip'
  /** As in the plan. */
  consistent?: true
  /** All the dimensions of the plan. */
  dimensions: DimensionJson[]
  /** In the order of the plan. */
  tables: TableJson[]
}

export function reportJson(plan: Plan, tables: readonly NoisyTable[]): object {
  return {
    format: REPORT_FORMAT,
    version: REPORT_VERSION,
    ...settingsJson(plan),
    ...(plan.skipsOutside && { outside: 'skip' }),
    ...(plan.fitCounts && { consistent: true }),
    dimensions: plan.dimensions.map(dimensionJson),
    tables: plan.tables.map((table, index) => tableJson(table, tables[index])),
  }
}

function tableJson({ name, domain, hide, selection, measures }: Table, noisy: NoisyTable): object {
  return {
    name,
    by: keyColumnsOf(domain),
    ...(hide && { hideBelow: hide.least }),
    ...(selection && { threshold: selection.threshold }),
    ...(noisy.keys && { keys: noisy.keys }),
    measures: measures.map((measure, at) => ({
      name: measure.name,
      measure: { ...measure.terms, weight: measure.weight },
      ...calibrationJson(measure),
      ...(measure.height && { height: measure.height }),
      ...(storesParts(measure) && { parts: noisy.drawn[at] }),
      values: noisy.measures[at].values,
    })),
  }
}

function calibrationJson(measure: PlannedMeasure): Partial<PartJson> {
  const calibration = calibrationOf(measure)
  return { ...(calibration && partJson(calibration)), epsilon: measure.epsilon }
}

export function readReport(file: ReportJson): [Plan, NoisyTable[]] {
  const hasOldRules = file.version < 2
  const tables = byName('tables', file.tables, ({ name, by, hideBelow, measures }: TableJson) => ({
    by,
    hideBelow,
    measures: byName(`tables.${name}.measures`, measures, ({ measure }: MeasureJson) => measure),
  }))
  // The plan is made from these very tables, though it has those with numbers for names in another order.
  const tableNamed = (name: string): TableJson => file.tables.find((table) => table.name === name) as TableJson
  const choicesOf = (table: string, measure: string): Partial<MeasureJson> => {
    const { epsilon, height } = tableNamed(table).measures.find(({ name }) => name === measure) ?? {}
    return { epsilon, height }
  }
  const plan = readPlan(file, (settings) => {
    const rules = hasOldRules ? { outside: 'skip' } : { outside: file.outside, consistent: file.consistent }
    const options = { ...settings, ...rules, dimensions: dimensionOptions('dimensions', file.dimensions), tables }
    return planReport(options as ReportFields, 'protection', {
      isBudgeted: readBudgeted(file),
      stored: { hasOldRules, choicesOf },
    })
  })
  return [
    plan,
    readTables(
      plan,
      plan.tables.map((table) => checkedTable(table, tableNamed(table.name))),
    ),
  ]
}

function checkedTable({ path, selection, measures }: Table, stored: TableJson): StoredTable {
  const pathOf = (at: number): string => `${path}.measures.${measures[at].name}`
  checkFollows(`${path}.threshold`, stored.threshold, selection?.threshold)
  for (const [at, measure] of measures.entries()) {
    checkFollows(pathOf(at), stored.measures[at], { ...calibrationJson(measure), height: measure.height })
  }
  return {
    keys: [`${path}.keys`, stored.keys],
    valuesAt: (at) => [`${pathOf(at)}.values`, stored.measures[at].values],
    partAt: (at, part) => [
      `${pathOf(at)}.parts[${part}]`,
      list(`${pathOf(at)}.parts`, stored.measures[at].parts)[part],
    ],
  }
}
