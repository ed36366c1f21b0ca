import { instantiateSync } from '@assemblyscript/loader'
import { compileKernel } from './compile.js'

/** A flag for the kernel. WebAssembly reads `true` as 1. */
type Flag = boolean
type Place =
  'BITS' | 'BLOCK' | 'CHUNK' | 'EDGES' | 'EXPONENTIALS' | 'NOISE' | 'PADDING' | 'TABLE' | 'UNDECIDED' | 'VALUES'

/** The exports of assembly/index.ts, where each is described. */
export type Kernel = Record<Place, WebAssembly.Global> & {
  edgeRung(values: number, count: number): number
  tableRung(values: number, count: number): number
  singleRung(count: number, scale: number, offset: number, room: number, drift: number): number
  doubleRungIntegers(
    count: number,
    wordBytes: number,
    isWide: Flag,
    scale: number,
    offset: number,
    room: number,
    spread: number,
  ): number
  doubleRungReals(
    values: number,
    count: number,
    wordBytes: number,
    isSingle: Flag,
    scale: number,
    grid: number,
    room: number,
    spread: number,
  ): number
  singleLogarithms(first: number, count: number): void
  doubleLogarithms(first: number, count: number, wordBytes: number): void
  addToInt32(values: number, count: number): void
  addToFloat64(values: number, count: number, isWide: Flag): void
  addToInt64(values: number, count: number, isWide: Flag, isUnsigned: Flag): void
  areValid(values: number, count: number, isSingle: Flag, mustBeWhole: Flag): number
  wipe(count: number): void
}

/** The kernel, running in a memory that never grows. */
export interface Instance {
  readonly kernel: Kernel
  readonly buffer: ArrayBuffer
}

let compiled: WebAssembly.Module | undefined

/** Starts the kernel in a new memory of at least `bytes`. */
export function instantiate(bytes: number): Instance {
  compiled ??= compileKernel()
  const pages = Math.ceil(bytes / 65_536)
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages })
  const { instance } = instantiateSync(compiled, { env: { memory } })
  return { kernel: instance.exports as unknown as Kernel, buffer: memory.buffer }
}
