type Place = 'BITS' | 'CHUNK' | 'LOGS' | 'NOISE' | 'PADDING' | 'TABLE' | 'UNDECIDED' | 'VALUES'

/** What both back ends offer. Each is described in assembly/. `values` is an address, and a rung gives a count. */
export type Kernel = Record<Place, { readonly value: number }> & {
  tableRung(values: number, count: number): number
  doubleRungIntegers(
    count: number,
    wordBytes: number,
    isWide: boolean,
    scale: number,
    offset: number,
    room: number,
    spread: number,
  ): number
  doubleRungReals(
    values: number,
    count: number,
    wordBytes: number,
    isSingle: boolean,
    scale: number,
    grid: number,
    room: number,
    spread: number,
  ): number
  addToInt32(values: number, count: number): void
  addToFloat64(values: number, count: number, isWide: boolean): void
  addToInt64(values: number, count: number, isWide: boolean, isUnsigned: boolean): void
  areValid(values: number, count: number, isSingle: boolean, mustBeWhole: boolean): boolean | number
  wipe(count: number): void

  // These are fast only with SIMD. The JavaScript back end gives their words to the table and the 64-bit rung.
  readonly EDGES?: { readonly value: number }
  edgeRung?(values: number, count: number): number
  singleRung?(count: number, scale: number, offset: number, room: number, drift: number): number
}

/** A kernel and the memory that it runs in, which never grows. */
export interface Instance {
  readonly kernel: Kernel
  readonly buffer: ArrayBuffer
}

export function isLittleEndian(): boolean {
  return new Uint8Array(Uint16Array.of(1).buffer)[0] === 1
}
