// Settings that are chosen from the data, with differential privacy. Only the rows that the release uses have a say.
import { type ChosenBounds, chooseBounds, chooseCap } from 'laplace-dp'
import { dimensionsOf, type Settings } from '../shared/settings.js'
import { readRows } from './rows.js'
import type { Source } from './source.js'

const MOST_CAP = 1000
/** How many keys the data holds is secret, so with no list the cap is chosen for a table of this size. */
const ASSUMED_KEYS = 20

export async function capFor(source: Source, settings: Settings, epsilon: number): Promise<number> {
  const chooser = chooseCap({
    epsilon,
    unit: settings.columns.unit ?? '',
    atMost: MOST_CAP,
    by: dimensionsOf(settings),
    cells: settings.publicKeys.length || ASSUMED_KEYS,
    releaseEpsilon: settings.epsilon,
    missing: 'skip',
  })
  await source.into(chooser)
  return chooser.release().maxContributions
}

export async function boundsFor(
  source: Source,
  { columns, publicKeys }: Settings,
  epsilon: number,
): Promise<ChosenBounds | undefined> {
  // One row of each unit needs the least data.
  const protection = columns.unit === undefined ? { rowIsUnit: true } : { unit: 'unit', maxContributions: 1 }
  const chooser = chooseBounds({ epsilon, column: 'value', ...protection, missing: 'skip' })
  // This chooser takes no groups, so the value of a row outside them is passed as missing.
  const listed = new Set(publicKeys)
  const isUsed = (key: string | null): boolean => key !== null && (listed.size === 0 || listed.has(key))
  await readRows(source, columns, publicKeys, ({ keys, units, values = new Float64Array() }) => {
    const value = values.map((number, row) => (isUsed(keys[row]) ? number : Number.NaN))
    chooser.add(units ? { unit: units, value } : { value })
  })
  return chooser.release()
}
