// From a batch to each row's index in one public dimension.
import { typedArrayName } from '../../base/arrays.js'
import { type Batch, idsOf, type KeyList } from '../../columns/batch.js'
import { ABSENT, type Chunk, entryAt, forEachChunk, isFloat32, plainValuesOf } from '../../columns/column.js'
import { mapRows } from '../../columns/dictionary.js'
import { integerOfBytes, integerOfText, isDataKey, isMissing, keyText, whyNoKey } from '../../columns/key-text.js'
import type { Need } from '../../columns/target.js'
import { pairUp } from './cell-numbers.js'
import type { BinnedDimension, ListedDimension, PublicDimension } from './domain.js'
import { float32Edges, keysByFloat32 } from './float32.js'
import { timeIndexer } from './time/indexer.js'

export interface Indexer {
  readonly needs: readonly Need[]
  /** Each row's index, or `ABSENT`, in a new array. */
  indicesIn(batch: Batch): Int32Array
}

export function indexerOf(dimension: PublicDimension): Indexer {
  switch (dimension.kind) {
    case 'count': {
      const { needs, fill } = integerReader(dimension.reads[0], dimension.count)
      return { needs, indicesIn: (batch) => fill(batch, new Int32Array(batch.rows)) }
    }
    case 'time':
      return timeIndexer(dimension)
    case 'edges':
      return binIndexer(dimension)
    default: {
      const columns = dimension.columns.map((_, column) => listIndexer(dimension, column))
      return {
        needs: columns.flatMap(({ needs }) => needs),
        indicesIn: (batch) =>
          columns
            .map((column) => column.indicesIn(batch))
            .reduce((before, ids, column) => pairUp(dimension.joins[column - 1], before, ids, false)),
      }
    }
  }
}

/** Gives the id of each row's key in one column of a list. */
function listIndexer({ reads, keys, tables }: ListedDimension, place: number): Indexer {
  const [name, table] = [reads[place], tables[place]]
  const list: KeyList = { keys: keys[place], idOf: (text) => table.idOf(text, false) }
  const idsByFloat = lazily(() => {
    const texts = keysByFloat32(list.keys)
    return texts && new Map(Array.from(texts, ([float, text]) => [float, list.idOf(text)]))
  })
  return {
    needs: [{ column: name, as: 'key', list }],
    indicesIn(batch) {
      const column = batch.keys(name)
      const rounded = isFloat32(column) && idsByFloat()
      const ids = rounded
        ? forEachChunk(column, new Int32Array(batch.rows), (chunk, out) =>
            mapRows(chunk, out, ABSENT, (entry) => rounded.get(entryAt(chunk, entry) as number) ?? ABSENT),
          )
        : idsOf(table, batch, name, false)
      batch.rematch?.(name, list, ids)
      return ids
    },
  }
}

function lazily<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined
  return () => {
    made ??= { value: make() }
    return made.value
  }
}

interface IntegerReader {
  readonly needs: readonly Need[]
  /** Sets `out` to each row's key if that is one of the integers, and to `ABSENT` if not. */
  fill<Out extends Int32Array | Float64Array>(batch: Batch, out: Out): Out
}

/** Reads a column whose keys are the integers from 0 up to `size`. */
export function integerReader(name: string, size: number): IntegerReader {
  const kept = (integer: number): number => (integer >= 0 && integer < size ? integer : ABSENT)
  const list: KeyList = { keys: [], idOf: (text) => kept(integerOfText(text)) }
  return {
    needs: [{ column: name, as: 'key', list }],
    fill(batch, out) {
      forEachChunk(batch.keys(name), out, (chunk, part, first) => {
        const values = plainValuesOf(chunk)
        if (values && copyIndices(values, part, size)) return
        const refuse = (key: unknown, row: number): Error => batch.fault(name, first + row, whyNoKey(key))
        mapRows(chunk, part, ABSENT, (entry, row) => kept(integerAt(chunk, entry, row, refuse)))
      })
      batch.rematch?.(name, list, out)
      return out
    },
  }
}

/** Returns false at the first key that is not a 32-bit integer. */
function copyIndices(keys: ArrayLike<unknown>, indices: Int32Array | Float64Array, size: number): boolean {
  if (typedArrayName(keys) === 'Int32Array') {
    indices.set(keys as Int32Array)
    for (let row = 0; row < indices.length; row++) if (indices[row] < 0 || indices[row] >= size) indices[row] = ABSENT
    return true
  }
  for (let row = 0; row < indices.length; row++) {
    const key = keys[row]
    if (typeof key !== 'number' || (key | 0) !== key) return false
    indices[row] = key >= 0 && key < size ? key : ABSENT
  }
  return true
}

/** The integer that a key spells, or NaN. */
function integerAt(chunk: Chunk, entry: number, row: number, refuse: (key: unknown, row: number) => Error): number {
  if (chunk.type === 'text') {
    const { bytes, starts, ends } = chunk.entries
    return integerOfBytes(bytes, starts[entry], ends[entry])
  }
  const key = entryAt(chunk, entry)
  if (Number.isSafeInteger(key) || typeof key === 'bigint') return Number(key)
  if (typeof key === 'string') return integerOfText(key)
  if (isMissing(key)) return Number.NaN
  if (!isDataKey(key)) throw refuse(key, row)
  return integerOfText(keyText(key))
}

function binIndexer({ reads: [name], edges }: BinnedDimension): Indexer {
  const rounded = lazily(() => float32Edges(edges))
  return {
    needs: [{ column: name, as: 'number' }],
    indicesIn(batch) {
      const numbers = batch.binned(name)
      return binIndices(numbers, typedArrayName(numbers) === 'Float32Array' ? rounded() : edges)
    },
  }
}

function binIndices(numbers: ArrayLike<number>, edges: readonly number[]): Int32Array {
  const indices = new Int32Array(numbers.length)
  const last = edges.length - 1
  for (let row = 0; row < indices.length; row++) {
    const x = numbers[row]
    let bin = ABSENT
    if (Number.isFinite(x) && x >= edges[0] && x < edges[last]) {
      bin = 0
      for (let end = last; end - bin > 1; ) {
        const middle = (bin + end) >> 1
        if (x < edges[middle]) end = middle
        else bin = middle
      }
    }
    indices[row] = bin
  }
  return indices
}
