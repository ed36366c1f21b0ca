// Apache Arrow is recognised by its shape, so that it is no dependency.

interface ArrowType {
  readonly typeId: number
  /** Of a float: 0 for half precision. */
  readonly precision?: number
  /** Of a decimal. */
  readonly scale?: number
  /** Of a dictionary: the type of its values. */
  readonly dictionary?: ArrowType
}

interface ArrowVector extends Iterable<unknown> {
  readonly type: ArrowType
  readonly nullCount: number
  toArray(): ArrayLike<unknown>
}

export interface ArrowTable {
  readonly numRows: number
  readonly schema: { readonly fields: readonly { readonly name: string }[] }
  getChild(name: string): ArrowVector | null
}

// Type ids of the Arrow format.
const INT = 2
const FLOAT = 3
const DECIMAL = 7
const DATE = 8
const TIMESTAMP = 10

export function isArrowTable(value: unknown): value is ArrowTable {
  const table = value as ArrowTable | null | undefined
  return typeof table?.getChild === 'function' && typeof table.numRows === 'number'
}

export function isArrowVector(value: unknown): value is ArrowVector {
  const vector = value as ArrowVector | null | undefined
  return typeof vector?.toArray === 'function' && typeof vector.type?.typeId === 'number'
}

/** The values that the same data would have in plain JavaScript. */
export function arrowColumn(vector: ArrowVector): ArrayLike<unknown> {
  const { type } = vector
  // `toArray` gives the stored numbers: whatever lies under a null, and the raw bits of half floats.
  const isStoredAsIs = type.typeId === INT || (type.typeId === FLOAT && type.precision !== 0)
  if (isStoredAsIs && vector.nullCount === 0) return vector.toArray()

  const { typeId, scale = 0 } = type.dictionary ?? type
  if (typeId === DATE || typeId === TIMESTAMP) {
    return Array.from(vector, (time) => (typeof time === 'number' ? new Date(time) : time))
  }
  return typeId === DECIMAL ? decimals(vector, scale) : Array.from(vector)
}

/** Whole decimals may be long ids, whatever the scale of their column, so they keep every digit. */
function decimals(vector: ArrowVector, scale: number): (number | bigint | null)[] {
  const power = 10n ** BigInt(Math.abs(scale))
  return Array.from(vector, (stored) => {
    if (stored === null) return null
    const digits = BigInt(String(stored))
    if (scale <= 0) return digits * power
    return digits % power === 0n ? digits / power : Number(`${digits}e${-scale}`)
  })
}
