// The most bytes that a plan's output can take, whatever its noise. Rows that the noise picks are not counted.
import { keyAt, type PublicDimension } from '../../tables/keys/domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { Table } from '../../tables/plan/table.js'
import { dimensionJson } from '../../tables/release/stored-dimensions.js'
import { jsonText } from '../output/json.js'
import { NUMBER_ROOM, textRoom } from '../publish/job.js'

/** For the names of JSON's fields and the figures of the noise, of a release, a table or a measure. */
const FIELDS_ROOM = 512

export function rowsDependOnNoise({ tables }: Plan): boolean {
  return tables.some(arePicked)
}

function arePicked({ domain, hide }: Table): boolean {
  return !domain.isPublic || hide !== undefined
}

export function csvRoom(table: Table, hasIntervals: boolean): number {
  const { domain, measures } = table
  const columns = measures.flatMap(({ name, parts, estimate }) => [
    ...(hasIntervals ? [name, `${name}_lower`, `${name}_upper`] : [name]),
    // A histogram writes a value that is estimated with its parts.
    ...(estimate && table.path === '' ? parts.map((part) => part.name) : []),
  ])
  const header = total([...domain.dimensions.flatMap((dimension) => dimension.columns), ...columns].map(textRoom))
  if (arePicked(table) || !domain.isPublic) return header
  const keys = total(domain.dimensions.map((dimension) => keysRoom(dimension) * (domain.size / dimension.size)))
  return header + keys + domain.size * columns.length * NUMBER_ROOM
}

export function jsonRoom({ protection, domain, tables }: Plan): number {
  const settings = [
    protection,
    domain.dimensions.map(dimensionJson),
    tables.map(({ name, domain, measures }) => [
      name,
      domain.dimensions.map(({ columns }) => columns),
      measures.map((measure) => [measure.name, measure.terms]),
    ]),
  ]
  let room = FIELDS_ROOM
  for (const chunk of jsonText(settings)) room += Buffer.byteLength(chunk)
  for (const table of tables) {
    const cells = arePicked(table) || !table.domain.isPublic ? 0 : table.domain.size
    const numbers = total(table.measures.map(({ estimate, parts }) => 1 + (estimate ? parts.length : 0)))
    room += FIELDS_ROOM * (1 + table.measures.length) + cells * numbers * NUMBER_ROOM
  }
  return room
}

/** For each of the dimension's keys, once. */
function keysRoom(dimension: PublicDimension): number {
  if (dimension.kind === 'count') return dimension.size * (String(dimension.size).length + 1)
  let room = 0
  for (let column = 0; column < dimension.columns.length; column++) {
    for (let index = 0; index < dimension.size; index++) room += textRoom(String(keyAt(dimension, column, index)))
  }
  return room
}

function total(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0)
}
