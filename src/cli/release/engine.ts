// What an engine gives. Every command that releases tables from records runs its plan on one.
import type { Part } from '../../tables/measures/measure.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { NoisyTable } from '../../tables/release/noisy-cells.js'
import type { Diagnostic } from '../output/summary.js'

/** What an engine gives, once it has read the data. */
export interface Counted {
  /** Charges the plan's budget, and adds the noise. */
  draw(): Outcome
}

export interface Outcome {
  readonly tables: readonly NoisyTable[]
  /** Secret. It is printed only under --diagnostics. */
  readonly diagnostics: readonly Diagnostic[]
  /** Whether more than half of the rows that passed --where had a key that was missing or outside the domain. */
  readonly mostMatchedNoKey: boolean
}

/** A column that is both a key and a number is read twice, under two names. Only the engine sees the second. */
export function withValueColumns(plan: Plan, names: readonly string[]): Plan {
  const nameOf = (column: string): string => names[plan.valueColumns.indexOf(column)]
  const tables = plan.tables.map((table) => {
    const { measures, selection } = table
    const parts = table.parts.map((part) => ({ ...part, column: part.column && nameOf(part.column) }))
    const renamed = (part: Part): Part => parts[table.parts.indexOf(part)]
    return {
      ...table,
      parts,
      selection: selection && { ...selection, count: renamed(selection.count) },
      measures: measures.map((measure) => ({
        ...measure,
        parts: measure.parts.map(renamed),
        ...(measure.clip && { clip: { ...measure.clip, column: nameOf(measure.clip.column) } }),
      })),
    }
  })
  return { ...plan, tables, valueColumns: names }
}
