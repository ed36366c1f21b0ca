/** Rows as the stages pass them on, in parallel arrays. */
export interface Rows {
  /** The number of each row's cell, among all the dimensions crossed, or `ABSENT`. */
  readonly cells: Int32Array
  /** One array for each column of numbers that the plan reads. A value that is missing is NaN. */
  readonly values: readonly Float64Array[]
  /** Absent where each row is a unit of its own. */
  readonly units?: Units
  /** Where `maxPerCell` would hide some from a measure: all the rows that the same units have in the same cells. */
  readonly wholeCells?: Rows
}

/** Whose the rows are. A unit's rows are all there and lie together, and under `maxCells` so do those of each cell. */
export interface Units {
  /** Where each unit's rows end. */
  readonly ends: Int32Array
  /** 1 for a unit that lost a row to the cap. A measure that cuts a unit's values down sets it too. */
  readonly isCapped: Uint8Array
}
