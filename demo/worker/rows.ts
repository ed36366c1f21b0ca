// The rows themselves, for the true figures. No public target of `readInto` gives them up, so this makes its own.
import type { Batch, KeyList } from '../../src/columns/batch.js'
import { ABSENT, type Column, valueAt } from '../../src/columns/column.js'
import { type Need, withFill } from '../../src/columns/target.js'
import type { Columns } from '../shared/settings.js'
import type { Source } from './source.js'

/** Some rows. The columns go by their jobs, and not by their names in the file. */
export interface Rows {
  readonly keys: (string | null)[]
  readonly units: (string | null)[] | undefined
  readonly values: Float64Array | undefined
}

function textsOf(column: Column, rows: number): (string | null)[] {
  return Array.from({ length: rows }, (_, row) => valueAt(column, row) as string | null)
}

/** A key that spells a listed one in another way, such as 13.0 for 13, becomes that key. */
function keysOf(batch: Batch, name: string, list: KeyList): (string | null)[] {
  const texts = textsOf(batch.keys(name), batch.rows).map((text) => text?.normalize('NFC') ?? null)
  if (list.keys.length === 0) return texts
  const ids = Int32Array.from(texts, (text) => list.idOf(text ?? ''))
  batch.rematch?.(name, list, ids)
  return texts.map((text, row) => (ids[row] === ABSENT ? text : (list.keys[ids[row]] as string)))
}

export async function readRows(
  source: Source,
  { key, unit, value }: Columns,
  publicKeys: readonly string[],
  take: (rows: Rows) => void,
): Promise<void> {
  const places = new Map(publicKeys.map((text, place) => [text, place]))
  const list: KeyList = { keys: publicKeys, idOf: (text) => places.get(text) ?? ABSENT }
  const needs: Need[] = [{ column: key, as: 'key' }]
  if (unit !== undefined) needs.push({ column: unit, as: 'unit' })
  if (value !== undefined) needs.push({ column: value, as: 'number' })
  const add = (batch: Batch): void =>
    take({
      keys: keysOf(batch, key, list),
      units: unit === undefined ? undefined : textsOf(batch.units(unit), batch.rows),
      values: value === undefined ? undefined : batch.numbers(value),
    })
  await source.into(withFill({ add() {}, release() {} }, (work) => work({ needs, add }, () => {})))
}
