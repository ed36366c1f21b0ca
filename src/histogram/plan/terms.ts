// Who is protected, and what is measured.
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, finiteNumber, invalidOption, positiveNumber, wholeNumber } from '../../base/options.js'
import { columnName } from '../keys/domain.js'
import type { ClippedColumn, HistogramOptions, ScaledColumn } from '../options.js'

/** Who a release protects, and the cap on what each of them adds. */
export type Protection =
  | { readonly kind: 'rowIsUnit' }
  | { readonly kind: 'maxContributions'; readonly unit: string; readonly maxContributions: number }
  | { readonly kind: 'maxCells'; readonly unit: string; readonly maxCells: number; readonly maxPerCell: number }
  | { readonly kind: 'maxTotal'; readonly unit: string }
  | { readonly kind: 'counted'; readonly column: string; readonly sensitivity: number }

/** What the values of a release are. A `'scaledSum'` is a sum under `maxTotal`. */
export type Measure =
  | { readonly kind: 'count' }
  | ({ readonly kind: 'sum' } & ClippedColumn)
  | ({ readonly kind: 'mean' } & ClippedColumn)
  | ({ readonly kind: 'scaledSum' } & ScaledColumn)

/** The options that say who is protected and what is measured. */
export type TermOptions = Pick<
  HistogramOptions,
  'rowIsUnit' | 'unit' | 'maxContributions' | 'maxCells' | 'maxPerCell' | 'counted' | 'sum' | 'mean'
>

export function readMeasure({ sum, mean }: TermOptions): Measure {
  if (sum !== undefined && mean !== undefined) throw conflict('Give sum or mean, not both. A mean has its sum, too.')
  if (mean !== undefined) {
    checkOptions('mean', mean, ['column', 'lower', 'upper'])
    return { kind: 'mean', ...readClipped('mean', mean) }
  }
  if (sum === undefined) return { kind: 'count' }
  checkOptions('sum', sum, ['column', 'lower', 'upper', 'maxTotal'])
  const { column, lower, upper, maxTotal } = sum as Partial<ClippedColumn & ScaledColumn>
  if ((maxTotal === undefined) === (lower === undefined && upper === undefined)) {
    throw conflict('sum needs one kind of bound: lower and upper for each value, or maxTotal for each unit.')
  }
  if (maxTotal === undefined) return { kind: 'sum', ...readClipped('sum', sum as ClippedColumn) }
  return {
    kind: 'scaledSum',
    column: columnName('sum.column', column),
    maxTotal: positiveNumber('sum.maxTotal', maxTotal),
  }
}

function readClipped(name: string, given: ClippedColumn): ClippedColumn {
  const column = columnName(`${name}.column`, given.column)
  const lower = finiteNumber(`${name}.lower`, given.lower) + 0
  const upper = finiteNumber(`${name}.upper`, given.upper) + 0
  if (lower > upper) throw conflict(`${name}.lower is ${lower}, which is above ${name}.upper, ${upper}.`)
  if (lower === 0 && upper === 0) throw conflict(`${name}.lower and ${name}.upper are both 0, which leaves nothing.`)
  return { column, lower, upper }
}

/** The fields of a row of the result, beside its keys. */
export function outputFieldsOf(measure: Measure): string[] {
  return measure.kind === 'mean' ? ['count', 'sum', 'value'] : ['value']
}

export function readProtection(options: TermOptions, measure: Measure, hasPublicKeys: boolean): Protection {
  const { rowIsUnit = false, unit, counted } = options
  if (typeof rowIsUnit !== 'boolean') throw invalidOption('rowIsUnit', 'true or false', rowIsUnit)
  const ways = [rowIsUnit, unit !== undefined, counted !== undefined].filter(Boolean).length
  if (ways !== 1) {
    throw conflict(
      `Say who is protected${ways > 1 ? ' in one way only' : ''}: rowIsUnit: true if each row is one person, ` +
        'unit with a cap such as maxContributions if a column names the person, or counted if the rows hold counts.',
    )
  }
  if (unit !== undefined) return readCap(columnName('unit', unit), options, measure, hasPublicKeys)
  const cap = (['maxContributions', 'maxCells', 'maxPerCell'] as const).find((name) => options[name] !== undefined)
  if (cap !== undefined) throw conflict(`${cap} needs unit, the column that names the person.`)
  if (counted === undefined) return { kind: 'rowIsUnit' }

  checkOptions('counted', counted, ['column', 'sensitivity'])
  if (measure.kind !== 'count') throw conflict('counted releases counts, so it cannot go with sum or mean.')
  if (!hasPublicKeys) throw conflict("counted needs public keys: it gives no cap on a person's 'unknown' ones.")
  return {
    kind: 'counted',
    column: columnName('counted.column', counted.column),
    sensitivity: positiveNumber('counted.sensitivity', counted.sensitivity),
  }
}

function readCap(unit: string, options: TermOptions, measure: Measure, hasPublicKeys: boolean): Protection {
  const { maxContributions, maxCells, maxPerCell } = options
  if (maxCells !== undefined || maxPerCell !== undefined) {
    if (maxContributions !== undefined) throw conflict('Give maxContributions, or maxCells and maxPerCell, not both.')
    return {
      kind: 'maxCells',
      unit,
      maxCells: wholeNumber('maxCells', maxCells, 1),
      maxPerCell: wholeNumber('maxPerCell', maxPerCell, 1),
    }
  }
  if (maxContributions !== undefined) {
    return { kind: 'maxContributions', unit, maxContributions: wholeNumber('maxContributions', maxContributions, 1) }
  }
  if (measure.kind === 'scaledSum' && hasPublicKeys) return { kind: 'maxTotal', unit }
  const reason = measure.kind === 'scaledSum' ? " maxTotal does not limit how many 'unknown' keys a person has." : ''
  throw conflict(`unit needs a cap: maxContributions, or maxCells and maxPerCell.${reason}`)
}

function conflict(message: string): LaplaceError {
  return new LaplaceError('INVALID_OPTION', message)
}
