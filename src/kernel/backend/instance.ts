/** The addresses and sizes of assembly/layout.ts. */
export type Layout = Record<
  | 'BITS'
  | 'CHUNK'
  | 'EDGES'
  | 'LOGS'
  | 'NOISE'
  | 'PADDING'
  | 'SHORT_BITS'
  | 'SHORT_NOISE'
  | 'SHORT_UNDECIDED'
  | 'STAGED'
  | 'TABLE'
  | 'TABLE_ENTRIES'
  | 'UNDECIDED'
  | 'VALUES',
  { valueOf(): number }
>

/** What both back ends offer. Each is described in assembly/. `values` is an address, and a rung gives a count. */
export type Kernel = Layout & {
  /** These two are fast only with SIMD. The JavaScript back end starts on the table. */
  edgeRung?(count: number): number
  lookUpUndecided?(listed: number, fresh: number): number
  /** In JavaScript a second loop costs as much as the first, so this one adds to the staged i32 cells that it decides. */
  addingTableRung?(count: number): number
  tableRung(count: number): number
  extendUndecided(listed: number, wordBytes: number): void
  returnUndecided(listed: number): void
  /** This is fast only with SIMD. The JavaScript back end gives its words to the 64-bit rung. */
  fixedRung?(count: number, scale: number, offset: number, halfWidth: number, spread: number): number
  doubleRungIntegers(
    count: number,
    wordBytes: number,
    scale: number,
    offset: number,
    room: number,
    spread: number,
  ): number
  doubleRungReals(
    values: number,
    count: number,
    isSingle: boolean,
    scale: number,
    grid: number,
    room: number,
    spread: number,
  ): number
  realsAhead(count: number, scale: number): void
  addToInt32(values: number, count: number, noiseBytes: number): void
  addToFloat64(values: number, count: number, noiseBytes: number): void
  addToInt64(values: number, count: number, noiseBytes: number, isUnsigned: boolean): void
  areValid(values: number, count: number, isSingle: boolean, mustBeWhole: boolean): boolean | number
  wipe(shortCount: number, count: number, stagedBytes: number): void
}

/** A kernel and the memory that it runs in, which never grows. */
export interface Instance {
  readonly kernel: Kernel
  readonly buffer: ArrayBuffer
}

export function isLittleEndian(): boolean {
  return new Uint8Array(Uint16Array.of(1).buffer)[0] === 1
}
