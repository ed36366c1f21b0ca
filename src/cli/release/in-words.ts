// A plan in words, for summaries and for --explain. All of it is known before any data.
import { listInWords } from '../../base/describe.js'
import type { Protection } from '../../tables/bounding/protection.js'
import { expectedEmptyShown } from '../../tables/plan/large-domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { PlannedMeasure, Table } from '../../tables/plan/table.js'
import { BETA, errorInWords, guaranteeInWords, type Line } from '../output/summary.js'
import { bound, confidence, counted, figure, setting } from '../output/terminal.js'

/** The sizes of cell for which an error that depends on it is given. */
const TYPICAL_ROWS = [100, 1000, 10_000]
/** Where the error differs from cell to cell, it is averaged over this many. */
const MOST_SAMPLED_CELLS = 1009

export function privacyInWords({ epsilon, delta, protection }: Plan): Line {
  return ['Privacy', guaranteeInWords(epsilon, delta, changeInWords(protection))]
}

function changeInWords(protection: Protection): string {
  if (protection.kind === 'rowIsUnit') return 'Adding or removing any one row'
  if (protection.kind !== 'counted') return `Adding or removing all the rows of any one "${protection.unit}"`
  return `Adding or removing a person, who counts ${setting(protection.sensitivity)} at most,`
}

/** The cap and the bounds of all the measures, in one line, or in none. */
export function capsInWords({ protection, tables }: Plan): Line[] {
  const bounds = tables.flatMap(({ measures }) => measures.map(boundsInWords))
  const sentences = [...new Set([capInWords(protection), ...bounds])].filter(Boolean)
  return sentences.length > 0 ? [['Caps', sentences.join(' ')]] : []
}

function capInWords(protection: Protection): string | undefined {
  if (protection.kind === 'maxContributions') {
    return `Each "${protection.unit}" keeps at most ${counted(protection.maxContributions, 'row')}, picked at random.`
  }
  if (!('maxCells' in protection)) return undefined
  const rows = 'maxPerCell' in protection ? `, with ${counted(protection.maxPerCell, 'row')} in each` : ''
  return `Each "${protection.unit}" keeps at most ${counted(protection.maxCells, 'cell')}${rows}, picked at random.`
}

function boundsInWords({ clip, boundsInWords }: PlannedMeasure): string | undefined {
  if (boundsInWords) return boundsInWords(setting)
  return clip && `"${clip.column}" is clipped to between ${setting(clip.lower)} and ${setting(clip.upper)}.`
}

export function binsInWords({ dimensions }: Plan): Line[] {
  return dimensions.flatMap((dimension): Line[] => {
    if (dimension.kind === 'time') {
      return [['Times', `"${dimension.name}" is the ${dimension.time} of "${dimension.column}" in ${dimension.zone}.`]]
    }
    const top = dimension.kind === 'edges' ? dimension.edges.at(-1) : undefined
    if (top === undefined || top === Number.POSITIVE_INFINITY) return []
    const value = `A value of "${dimension.reads[0]}" equal to the top edge, ${setting(top)},`
    return [
      [
        'Bins',
        `${value} ${dimension.other === undefined ? 'is left out' : `goes to "${dimension.other}"`}: a bin includes only its lower edge.`,
      ],
    ]
  })
}

/** Which keys are shown, where that depends on the noise. */
export function keysInWords(table: Table): string | undefined {
  const { selection, domain } = table
  if (selection) {
    return `A key is shown only if its noisy count is at least ${figure(selection.threshold)}, so rare keys are absent.`
  }
  const expected = expectedEmptyShown(table)
  if (expected === undefined || !domain.isPublic) return undefined
  return `Of ${counted(domain.size, 'cell')}, about ${figure(expected)} would be shown by their noise alone if all were empty.`
}

export function nounOf({ noun, terms }: PlannedMeasure): string {
  return noun ?? terms.kind
}

/** The error to expect, in the strongest form that the measure has. */
export function accuracyInWords({ domain }: Table, measure: PlannedMeasure, beta: number = BETA): string {
  const { terms, parts, errorBound, errorBoundAt, standardError, rankError } = measure
  const [sure, noun] = [`With ${confidence(beta)} confidence`, nounOf(measure)]
  if (rankError) {
    const step = `values are rounded to a step of ${setting((terms as typeof terms & { step: number }).step)}`
    return `${sure}, the rank of one ${noun} is off by at most ${bound(rankError({ beta }))} rows, and ${step}. It has no interval.`
  }
  if (errorBoundAt) {
    const errors = TYPICAL_ROWS.map((rows) => `±${bound(errorBoundAt(rows, { beta }))} for ${figure(rows)} rows`)
    return `${sure}, the noise in one ${noun} is within ${listInWords(errors)}. A cell that may be empty has none.`
  }
  if (errorBound && standardError && domain.isPublic) {
    const sampled = Math.min(domain.size, MOST_SAMPLED_CELLS)
    const variances = Array.from(
      { length: sampled },
      (_, at) => standardError(Math.floor(((at + 0.5) * domain.size) / sampled)) ** 2,
    )
    const typical = Math.sqrt(variances.reduce((sum, variance) => sum + variance) / sampled)
    return `${sure}, the noise in one ${noun} is within ±${bound(errorBound({ beta }))}. Its standard error is about ${figure(typical)}.`
  }
  // Every public cell has its draw, shown or not. Unknown keys are picked by their noise, so no bound holds for all.
  return errorInWords(parts[0].noise, domain.isPublic ? domain.size : 1, noun, beta)
}
