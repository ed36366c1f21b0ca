// Tables that are already counted: rows of totals, which would count people twice, and settings that would let a private
// count decide which rows are read.
import { conflict } from '../base/options.js'
import { ABSENT, type Chunk, entryAt } from '../columns/column.js'
import { mapRows } from '../columns/dictionary.js'
import type { Need } from '../columns/target.js'
import { parseNumber, plainNumber } from './fields/numbers.js'
import { isSameColumn } from './names.js'
import type { Settings } from './options.js'
import type { TotalLabel } from './raw.js'

const TOTAL =
  /^((grand |sub-? ?)?totals?|total g[ée]n[ée]ral|totale|totaal|totalt|sum|summe|gesamt(ergebnis|summe)?|insgesamt|razem|итого|всего|合計|合计|总计|総計)\s*:?$/i

/** pandas calls its margins All. In capitals, that is as likely to be a code. */
export function looksLikeTotal(field: string): boolean {
  const text = field.trim()
  return text.length <= 20 && (text === 'All' || TOTAL.test(text))
}

export function totalsIn(column: string, chunk: Chunk): TotalLabel[] {
  const labelAt = (entry: number): number => {
    // Most fields of such a table are numbers.
    if (chunk.type === 'text' && (chunk.entries.bytes[chunk.entries.starts[entry]] - 0x30) >>> 0 <= 9) return ABSENT
    const value = entryAt(chunk, entry)
    return typeof value === 'string' && looksLikeTotal(value) ? entry : ABSENT
  }
  const labels: TotalLabel[] = []
  for (const [row, entry] of mapRows(chunk, new Int32Array(chunk.rows), ABSENT, labelAt).entries()) {
    if (entry !== ABSENT) labels.push({ row, column, text: (entryAt(chunk, entry) as string).trim() })
  }
  return labels
}

/** Whether the caller asked for such rows by name, in a condition or among the public keys. */
export function isAskedFor({ column, text }: TotalLabel, needs: readonly Need[], { where }: Settings): boolean {
  const isListed = (need: Need): boolean => need.as === 'key' && (need.list?.idOf(text) ?? ABSENT) !== ABSENT
  return (
    where.some((condition) => isSameColumn(condition.column, column) && condition.operator === '=') ||
    needs.some((need) => isSameColumn(need.column, column) && isListed(need))
  )
}

/** Picking rows by a private total would let one person add or remove all of it, far beyond the stated sensitivity. */
export function refusePickingByTotals(
  needs: readonly Need[],
  { where, missingMarkers, skipMissing, spell }: Settings,
): void {
  for (const total of needs) {
    if (total.as !== 'total') continue
    const isOwn = ({ column }: { column: string }): boolean => isSameColumn(column, total.column)
    if (needs.some((need) => need.as !== 'total' && isOwn(need))) {
      throw conflict(
        `"${total.column}" holds the counts, so it cannot be a key too: that would give its true values away.`,
      )
    }
    const conditions = where.filter(isOwn)
    // A marker below the least possible total, such as -99 for a count, picks no true value.
    const marker = missingMarkers.find((text) => couldBeTotal(text) && !(plainNumber(text) < total.least))
    if (marker !== undefined && (skipMissing || total.skipsMissing || conditions.length > 0)) {
      throw conflict(
        `Leaving out rows by the marker ${marker} would pick them by "${total.column}", and give its true values away. ` +
          'Mark missing values with text, such as NA.',
      )
    }
    if (conditions.some(({ operator, text, span }) => operator !== '!=' || couldBeTotal(text) || span)) {
      throw conflict(
        `${spell('where')} cannot pick rows by "${total.column}": which rows were kept would give its true values away.`,
      )
    }
  }
}

function couldBeTotal(text: string): boolean {
  return !Number.isNaN(parseNumber(text, {})) || /^(true|false)$/i.test(text)
}
