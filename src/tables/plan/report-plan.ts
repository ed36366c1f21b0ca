// The options of `tabulate`, to a plan. Each mistake is named by its path.
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, conflict, finiteNumber, invalidOption, oneOf, positiveNumber } from '../../base/options.js'
import { checkFieldName, checkOwnFields, type Domain, readDomain } from '../keys/domain.js'
import { keyColumnsOf, readProjection } from '../keys/projection.js'
import { MEASURE_KINDS } from '../measures/kinds.js'
import type { ReportOptions, TableMeasure, TableOptions } from '../options.js'
import type { Budgeting } from './plan.js'
import { type Plan, planTables, SETTINGS } from './plan.js'
import type { MeasureRequest, TableRequest } from './table.js'

export const REPORT_OPTIONS: readonly string[] = ['dimensions', 'tables', ...SETTINGS]
const MOST_MEASURES = 1000
/** A file name on every system: no separator, and no dot or space at either end. */
const TABLE_NAME = /^[\p{L}\p{N}_]([\p{L}\p{M}\p{N}_ .-]{0,58}[\p{L}\p{M}\p{N}_-])?$/u
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i

export function planReport(options: ReportOptions, owner = 'tabulate', budgeting?: Budgeting): Plan {
  checkOptions(owner, options, REPORT_OPTIONS)
  const { dimensions = {} } = options
  const domain = readDomain('dimensions', dimensions, [])
  const tables = entriesOf('tables', options.tables, 'table')
  checkTableNames(tables.map(([name]) => name))
  const requests = tables.map(([name, table]) => readTable(name, table, domain))
  checkFew(requests.flatMap(({ measures }) => measures).length)
  return planTables(options, domain, requests, budgeting)
}

function entriesOf<Item>(path: string, given: Readonly<Record<string, Item>>, noun: string): [string, Item][] {
  if (describeType(given) !== 'an object') throw invalidOption(path, `an object that gives each ${noun} a name`, given)
  checkOwnFields(path, given)
  const entries = Object.entries(given)
  if (entries.length === 0) throw conflict(`${path} is empty. Give at least one ${noun}.`)
  checkFew(entries.length)
  return entries
}

function checkFew(measures: number): void {
  if (measures <= MOST_MEASURES) return
  throw new LaplaceError('LIMIT_EXCEEDED', `A plan can have ${MOST_MEASURES} measures at most, in all of its tables.`)
}

function checkTableNames(names: readonly string[]): void {
  const files = new Map<string, string>()
  for (const name of names) {
    const refuse = (reason: string): LaplaceError =>
      conflict(`tables cannot have one named ${JSON.stringify(name)}. A table's name is also its file's, ${reason}.`)
    if (!TABLE_NAME.test(name))
      throw refuse('so it takes up to 60 letters, digits, _ and -, with spaces or dots inside')
    if (WINDOWS_DEVICE.test(name) || name === '__proto__') throw refuse('and this one is reserved')
    const file = name.normalize('NFC').toLowerCase()
    if (files.has(file)) throw refuse(`and some systems cannot tell it from ${JSON.stringify(files.get(file))}`)
    files.set(file, name)
  }
}

function readTable(name: string, given: TableOptions, crossed: Domain): TableRequest {
  const path = `tables.${name}`
  checkOptions(path, given, ['by', 'measures', 'hideBelow'])
  const projection = readProjection(`${path}.by`, given.by, crossed)
  const { measures: options = { count: { kind: 'count' } }, hideBelow } = given
  const measures = entriesOf(`${path}.measures`, options, 'measure').map(([field, measure]) => {
    checkFieldName(`${path}.measures`, field, keyColumnsOf(projection.domain))
    return readMeasure(`${path}.measures.${field}`, field, measure)
  })
  if (hideBelow === undefined) return { name, path, ...projection, measures, hide: undefined }
  const count = measures.findIndex(({ measure }) => measure.hasCount)
  if (count < 0)
    throw conflict(`${path}.hideBelow goes by the table's first count, but it has none. Add { kind: 'count' }.`)
  const hide = { measure: count, least: finiteNumber(`${path}.hideBelow`, hideBelow) + 0 }
  return { name, path, ...projection, measures, hide }
}

function readMeasure(path: string, name: string, given: TableMeasure): MeasureRequest {
  if (describeType(given) !== 'an object') throw invalidOption(path, "an object such as { kind: 'count' }", given)
  const { kind, weight = 1 } = given
  const { options, read } = MEASURE_KINDS[oneOf(`${path}.kind`, kind, Object.keys(MEASURE_KINDS))]
  checkOptions(path, given, ['kind', ...options, 'weight'])
  const measure = read(path, given)
  const terms = { ...measure.terms, kind }
  return { name, measure: { ...measure, terms }, weight: positiveNumber(`${path}.weight`, weight) }
}
