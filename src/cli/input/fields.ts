// From the library's dimensions, unit and measured columns to the fields that a file must give.
import type { HistogramDimension } from '../../histogram/options.js'
import { listedKeys } from '../../table/listed-keys.js'
import { type Field, isNumeric } from '../../table/records.js'

/** What is missing is left for the library to judge. */
export class FieldList {
  readonly inputs: Map<string, Field> = new Map()

  addDimensions(by: Readonly<Record<string, HistogramDimension>>): void {
    const times: string[] = []
    for (const [name, dimension] of Object.entries(by)) {
      if (dimension === 'unknown') this.add(name, { type: 'key' })
      else if ('time' in dimension) times.push(dimension.column ?? name)
      else if ('edges' in dimension) this.add(name, { type: 'number', isBinned: true })
      else if ('tuples' in dimension) {
        for (const [place, column] of dimension.columns.entries()) {
          this.add(column, { type: 'key', listed: listedKeys(dimension.tuples.map((tuple) => String(tuple[place]))) })
        }
      } else {
        const keys = 'count' in dimension ? [] : Array.from(dimension as ArrayLike<unknown>, String)
        this.add(name, { type: 'key', listed: listedKeys(keys) })
      }
    }
    // A column may be read by several dimensions, of which one at most is not of time.
    for (const column of times) {
      this.inputs.set(column, { column, type: 'key', required: false, ...this.inputs.get(column), isTime: true })
    }
  }

  /** The unit's name is part of the release, so a column that is also a dimension is read once, as that. */
  addUnit(column: string): void {
    if (!this.inputs.has(column)) this.add(column, { type: 'unit' })
    else if (this.inputs.get(column)?.isBinned) this.inputs.set(column, { column, type: 'unit', required: false })
  }

  /** For a column that is summed, averaged or counted. Gives its name for the library, which differs if it is a key too. */
  addNumber(column: string): string {
    const earlier = this.inputs.get(column)
    return earlier && isNumeric(earlier) ? column : this.add(column, { type: 'number' })
  }

  private add(column: string, kind: Omit<Field, 'column' | 'required'>): string {
    const name = this.inputs.has(column) ? `${column} (as a ${kind.type})` : column
    this.inputs.set(name, { column, required: false, ...kind })
    return name
  }
}
