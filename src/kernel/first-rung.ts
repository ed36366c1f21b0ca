// Runs a chunk's first rung in a kernel, on the bits in its workspace.
import type { NumberArray, ResultArray, TypedArray } from '../base/arrays.js'
import type { Instance } from './backend/instance.js'
import type { Workspace } from './backend/workspace.js'
import { batchSpreadOf, type DoubleMargins, singleMargins } from './rungs/margins.js'

/** The first rung of a batch, and how many random bytes it reads for each cell. */
export type Rung = { readonly name: 'edges' | 'table' | 'single' | 'double'; readonly wordBytes: number }
/** Runs a rung that adds its noise to `cells`, in `own` memory or the shared one, and counts those left undecided. */
type AddingRung = (cells: TypedArray, own?: Instance) => number

/** Turns the bits into noise, and gives the number of cells that are undecided. */
export function sampleIntegers(space: Workspace, rung: Rung, margins: DoubleMargins, count: number): number {
  const { kernel } = space
  const { name, wordBytes } = rung
  const counted = (listed: number): number => withoutPadding(space, listed, count)
  if (wordBytes === 2) return counted(shortRung(space, rung, margins)(space.noise.subarray(0, count).fill(0)))
  if (name === 'single' && kernel.singleRung) {
    const { scale, offset, room, drift } = singleMargins(margins)
    return counted(kernel.singleRung(count, scale, offset, room, drift))
  }
  const { scale, offset, room } = margins
  const spread = batchSpreadOf(margins, wordBytes)
  space.tables.logs()
  return counted(kernel.doubleRungIntegers(count, wordBytes, isWide(scale), scale, offset, room, spread))
}

/** Up to scale 2²⁴, noise that a fast rung decides is under 37·2²⁴ + 1 and fits 32 bits. Above, it is kept in doubles. */
export const isWide = (scale: number): boolean => scale > 2 ** 24

export function shortRung({ tables, placement }: Workspace, { name }: Rung, margins: DoubleMargins): AddingRung {
  return ({ byteOffset, length }, own) => {
    const edges = name === 'edges' ? tables.edges(margins) : undefined
    const kernel = placement.kernelWith(edges ?? tables.sizes(margins), own)
    return edges && kernel.edgeRung ? kernel.edgeRung(byteOffset, length) : kernel.tableRung(byteOffset, length)
  }
}

export function realRung({ tables, placement }: Workspace, { wordBytes }: Rung, margins: DoubleMargins): AddingRung {
  const { scale, step, room } = margins
  const spread = batchSpreadOf(margins, wordBytes)
  return ({ byteOffset, length, BYTES_PER_ELEMENT }, own) =>
    placement
      .kernelWith(tables.logs(), own)
      .doubleRungReals(byteOffset, length, wordBytes, BYTES_PER_ELEMENT === 4, scale, step, room, spread)
}

/** Makes a function that runs `run` on a chunk, and has `finish` noise the cells that it left undecided. */
export function inOnePass(space: Workspace, { wordBytes }: Rung, run: AddingRung) {
  return (values: TypedArray, out: ResultArray, finish: (listed: number, cells: NumberArray) => void): void => {
    const own = space.placement.ownInstance(values, out)
    if (own) space.placement.lend(own, space.bits, out.length * wordBytes)
    const cells = own ? (out as NumberArray) : space.placement.stage(values, out)
    const listed = run(cells, own)
    if (own) space.undecided.set(new Int32Array(own.buffer, space.undecided.byteOffset, listed))
    finish(withoutPadding(space, listed, out.length), cells)
    if (!own) (out as NumberArray).set(cells)
  }
}

/** Stores `values` plus the noise in `out`, saturating. It does not take bigints into a `Float64Array`. */
export function addNoise(space: Workspace, values: TypedArray, out: ResultArray, wide: boolean): void {
  const own = space.placement.ownInstance(values, out)
  if (own) space.placement.lend(own, space.noise, out.length * (wide ? 8 : 4))
  const cells = own ? out : space.placement.stage(values, out)
  const { kernel } = own ?? space
  const type = out[Symbol.toStringTag]
  if (type === 'Int32Array') kernel.addToInt32(cells.byteOffset, out.length)
  else if (type === 'Float64Array') kernel.addToFloat64(cells.byteOffset, out.length, wide)
  else kernel.addToInt64(cells.byteOffset, out.length, wide, values[Symbol.toStringTag] === 'BigUint64Array')
  if (!own) (out as NumberArray).set(cells as NumberArray)
}

function withoutPadding(space: Workspace, listed: number, count: number): number {
  return listed > 0 && space.undecided[listed - 1] >= count ? withoutPadding(space, listed - 1, count) : listed
}
