import type { Readable, Writable } from 'node:stream'
import { Progress } from './output/progress.js'

/** What a stream has when it is one of the process's own. */
interface Standard {
  readonly fd?: number
  readonly isTTY?: boolean
  readonly columns?: number
}

export type Screen = Writable & Standard

export interface Streams {
  readonly stdin: Readable & Standard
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
