// The most bytes that a plan's output can take, whatever its noise. Rows that the noise picks are not counted.

import { keyAt, type PublicDimension } from '../../tables/keys/domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import { type PlannedMeasure, picksRows, type Table } from '../../tables/plan/table.js'
import { storesParts } from '../../tables/stored/cells.js'
import { dimensionJson } from '../../tables/stored/dimensions.js'
import { jsonText } from '../../write/json.js'
import { jsonInPage } from '../../write/page/stored.js'
import { pageRoom } from '../../write/page-room.js'
import type { OutputFlags } from '../flags.js'
import { formatOf } from '../output/format.js'
import { NUMBER_ROOM, textRoom } from '../publish/job.js'

/** For the names of JSON's fields and the figures of the noise, of a release, a table or a measure. */
const FIELDS_ROOM = 512

export function rowsDependOnNoise({ tables }: Plan): boolean {
  return tables.some(picksRows)
}

/** For each text that the flags ask for. */
export function roomFor(plan: Plan, flags: OutputFlags): number[] {
  const format = formatOf(flags)
  if (format === 'csv') return plan.tables.map((table) => csvRoom(table, flags.intervals !== undefined))
  return [format === 'json' ? jsonRoom(plan) : pageRoom(plan, flags) + jsonRoom(plan, jsonInPage)]
}

function csvRoom(table: Table, hasIntervals: boolean): number {
  const { domain, measures } = table
  const columns = measures.flatMap(({ name, estimate }) => [
    ...(hasIntervals ? [name, `${name}_lower`, `${name}_upper`] : [name]),
    // A histogram's mean is written with its count and its sum.
    ...(estimate && table.path === '' ? ['count', 'sum'] : []),
  ])
  const header = total([...domain.dimensions.flatMap((dimension) => dimension.columns), ...columns].map(textRoom))
  if (picksRows(table) || !domain.isPublic) return header
  const keys = total(domain.dimensions.map((dimension) => keysRoom(dimension) * (domain.size / dimension.size)))
  return header + keys + domain.size * columns.length * NUMBER_ROOM
}

export function jsonRoom(
  { protection, dimensions, tables }: Plan,
  write: (json: object) => Iterable<string> = jsonText,
): number {
  const settings = [
    protection,
    dimensions.map(dimensionJson),
    tables.map(({ name, domain, measures }) => [
      name,
      domain.dimensions.map(({ columns }) => columns),
      measures.map((measure) => [measure.name, measure.terms]),
    ]),
  ]
  let room = FIELDS_ROOM
  for (const chunk of write(settings)) room += Buffer.byteLength(chunk)
  for (const table of tables) {
    const cells = picksRows(table) || !table.domain.isPublic ? 0 : table.domain.size
    const numbers = total(table.measures.map((measure) => numbersOf(measure, cells, table.path === '')))
    room += FIELDS_ROOM * (1 + table.measures.length) + numbers * NUMBER_ROOM
  }
  return room
}

function numbersOf(measure: PlannedMeasure, cells: number, isHistogram: boolean): number {
  if (!storesParts(measure)) return cells
  return cells * (isHistogram ? 3 : 1) + measure.parts.length * (measure.drawnSize ?? cells)
}

/** For each of the dimension's keys, once. */
function keysRoom(dimension: PublicDimension): number {
  if (dimension.kind === 'count')
    return dimension.count * (String(dimension.count).length + 1) + textRoom(String(dimension.other ?? ''))
  let room = 0
  for (let column = 0; column < dimension.columns.length; column++) {
    for (let index = 0; index < dimension.size; index++) room += textRoom(String(keyAt(dimension, column, index)))
  }
  return room
}

function total(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0)
}
