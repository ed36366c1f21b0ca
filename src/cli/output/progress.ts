import type { Screen } from '../session.js'
import { figure, printable, toWidth, widthOf } from './terminal.js'

const INTERVAL_MS = 100
const ERASE_LINE = '\r\x1b[K'

/** One line that is redrawn in place, on a terminal only. A short job never shows it. */
export class Progress {
  private due = performance.now() + INTERVAL_MS
  private isShown = false

  constructor(private readonly screen: Screen) {}

  /** `done` is a part of `total`, or else a number of bytes. */
  show(task: string, done: number, total: number | undefined): void {
    if (!this.screen.isTTY || performance.now() < this.due) return
    this.due = performance.now() + INTERVAL_MS
    const amount = total ? `${Math.floor((100 * done) / total)}%` : `${figure(done / 1e6)} MB`
    const line = `${toWidth(printable(task), widthOf(this.screen) - 12).trimEnd()}  ${amount}`
    this.screen.write(ERASE_LINE + line)
    this.isShown = true
  }

  clear(): void {
    if (this.isShown) this.screen.write(ERASE_LINE)
    this.isShown = false
  }
}
