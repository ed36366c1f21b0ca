// The JavaScript back end: the kernel's functions on an ordinary buffer. The loops are closures over constant views,
// because V8 then drops the type check and the address load that it otherwise repeats at every access.

import {
  decideSize,
  decideSteps,
  LOG_UNIT,
  nearestOnGrid,
  refinedQuotient,
  signOf,
  uniformOf,
} from '../rungs/scalar-rung.js'
import { centreOf, EDGE_BYTES, LOG_ENTRIES } from '../rungs/table.js'
import { type Instance, isLittleEndian } from './instance.js'

export function jsInstance(): Instance {
  const CHUNK = 4096
  // A cell that is handed over costs more here than in the kernel, so the table is read by all 15 digits.
  const TABLE_ENTRIES = 32_768
  const BITS = 64
  const NOISE = BITS + 6 * CHUNK + 320
  const STAGED = NOISE + 8 * CHUNK + 320
  const UNDECIDED = STAGED + 8 * CHUNK + 320
  const SHORT_BITS = UNDECIDED + 4 * CHUNK
  const SHORT_NOISE = SHORT_BITS + 2 * CHUNK + 320
  const SHORT_UNDECIDED = SHORT_NOISE + 2 * CHUNK + 320
  const EDGES = SHORT_UNDECIDED + 4 * CHUNK
  const TABLE = EDGES + EDGE_BYTES
  const LOGS = TABLE + 2 * TABLE_ENTRIES
  const VALUES = LOGS + 8 * LOG_ENTRIES
  const buffer = new ArrayBuffer(VALUES)
  const words = new DataView(buffer)
  const bytes = new Int8Array(buffer)
  const shortNoise = new Int16Array(buffer, SHORT_NOISE, CHUNK)
  const shortUndecided = new Int32Array(buffer, SHORT_UNDECIDED, CHUNK)
  const noise = new Int32Array(buffer, NOISE, CHUNK)
  const wideNoise = new Float64Array(buffer, NOISE, CHUNK)
  const integers = new Int32Array(buffer, STAGED, 2 * CHUNK)
  const singles = new Float32Array(buffer, STAGED, CHUNK)
  const doubles = new Float64Array(buffer, STAGED, CHUNK)
  const undecided = new Int32Array(buffer, UNDECIDED, CHUNK)
  const table = new Int16Array(buffer, TABLE, TABLE_ENTRIES)
  const logs = new Float64Array(buffer, LOGS, LOG_ENTRIES)
  const centres = logs.map((_, entry) => centreOf(entry))
  const signs = new Int8Array(CHUNK)
  const uniforms = new Float64Array(CHUNK)
  const uniformHalves = new Int32Array(uniforms.buffer)
  const exponentials = new Float64Array(CHUNK)
  const lowHalf = isLittleEndian() ? 0 : 1

  /** As in the kernel, short loops are faster than one long one, since the processor can overlap more cells. */
  const logarithms = (count: number, wordBytes: number): void => {
    // The bits of a word's lower half that belong to its own cell.
    const lowMask = wordBytes === 4 ? 0 : -1 << (64 - 8 * wordBytes)
    for (let cell = 0, end = BITS + wordBytes; cell < count; cell++, end += wordBytes) {
      const high = words.getInt32(end - 4, true)
      signs[cell] = signOf(high)
      uniforms[cell] = uniformOf(high, words.getInt32(end - 8, true) & lowMask)
    }
    for (let cell = 0; cell < count; cell++) {
      const entry = (uniformHalves[(cell << 1) | (lowHalf ^ 1)] >> 11) & 8191
      const v = centres[entry]
      const q = v / (uniforms[cell] + v)
      exponentials[cell] = logs[entry] + (wordBytes === 6 ? refinedQuotient(q) : q)
    }
  }

  return {
    buffer,
    kernel: {
      ...{ BITS, NOISE, UNDECIDED, SHORT_BITS, SHORT_NOISE, SHORT_UNDECIDED },
      ...{ CHUNK, EDGES, LOGS, STAGED, TABLE, TABLE_ENTRIES, VALUES },
      PADDING: 1,

      addingTableRung(count) {
        let listed = 0
        for (let cell = 0; cell < count; cell++) {
          const word = words.getInt16(SHORT_BITS + (cell << 1), true)
          const size = table[word & 0x7fff]
          if (size < 0) shortUndecided[listed++] = cell
          else integers[cell] = saturatingAdd(integers[cell], ((size ^ (word >> 15)) - (word >> 15)) | 0)
        }
        return listed
      },

      tableRung(count) {
        let listed = 0
        for (let cell = 0; cell < count; cell++) {
          const word = words.getInt16(SHORT_BITS + (cell << 1), true)
          const size = table[word & 0x7fff]
          shortNoise[cell] = (size ^ (word >> 15)) - (word >> 15)
          if (size < 0) shortUndecided[listed++] = cell
        }
        return listed
      },

      extendUndecided(listed) {
        for (let entry = listed - 1; entry >= 0; entry--) {
          const own = words.getInt16(SHORT_BITS + 2 * shortUndecided[entry], true)
          words.setInt32(BITS + 4 * entry, (own << 16) | words.getUint16(BITS + 2 * entry, true), true)
        }
      },

      returnUndecided(listed) {
        for (let entry = 0; entry < listed; entry++) shortNoise[shortUndecided[entry]] = noise[entry]
      },

      doubleRungIntegers(count, wordBytes, scale, offset, room, spread) {
        logarithms(count, wordBytes)
        const lambda = scale * LOG_UNIT
        let listed = 0
        for (let cell = 0; cell < count; cell++) {
          const size = decideSize(exponentials[cell] * lambda, uniforms[cell], offset, room, spread)
          if (wordBytes === 6) wideNoise[cell] = signs[cell] * size + 0
          else noise[cell] = signs[cell] * size
          if (size < 0) undecided[listed++] = cell
        }
        return listed
      },

      doubleRungReals(_values, count, isSingle, scale, grid, room, spread) {
        logarithms(count, 5)
        const lambda = scale * LOG_UNIT
        let listed = 0
        for (let cell = 0; cell < count; cell++) {
          const x = isSingle ? singles[cell] : doubles[cell]
          const base = nearestOnGrid(x, grid)
          const steps = decideSteps(
            x - base + exponentials[cell] * (signs[cell] * lambda),
            uniforms[cell],
            grid,
            room,
            spread,
          )
          if (Number.isNaN(steps)) undecided[listed++] = cell
          else if (isSingle) singles[cell] = base + steps
          else doubles[cell] = base + steps
        }
        return listed
      },

      realsAhead(count, scale) {
        logarithms(count, 5)
        const lambda = scale * LOG_UNIT
        for (let cell = 0; cell < count; cell++) wideNoise[cell] = exponentials[cell] * (signs[cell] * lambda)
      },

      // Short noise never comes here: `addingTableRung` has added it.
      addToInt32(_values, count) {
        for (let cell = 0; cell < count; cell++) integers[cell] = saturatingAdd(integers[cell], noise[cell])
      },

      addToFloat64(_values, count, noiseBytes) {
        for (let cell = 0; cell < count; cell++) {
          doubles[cell] += noiseBytes === 2 ? shortNoise[cell] : noiseBytes === 4 ? noise[cell] : wideNoise[cell]
        }
      },

      // Works on 32-bit halves, since a bigint for each cell would cost more than its noise.
      addToInt64(_values, count, noiseBytes, isUnsigned) {
        for (let cell = 0; cell < count; cell++) {
          const lowAt = 2 * cell + lowHalf
          const highAt = lowAt ^ 1
          const k = noiseBytes === 2 ? shortNoise[cell] : noiseBytes === 4 ? noise[cell] : wideNoise[cell]
          const low = (integers[lowAt] >>> 0) + k
          const high = (isUnsigned ? integers[highAt] >>> 0 : integers[highAt]) + Math.floor(low * 2 ** -32)
          const fits = high === (high | 0)
          integers[lowAt] = fits ? low : high < 0 ? 0 : -1
          integers[highAt] = fits ? high : high < 0 ? -0x80000000 : 0x7fffffff
        }
      },

      areValid(_values, count, isSingle, mustBeWhole) {
        for (let cell = 0; cell < count; cell++) {
          const x = isSingle ? singles[cell] : doubles[cell]
          if (x - (mustBeWhole ? Math.floor(x) : x) !== 0) return false
        }
        return true
      },

      wipe(shortCount, count, stagedBytes) {
        bytes.fill(0, STAGED, STAGED + stagedBytes)
        bytes.fill(0, SHORT_BITS, SHORT_BITS + 2 * shortCount).fill(0, BITS, BITS + 6 * count)
        shortNoise.fill(0, 0, shortCount)
        shortUndecided.fill(0, 0, count)
        for (const cells of [wideNoise, undecided, signs, uniforms, exponentials]) cells.fill(0, 0, count)
      },
    },
  }
}

export function saturatingAdd(x: number, noise: number): number {
  const sum = (x + noise) | 0
  return ((sum ^ x) & (sum ^ noise)) < 0 ? (x >> 31) ^ 0x7fffffff : sum
}
