import { allocateOrRefuse } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { newDoubles } from '../base/growth.js'
import { checkOptions, wholeNumber } from '../base/options.js'
import { add, type Dyadic, multiply, toDouble, toDyadic } from '../exact/dyadic.js'
import { addUp } from '../exact/rounding.js'
import { checkCellCount, type Query, readQuery } from './queries.js'
import type { UnitOptions } from './units.js'
import { finiteSensitivity, recordsChanged } from './units.js'

/** The options of `sensitivity.joint`. */
export interface JointSensitivityOptions extends UnitOptions {
  /** The length of the vector of counts. */
  readonly cells: number
}

export function jointSensitivity(queries: readonly Query[], options: JointSensitivityOptions): number {
  if (!Array.isArray(queries)) {
    throw new LaplaceError('INVALID_QUERY', `queries must be an array, but it is ${describeType(queries)}.`)
  }
  checkOptions('sensitivity.joint', options, ['cells', 'maxContributions', 'neighbours'])
  const cells = checkCellCount(wholeNumber('cells', options.cells, 1))
  const records = recordsChanged(options)

  const coverSteps = allocateOrRefuse(cells, () => new Int32Array(cells + 1))
  let weighted: CellSums | undefined
  let computed = toDyadic(0)
  for (const given of queries) {
    const query = readQuery(given, cells)
    if (query.kind === 'compute') computed = add(computed, toDyadic(query.sensitivity))
    else if (query.kind === 'weights') {
      weighted ??= new CellSums(cells)
      for (let cell = 0; cell < cells; cell++) weighted.add(cell, Math.abs(query.weights[cell]))
    } else {
      for (let at = 0; at < query.spans.length; at++) coverSteps[query.spans[at]] += at % 2 === 0 ? 1 : -1
    }
  }

  let deepest = 0
  for (let cell = 0, cover = 0; cell < cells; cell++) {
    cover += coverSteps[cell]
    if (cover > deepest) deepest = cover
    weighted?.add(cell, cover)
  }
  const heaviest = weighted?.largest() ?? toDyadic(deepest)
  return finiteSensitivity(toDouble(add(multiply(heaviest, toDyadic(records)), computed), 'up'))
}

/** A sum for each cell, kept as two doubles whose total is never below the true one, and almost always equal to it. */
class CellSums {
  readonly #leading: Float64Array
  readonly #trailing: Float64Array

  constructor(cells: number) {
    this.#leading = newDoubles(cells)
    this.#trailing = newDoubles(cells)
  }

  add(cell: number, term: number): void {
    const before = this.#leading[cell]
    const trailing = this.#trailing[cell]
    const lost = roundingError(before, term)
    this.#leading[cell] = finiteSensitivity(before + term)
    this.#trailing[cell] = roundingError(trailing, lost) > 0 ? addUp(trailing, lost) : trailing + lost
  }

  largest(): Dyadic {
    let most = 0
    let mostRest = 0
    for (let cell = 0; cell < this.#leading.length; cell++) {
      const sum = finiteSensitivity(this.#leading[cell] + this.#trailing[cell])
      const rest = roundingError(this.#leading[cell], this.#trailing[cell])
      if (sum > most || (sum === most && rest > mostRest)) [most, mostRest] = [sum, rest]
    }
    return add(toDyadic(most), toDyadic(mostRest))
  }
}

/** The true a + b minus the rounded one, exactly (Dekker's fast two-sum). */
function roundingError(a: number, b: number): number {
  return Math.abs(a) >= Math.abs(b) ? b - (a + b - a) : a - (a + b - b)
}
