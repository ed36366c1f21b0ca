// What an engine takes and gives. Every command that releases tables from records runs its plan on one.
import type { Part } from '../../histogram/measures/measure.js'
import type { HistogramDimension } from '../../histogram/options.js'
import type { Plan } from '../../histogram/plan/plan.js'
import type { NoisyTable } from '../../histogram/release/noisy-cells.js'
import { FieldList } from '../input/fields.js'
import type { Inputs } from '../input/source.js'
import type { Settle } from '../ledger/charge.js'
import type { Diagnostic } from '../output/summary.js'

/** A plan, and the field of the file behind each column that it reads. */
export interface Reading {
  readonly plan: Plan
  readonly inputs: Inputs
}

export interface Outcome {
  readonly tables: readonly NoisyTable[]
  /** Secret. It is printed only under --diagnostics. */
  readonly diagnostics: readonly Diagnostic[]
  /** Whether more than half of the rows that passed --where had a key that was missing or outside the domain. */
  readonly mostMatchedNoKey: boolean
}

/** Reads the data, charges the plan's budget and adds the noise. */
export type Engine = (reading: Reading, settle: Settle) => Promise<Outcome>

/** `dimensions` are the options that the plan's domain was made from. */
export function readingOf(plan: Plan, dimensions: Readonly<Record<string, HistogramDimension>>): Reading {
  const fields = new FieldList()
  fields.addDimensions(dimensions)
  if ('unit' in plan.protection) fields.addUnit(plan.protection.unit)
  const names = new Map(plan.valueColumns.map((column) => [column, fields.addNumber(column)]))
  return { plan: withValueColumns(plan, (column) => names.get(column) ?? column), inputs: fields.inputs }
}

/** A column that is both a key and a number is read twice, under two names. Only the engine sees the second. */
function withValueColumns(plan: Plan, nameOf: (column: string) => string): Plan {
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
  return { ...plan, tables, valueColumns: plan.valueColumns.map(nameOf) }
}
