import type { Readable } from 'node:stream'
import { figure, printable } from '../write/text.js'
import { layoutOf, type Screen, widthOf } from './output/terminal.js'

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

const INTERVAL_MS = 100
const ERASE_LINE = '\r\x1b[K'

/** One line that is redrawn in place, on a terminal only. A short job never shows it. */
export class Progress {
  private due = performance.now() + INTERVAL_MS
  private isShown = false

  constructor(private readonly screen: Screen) {}

  /** `done` is a part of `total`, or else a number of bytes. */
  show(task: string, done: number, total: number | undefined): void {
    const layout = layoutOf(this.screen)
    if (!layout || performance.now() < this.due) return
    this.due = performance.now() + INTERVAL_MS
    const amount = total ? `${Math.floor((100 * done) / total)}%` : `${figure(done / 1e6)} MB`
    this.screen.write(`${ERASE_LINE}${layout.truncate(printable(task), widthOf(this.screen) - 12)}  ${amount}`)
    this.isShown = true
  }

  clear(): void {
    if (this.isShown) this.screen.write(ERASE_LINE)
    this.isShown = false
  }
}
