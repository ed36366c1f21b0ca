// The options of `tabulate`, to a plan. Each mistake is named by its path.
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, conflict, finiteNumber, invalidOption, oneOf, positiveNumber } from '../../base/options.js'
import { type Dimension, keyColumnsOf } from '../keys/domain.js'
import { readProjection } from '../keys/projection.js'
import { checkFieldName, checkOwnFields, readDimensions } from '../keys/read-dimensions.js'
import { MEASURE_KINDS } from '../measures/kinds.js'
import type { ReportFields, TableMeasure, TableOptions } from '../options.js'
import { type Budgeting, firstCountOf, type Plan, planTables, SETTINGS } from './plan.js'
import type { MeasureRequest, TableRequest } from './table.js'

export const REPORT_OPTIONS: readonly string[] = ['dimensions', 'tables', 'outside', 'consistent', ...SETTINGS]
const MOST_MEASURES = 1000
/** A file name on every system: no separator, and no dot or space at either end. */
const TABLE_NAME = /^[\p{L}\p{N}_]([\p{L}\p{M}\p{N}_ .-]{0,58}[\p{L}\p{M}\p{N}_-])?$/u
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i

export function planReport(options: ReportFields, owner = 'tabulate', budgeting?: Budgeting): Plan {
  checkOptions(owner, options, REPORT_OPTIONS)
  const dimensions = readDimensions('dimensions', options.dimensions === undefined ? {} : options.dimensions, [])
  const tables = entriesOf('tables', options.tables, 'table')
  checkTableNames(tables.map(([name]) => name))
  const requests = tables.map(([name, table]) => readTable(name, table, dimensions, !budgeting?.stored?.hasOldRules))
  checkFew(requests.flatMap(({ measures }) => measures).length)
  return planTables(options, dimensions, requests, budgeting)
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

function readTable(
  name: string,
  given: TableOptions,
  dimensions: readonly Dimension[],
  joinsCalendar: boolean,
): TableRequest {
  const path = `tables.${name}`
  checkOptions(path, given, ['by', 'measures', 'hideBelow'])
  const projection = readProjection(`${path}.by`, given.by, dimensions, joinsCalendar)
  const { measures: options = { count: { kind: 'count' } }, hideBelow } = given
  const measures = entriesOf(`${path}.measures`, options, 'measure').map(([field, measure]) => {
    checkFieldName(`${path}.measures`, field, keyColumnsOf(projection.domain))
    return readMeasure(`${path}.measures.${field}`, field, measure)
  })
  return { name, path, ...projection, measures, hide: readHide(`${path}.hideBelow`, hideBelow, measures) }
}

/** `hideBelow` goes by a table's first count, or else by its first measure. */
export function readHide(path: string, least: unknown, measures: readonly MeasureRequest[]): TableRequest['hide'] {
  if (least === undefined) return undefined
  return { measure: Math.max(firstCountOf({ measures }), 0), least: finiteNumber(path, least) + 0 }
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
