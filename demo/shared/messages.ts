// What the page and its worker say to each other.
import type { ChosenBounds, HistogramDiagnostics, Interval } from 'laplace-dp'
import type { ReadOptions } from 'laplace-dp/files'
import type { ProblemFields } from './problem.js'
import type { Reading } from './reading.js'
import type { Settings } from './settings.js'

/** The top of a file, as it was read. */
export interface Opened {
  readonly fileName: string
  /** They are distinct, and none is empty. */
  readonly names: readonly string[]
  readonly firstRows: readonly (readonly string[])[]
  /** They leave nothing to be found again, so the code and the command read the file as the page does. */
  readonly options: ReadOptions
  /** How many bytes the footer takes, if there is one. The code that is shown has this, and not the size of the data. */
  readonly footerBytes: number | undefined
  /** Whether one of the first lines is the same as the header, and so is left out. */
  readonly repeatsHeader: boolean
}

export interface Bar {
  readonly key: string
  /** Before any cap or clipping. A mean or a median of no rows has none. */
  readonly truth: number | undefined
  /** Undefined where the key was withheld, and NaN for the mean of a group that may be empty. */
  readonly released: number | undefined
  /** A median has none, since its error is one of rank. */
  readonly band: Interval | undefined
}

/** One draw of the noise beside the truth. It is secret. */
export interface Drawn {
  readonly bars: readonly Bar[]
  readonly keys: number
  readonly keysReleased: number
  readonly threshold: number | undefined
  /** In the value's own terms for a count or a sum, and in rows for a median. A mean has one for each key instead. */
  readonly error: number | undefined
  /** The distance between the values that a median can take. */
  readonly step: number | undefined
  readonly backend: 'wasm' | 'js'
  readonly diagnostics: HistogramDiagnostics
  readonly warnings: readonly string[]
}

/** A draw with the only thing that may be published, once it is paid for. */
export interface Published extends Drawn {
  readonly json: string
}

/** What the worker does. All but `open` concern the file that was opened. */
export interface Jobs {
  open(file: File, reading: Reading): Promise<Opened>
  preview(settings: Settings): Promise<Drawn>
  publish(settings: Settings): Promise<Published>
  chooseCap(settings: Settings, epsilon: number): Promise<number>
  chooseBounds(settings: Settings, epsilon: number): Promise<ChosenBounds | undefined>
}

export type Request = { id: number; job: keyof Jobs; parameters: unknown[] }
export type Reply = { progress: number } | { id: number; result: unknown } | { id: number; failure: ProblemFields }
