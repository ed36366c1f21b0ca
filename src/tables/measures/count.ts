// A count. A row adds 1, or under `counted` what it holds.
import { allocateOrRefuse } from '../../base/arrays.js'
import { newDoubles, withRoom } from '../../base/growth.js'
import { ABSENT } from '../../columns/column.js'
import { multiplyUp } from '../../exact/rounding.js'
import type { Sampler } from '../../kernel/sampler.js'
import { mostRowsOf } from '../bounding/protection.js'
import type { CellValues, Measure, Part, Share, Totals } from './measure.js'

export const COUNT: Measure<{ readonly kind: 'count' }> = {
  terms: { kind: 'count' },
  needs: 'rows',
  isCount: true,
  plan: (share) => ({ parts: [countPart(share, true)] }),
}

/** `levels` is how many counts one row adds to. */
export function countPart({ epsilon, protection, calibrate }: Share, mayBeNarrow: boolean, levels = 1): Part {
  const calibration = calibrate('discrete', multiplyUp(levels, mostRowsOf(protection)), epsilon)
  const { sampler } = calibration
  return {
    ...calibration,
    name: 'count',
    column: undefined,
    ...(protection.kind === 'counted' && {
      column: protection.column,
      amountsOf: (values) => values,
      amountSql: (value, sql) => sql.wide(value),
    }),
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

  noise(cells: Int32Array | undefined, mayOverwrite = false): CellValues {
    const truth = cells ? gather(this.values, cells) : this.values
    const noisy = cells || mayOverwrite ? truth : this.#zeros(truth.length)
    this.#sampler.noiseArray(truth, noisy)
    return noisy
  }

  #zeros(size: number): CellValues {
    return allocateOrRefuse(size, () => (this.#isNarrow ? new Int32Array(size) : new Float64Array(size)))
  }
}

/** The values at some positions, in a new array. */
export function gather(values: ArrayLike<number>, positions: Int32Array): Float64Array {
  const gathered = newDoubles(positions.length)
  for (let at = 0; at < gathered.length; at++) gathered[at] = values[positions[at]]
  return gathered
}

function addCounts(counts: CellValues, cells: Int32Array, amounts: Float64Array | undefined, largest: number): void {
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row]
    if (cell !== ABSENT) counts[cell] = Math.min(counts[cell] + (amounts ? amounts[row] : 1), largest)
  }
}
