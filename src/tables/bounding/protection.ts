// The privacy unit, and the bound on what one contributes.
import { checkOptions, conflict, invalidOption, positiveNumber, wholeNumber } from '../../base/options.js'
import { multiplyUp } from '../../exact/rounding.js'
import { columnName } from '../keys/read-dimensions.js'
import type { ProtectionFields } from '../options.js'

/**
 * Who a release protects, and the cap on what each of them adds. `'cellTotal'` caps cells alone, and `'maxTotal'` caps
 * nothing: their measures bound each unit by themselves.
 */
export type Protection =
  | { readonly kind: 'rowIsUnit' }
  | { readonly kind: 'maxContributions'; readonly unit: string; readonly maxContributions: number }
  | { readonly kind: 'maxCells'; readonly unit: string; readonly maxCells: number; readonly maxPerCell: number }
  | { readonly kind: 'cellTotal'; readonly unit: string; readonly maxCells: number }
  | { readonly kind: 'maxTotal'; readonly unit: string }
  | { readonly kind: 'counted'; readonly column: string; readonly sensitivity: number }

/**
 * What must be capped for a sensitivity or a threshold to be finite. Unknown keys need `'rowsForKeys'` if a count of rows
 * picks them, and `'rowsOrCells'` if a count of units does.
 */
export type CapNeeded = 'rows' | 'cells' | 'rowsForKeys' | 'rowsOrCells' | 'nothing'

/** The most that one unit adds to all of the counts together. Every sensitivity that rests on a cap comes from this. */
export function mostRowsOf(protection: Protection): number {
  if (protection.kind === 'counted') return protection.sensitivity
  const { maxRows, maxCells = 1 } = limitsOf(protection)
  return multiplyUp(maxRows, maxCells)
}

/** The most rows that a unit keeps: in all, or in each cell where there is `maxCells`. */
export function limitsOf(protection: Protection): { maxRows: number; maxCells: number | undefined } {
  if (protection.kind === 'maxCells') return { maxRows: protection.maxPerCell, maxCells: protection.maxCells }
  if (protection.kind === 'maxContributions') return { maxRows: protection.maxContributions, maxCells: undefined }
  const maxCells = protection.kind === 'cellTotal' ? protection.maxCells : undefined
  return { maxRows: 'unit' in protection ? Number.POSITIVE_INFINITY : 1, maxCells }
}

export function readProtection(options: ProtectionFields, needs: readonly CapNeeded[], isPublic: boolean): Protection {
  const { rowIsUnit = false, unit, counted } = options
  if (typeof rowIsUnit !== 'boolean') throw invalidOption('rowIsUnit', 'true or false', rowIsUnit)
  const ways = [rowIsUnit, unit !== undefined, counted !== undefined].filter(Boolean).length
  if (ways !== 1) {
    throw conflict(
      `Say who is protected${ways > 1 ? ' in one way only' : ''}: rowIsUnit: true if each row is one person, ` +
        'unit with a cap such as maxContributions if a column names the person, or counted if the rows hold counts.',
    )
  }
  if (needs.includes('cells') && (unit === undefined || options.maxCells === undefined)) {
    throw conflict("clip: 'cellTotal' needs unit and maxCells, the most cells that one unit adds to.")
  }
  if (unit !== undefined) return readCap(columnName('unit', unit), options, needs)
  const cap = (['maxContributions', 'maxCells', 'maxPerCell'] as const).find((name) => options[name] !== undefined)
  if (cap !== undefined) throw conflict(`${cap} needs unit, the column that names the person.`)
  if (counted === undefined) return { kind: 'rowIsUnit' }

  checkOptions('counted', counted, ['column', 'sensitivity'])
  if (!isPublic) throw conflict("counted needs public keys: it gives no cap on a person's 'unknown' ones.")
  return {
    kind: 'counted',
    column: columnName('counted.column', counted.column),
    sensitivity: positiveNumber('counted.sensitivity', counted.sensitivity),
  }
}

function readCap(unit: string, options: ProtectionFields, needs: readonly CapNeeded[]): Protection {
  const needsRows = needs.includes('rows') || needs.includes('rowsForKeys')
  const { maxContributions, maxCells, maxPerCell } = options
  if (maxCells !== undefined || maxPerCell !== undefined) {
    if (maxContributions !== undefined) throw conflict('Give maxContributions, or maxCells and maxPerCell, not both.')
    const cells = wholeNumber('maxCells', maxCells, 1)
    if (maxPerCell === undefined && !needsRows) return { kind: 'cellTotal', unit, maxCells: cells }
    return { kind: 'maxCells', unit, maxCells: cells, maxPerCell: wholeNumber('maxPerCell', maxPerCell, 1) }
  }
  if (maxContributions !== undefined) {
    return { kind: 'maxContributions', unit, maxContributions: wholeNumber('maxContributions', maxContributions, 1) }
  }
  if (!needsRows && !needs.includes('rowsOrCells')) return { kind: 'maxTotal', unit }
  const reason = needs.includes('rows') ? '' : " Nothing else limits how many 'unknown' keys a person has."
  throw conflict(
    `unit needs a cap: maxContributions, or maxCells and maxPerCell.${reason} Do not read one off the data: chooseCap ` +
      'finds one privately.',
  )
}
