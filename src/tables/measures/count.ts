// A count. A row adds 1, or under `counted` what it holds.
import { allocateOrRefuse } from '../../base/arrays.js'
import { withRoom } from '../../base/growth.js'
import { ABSENT } from '../../columns/column.js'
import type { Sampler } from '../../kernel/sampler.js'
import { mostRowsOf } from '../bounding/protection.js'
import type { CellValues, Measure, Part, Share, Totals } from './measure.js'

/** More cells than this are noised in place, since a second array would be costly. A failure part way loses them. */
export const MOST_COPIED_CELLS: number = 2 ** 22

export const COUNT: Measure<{ readonly kind: 'count' }> = {
  terms: { kind: 'count' },
  needs: 'rows',
  hasCount: true,
  plan: (share) => ({ parts: [countPart(share, true)] }),
}

export function countPart({ epsilon, protection, calibrate }: Share, mayBeNarrow: boolean): Part {
  const calibration = calibrate('discrete', mostRowsOf(protection), epsilon)
  const { sampler } = calibration
  return {
    ...calibration,
    name: 'count',
    column: protection.kind === 'counted' ? protection.column : undefined,
    amountsOf: (values) => values,
    amountSql: (value, sql) => sql.wide(value),
    // Where doubles would fill over 256 MB, memory is most of the cost, so a count takes four bytes.
    newTotals: (size) => new Counts(sampler, size, mayBeNarrow && size > 2 ** 25 && sampler.scale <= 2 ** 24),
  }
}

export class Counts implements Totals {
  values: CellValues
  readonly #sampler: Sampler
  readonly #isNarrow: boolean
  /** Where a count stops. Wrapping or rounding could magnify one person's part in it, and stopping cannot. */
  readonly #largest: number

  constructor(sampler: Sampler, size: number, isNarrow: boolean) {
    this.#sampler = sampler
    this.#isNarrow = isNarrow
    this.#largest = isNarrow ? 2 ** 31 - 1 : Number.MAX_SAFE_INTEGER
    this.values = this.#zeros(size)
  }

  prepare(cells: Int32Array, amounts: Float64Array | undefined, size: number): () => void {
    this.values = withRoom(this.values, size)
    return () => addCounts(this.values, cells, amounts, this.#largest)
  }

  addTotal(cell: number, total: bigint): void {
    this.values = withRoom(this.values, cell + 1)
    this.values[cell] = Math.min(this.values[cell] + Number(total), this.#largest)
  }

  noise(cells: readonly number[] | undefined): CellValues {
    const truth = cells ? new Float64Array(cells.length).map((_, at) => this.values[cells[at]]) : this.values
    const noisy = cells || truth.length > MOST_COPIED_CELLS ? truth : this.#zeros(truth.length)
    this.#sampler.noiseArray(truth, noisy)
    return noisy
  }

  #zeros(size: number): CellValues {
    return allocateOrRefuse(size, () => (this.#isNarrow ? new Int32Array(size) : new Float64Array(size)))
  }
}

function addCounts(counts: CellValues, cells: Int32Array, amounts: Float64Array | undefined, largest: number): void {
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row]
    if (cell !== ABSENT) counts[cell] = Math.min(counts[cell] + (amounts ? amounts[row] : 1), largest)
  }
}
