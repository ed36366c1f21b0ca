import type { Line } from '../../write/in-words.js'
import type { Destination } from '../output/destination.js'
import type { Session } from '../session.js'
import { publish } from './publish.js'

/** Writes texts that cost nothing, in the same way as a release, so that a file appears whole or not at all. */
export function publishText(
  destination: Destination,
  texts: readonly Iterable<string>[],
  lines: readonly Line[],
  session: Session,
): Promise<void> {
  const data = { room: () => [], rowsDependOnNoise: false, draw: () => ({ texts, summary: { lines } }) }
  return publish({ cost: { epsilon: 0, delta: 0 }, plan: {}, destination, read: async () => data }, {}, session)
}
