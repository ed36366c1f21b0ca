// Refuses flags that would let a column of private totals decide which rows or keys are released.
import { isSameColumn } from '../../read/names.js'
import { parseNumber, plainNumber } from '../../read/values.js'
import { usageError } from '../errors.js'
import type { Source } from './source.js'

/** Picking rows by a private total would let one person add or remove all of it, far beyond the stated sensitivity. */
export function refuseFilterOn(totals: readonly string[], source: Source, least = Number.NEGATIVE_INFINITY): void {
  const { where, missingMarkers, skipMissing } = source
  // A marker below the least possible total, such as -99 for a count, picks no true value.
  const marker = missingMarkers.find((text) => !Number.isNaN(parseNumber(text, {})) && !(plainNumber(text) < least))
  if (marker !== undefined && skipMissing) {
    throw usageError(
      `--missing-marker ${marker} with --skip-missing would pick rows by "${totals[0]}", and give its true values away. ` +
        'Mark missing values with text, such as NA.',
    )
  }
  for (const { column, operator, text } of where) {
    if (!totals.some((total) => isSameColumn(total, column))) continue
    if (operator === '!=' && Number.isNaN(parseNumber(text, {}))) continue
    throw usageError(`--where cannot pick rows by "${column}": which rows were kept would give its true values away.`)
  }
}

/** A total that is also a key would be written as it is, or would pick the cell that all of it goes to. */
export function refuseKeyOn(totals: readonly string[], by: readonly string[], flag: string, keysFlag = '--by'): void {
  const both = by.find((name) => totals.some((total) => isSameColumn(total, name)))
  if (both) throw usageError(`"${both}" is in both ${keysFlag} and ${flag}, which would give its true values away.`)
}
