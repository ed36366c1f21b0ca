// Settings that are chosen from the data, with differential privacy.
import { type Chooser, type ChosenBounds, chooseBounds, chooseCap } from 'laplace-dp'
import type { Settings } from '../shared/settings.js'
import type { Data } from './columns.js'

const MOST_CAP = 1000
/** How many keys the data holds is secret, so with no list the cap is chosen for a table of this size. */
const ASSUMED_KEYS = 20

function choose<Choice>(chooser: Chooser<Choice>, { batches }: Data): Choice {
  for (const batch of batches) chooser.add(batch)
  return chooser.release()
}

export function capFor(data: Data, { publicKeys, epsilon: releaseEpsilon }: Settings, epsilon: number): number {
  const cells = publicKeys.length || ASSUMED_KEYS
  const chooser = chooseCap({ epsilon, unit: 'unit', atMost: MOST_CAP, cells, releaseEpsilon, missing: 'skip' })
  return choose(chooser, data).maxContributions
}

export function boundsFor(data: Data, { columns }: Settings, epsilon: number): ChosenBounds | undefined {
  // One row of each unit needs the least data.
  const protection = columns.unit === undefined ? { rowIsUnit: true } : { unit: 'unit', maxContributions: 1 }
  return choose(chooseBounds({ epsilon, column: 'value', ...protection, missing: 'skip' }), data)
}
