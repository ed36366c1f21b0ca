// The pieces that contests are made of.
import { allocate, discreteLaplaceMechanism, laplaceMechanism, type MechanismOptions } from 'laplace-dp'
import type { Contender } from './contest.js'
import { newDoubles, newIntegers, newList, oneLiner } from './one-liner.js'

type TypedCells = Int32Array | Float32Array | Float64Array | BigInt64Array
type Cells = TypedCells | number[]

/** Loops that take tens of nanoseconds a value do not wait on memory, so this many values time them as well as more. */
export const SLOW_VALUES: number = 2 ** 22

/** One way of calling `release`. */
export interface Work {
  readonly type: new (length: number) => Cells
  readonly scale: number
  readonly isReal?: boolean
  /** In place in an `allocate` array, or into a new array. The default is into a ready `out`. */
  readonly output?: 'in place' | 'new'
  /** Values in each call. The default is all of them. */
  readonly perCall?: number
  /** The default is the platform's generator. */
  readonly entropy?: (bytes: Uint8Array<ArrayBuffer>) => unknown
  readonly valueAt?: (index: number) => number
}

interface Releasing {
  release(values: Cells, options?: { out: Cells }): Cells
  release(value: number): number
}

function mechanismFor({ scale, isReal, entropy }: Work, options: Partial<MechanismOptions>): Releasing {
  return (isReal ? laplaceMechanism : discreteLaplaceMechanism)({
    epsilon: 1,
    sensitivity: scale,
    entropy,
    ...options,
  }) as Releasing
}

function inputFor(work: Work, length: number): Cells {
  const { type, isReal, output, valueAt = (index) => (index % 1000) * (isReal ? 0.37 : 1) } = work
  if (type === Array) return Array.from({ length }, (_, index) => valueAt(index))
  const cells = output === 'in place' ? allocate(type as new () => TypedCells, length) : new type(length)
  for (let index = 0; index < length; index++) {
    if (cells instanceof BigInt64Array) cells[index] = BigInt(valueAt(index))
    else cells[index] = valueAt(index)
  }
  return cells
}

/** Repeats a call on `perCall` values until about `total` are done. */
function repeated(
  name: string,
  isSafe: boolean | undefined,
  perCall: number,
  total: number,
  call: () => number,
): Contender {
  const calls = Math.max(1, Math.floor(total / perCall))
  const run = (): number => {
    let last = 0
    for (let done = 0; done < calls; done++) last = call()
    return last
  }
  return { name, isSafe, values: calls * perCall, run }
}

/** Each law has a loop of its own, as it would in a program. */
function releaseIntegers(mechanism: Releasing, count: number): number {
  let sum = 0
  for (let index = 0; index < count; index++) sum += mechanism.release(index & 1023)
  return sum
}

function releaseReals(mechanism: Releasing, count: number): number {
  let sum = 0
  for (let index = 0; index < count; index++) sum += mechanism.release((index & 1023) * 0.37)
  return sum
}

export function releasing(name: string, work: Work, total: number, options: Partial<MechanismOptions>): Contender {
  const mechanism = mechanismFor(work, options)
  const { perCall = total, output } = work
  if (perCall === 1) {
    const run = (): number => (work.isReal ? releaseReals : releaseIntegers)(mechanism, total)
    return { name, isSafe: true, values: total, run }
  }
  const values = inputFor(work, perCall)
  const into = output === 'new' ? undefined : { out: output === 'in place' ? values : values.slice() }
  return repeated(name, true, perCall, total, () => Number(mechanism.release(values, into)[perCall - 1]))
}

/** An unsafe loop that reads a `Float64Array` into a ready one, which is its best case. */
export function unsafe(name: string, work: Work, total: number, loop: typeof oneLiner = oneLiner): Contender {
  const length = work.perCall === undefined || work.perCall === 1 ? total : work.perCall
  const values = new Float64Array(length).map((_, index) => index % 1000)
  const out = values.slice()
  return repeated(name, false, length, total, () => {
    loop(values, work.scale, out)
    return out[length - 1]
  })
}

/** The one-liner. Where the work returns a new array, it returns one of the same type. */
export function baseline(work: Work, total: number): Contender {
  if (work.output !== 'new') return unsafe('one-liner', work, total)
  const { type, scale, perCall = total } = work
  const loop = type === Array ? newList : type === Int32Array ? newIntegers : newDoubles
  const values = new Float64Array(perCall).map((_, index) => index % 1000)
  return repeated('one-liner', false, perCall, total, () => loop(values, scale)[perCall - 1])
}

/** Fetches as many random bytes as the work is seen to use, and copies its array. */
export function floor(work: Work, total: number): Contender {
  let bytes = 0
  const entropy = (request: Uint8Array<ArrayBuffer>): void => {
    bytes += crypto.getRandomValues(request).length
  }
  const counted = releasing('', work, total, { entropy })
  counted.run()
  const fetch = work.entropy ?? ((bytes) => crypto.getRandomValues(bytes))
  const request = new Uint8Array(65_536)
  const length = work.perCall === 1 ? 0 : (work.perCall ?? total)
  const values = inputFor(work, length) as Int32Array
  let out = values.slice()
  const run = (): number => {
    for (let fetched = 0; fetched < bytes; fetched += request.length) fetch(request)
    for (let copied = 0; length > 0 && copied + length <= total; copied += length) {
      if (work.output === 'new') out = values.slice()
      else out.set(values)
    }
    return request[0]
  }
  return { name: 'floor', values: counted.values, bitsPerValue: (8 * bytes) / counted.values, run }
}
