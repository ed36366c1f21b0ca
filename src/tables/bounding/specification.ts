// Which rows a cap keeps. This is the definition: the rest of the folder is a faster way to do the same, and is tested
// against it draw for draw.

export interface Limits {
  /** The most rows that a unit keeps in all, or in each cell if there is `maxCells`. It may be infinite. */
  readonly maxRows: number
  readonly maxCells: number | undefined
}

/** A fresh, uniform choice of a whole number from 0 to `count` − 1. */
export type Choose = (count: number) => number

/**
 * What one unit keeps of its rows, which are given in the order that they were added. Nothing about any other unit is
 * read, so adding or removing a unit changes the result by that unit's kept rows alone.
 *
 * `wholeCells` is the same before the limit on rows: every row of the cells that were chosen.
 */
export function keptRows<Row extends { readonly cell: number }>(
  rows: readonly Row[],
  { maxRows, maxCells }: Limits,
  choose: Choose,
): { kept: Row[]; wholeCells: Row[] } {
  if (maxCells === undefined) return { kept: sample(rows, maxRows, choose), wholeCells: [...rows] }
  const distinctCells = [...new Set(rows.map(({ cell }) => cell))]
  const groups = sample(distinctCells, maxCells, choose).map((chosen) => rows.filter(({ cell }) => cell === chosen))
  return { kept: groups.flatMap((group) => sample(group, maxRows, choose)), wholeCells: groups.flat() }
}

/**
 * A uniform sample of `size` items, or all of them if there are no more, by reservoir sampling (Algorithm R; Vitter, 1985).
 * The first items fill the slots. After that the nth item draws one of n slots, and takes it if there is such a slot.
 */
function sample<Item>(items: readonly Item[], size: number, choose: Choose): Item[] {
  const slots: Item[] = []
  for (const [earlier, item] of items.entries()) {
    const slot = earlier < size ? earlier : choose(earlier + 1)
    if (slot < size) slots[slot] = item
  }
  return slots
}
