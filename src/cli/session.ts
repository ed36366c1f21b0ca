import type { Readable } from 'node:stream'
import { Progress } from './output/progress.js'
import type { Screen } from './output/terminal.js'

export interface Streams {
  readonly stdin: Readable & Pick<Screen, 'fd' | 'isTTY'>
  readonly stdout: Screen
  readonly stderr: Screen
}

/** One run of the command. */
export interface Session {
  readonly streams: Streams
  readonly progress: Progress
  /** Printed last, where they are seen. They hold no figures and no values from the data. */
  readonly warnings: Set<string>
}

export function startSession(streams: Streams): Session {
  return { streams, progress: new Progress(streams.stderr), warnings: new Set() }
}
