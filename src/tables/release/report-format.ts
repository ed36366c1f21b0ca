// The stored form of a report. A version's meaning never changes.
import { oneOf } from '../../base/options.js'
import type { Protection } from '../bounding/protection.js'
import { keyColumnsOf } from '../keys/projection.js'
import type { ReportOptions, TableMeasure } from '../options.js'
import type { Plan } from '../plan/plan.js'
import { planReport } from '../plan/report-plan.js'
import type { PlannedMeasure, Table } from '../plan/table.js'
import type { NoisyTable } from './noisy-cells.js'
import { readCells, storedCells } from './stored-cells.js'
import type { DimensionJson } from './stored-dimensions.js'
import { dimensionJson, dimensionOptions } from './stored-dimensions.js'
import { byName, checkFollows, list } from './stored-shapes.js'
import { type PartJson, partJson, readPlan, settingsJson } from './stored-terms.js'

export const REPORT_FORMAT = 'laplace-dp/report'
export const REPORT_VERSION = 1

/** One measure of a stored report. */
export interface MeasureJson extends PartJson {
  /** Its field in a row. */
  name: string
  /** Its checked options. */
  measure: TableMeasure
  /** For a mean or a variance, the noisy totals that the values follow from. */
  parts?: number[][]
  /** The released values. */
  values: number[]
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
export interface ReportJson {
  /** Tells it from a histogram. */
  format: 'laplace-dp/report'
  /** The version of the format. */
  version: 1
  /** The privacy loss of all the tables together. */
  epsilon: number
  /** The δ spent. */
  delta: number
  /** Neighbouring data sets differ by adding or removing one unit. */
  neighbours: 'add-remove'
  /** Who is protected, and the caps. */
  protection: Protection
  /** Whether it was charged to a budget, which widens each scale a little. */
  budgeted: boolean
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
    budgeted: plan.isBudgeted,
    dimensions: plan.domain.dimensions.map(dimensionJson),
    tables: plan.tables.map((table, index) => tableJson(table, storedCells(table, tables[index]))),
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
      ...calibrationOf(measure),
      ...(measure.estimate && { parts: noisy.measures[at].parts }),
      values: noisy.measures[at].values,
    })),
  }
}

function calibrationOf({ epsilon, parts }: PlannedMeasure): PartJson {
  return { ...partJson(parts[0]), epsilon }
}

export function readReport(file: ReportJson): [Plan, NoisyTable[]] {
  const tables = byName('tables', file.tables, ({ name, by, hideBelow, measures }: TableJson) => ({
    by,
    hideBelow,
    measures: byName(`tables.${name}.measures`, measures, ({ measure }: MeasureJson) => measure),
  }))
  const plan = readPlan(file, (settings) => {
    const options = { ...settings, dimensions: dimensionOptions('dimensions', file.dimensions), tables }
    const isBudgeted = oneOf('budgeted', JSON.stringify(file.budgeted), ['true', 'false']) === 'true'
    return planReport(options as ReportOptions, 'protection', { isBudgeted, isStored: true })
  })
  return [plan, plan.tables.map((table) => readTable(table, file))]
}

function readTable(table: Table, file: ReportJson): NoisyTable {
  const { path } = table
  // The plan was made from these very tables, though it has those with numbers for names in another order.
  const stored = file.tables.find(({ name }) => name === table.name) as TableJson
  checkFollows(`${path}.threshold`, stored.threshold, table.selection?.threshold)
  for (const [at, measure] of table.measures.entries()) {
    checkFollows(`${path}.measures.${measure.name}`, stored.measures[at], calibrationOf(measure))
  }
  return readCells(table, [`${path}.keys`, stored.keys], (at, part) => {
    const { name, values, parts } = stored.measures[at]
    const field = `${path}.measures.${name}`
    return part === undefined
      ? [`${field}.values`, values]
      : [`${field}.parts[${part}]`, list(`${field}.parts`, parts)[part]]
  })
}
