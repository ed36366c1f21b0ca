// What the page and its worker say to each other.
import type { ChosenBounds, HistogramDiagnostics, Interval } from 'laplace-dp'
import type { DecimalMark } from '../../src/read/fields/numbers.js'
import type { Settings as ReadSettings } from '../../src/read/options.js'
import type { Settings } from './settings.js'

/** What the user said about how the file is written. The reader finds whatever is left out. */
export interface Reading {
  readonly separator?: string | undefined
  readonly header?: number | 'none' | undefined
  readonly decimal?: DecimalMark | undefined
  readonly missingMarker?: string | undefined
}

export type Dialect = Pick<ReadSettings, 'separator' | 'headerLine' | 'columns' | 'encoding' | 'decimal'>

/** The top of a file, as it was read. */
export interface Opened {
  readonly fileName: string
  /** They are distinct, and none is empty. */
  readonly names: readonly string[]
  readonly firstRows: readonly (readonly string[])[]
  /** It leaves nothing to be found again, so the command reads the file as the page does. */
  readonly dialect: Dialect
  readonly missingMarkers: readonly string[]
  /** How many lines come before the first row. */
  readonly linesAbove: number
}

export interface Bar {
  readonly key: string
  /** Before any cap or clipping. A mean or a median of no rows has none. */
  readonly truth: number | undefined
  /** Undefined where the key was withheld. */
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
  readonly backend: 'wasm' | 'js'
  readonly diagnostics: HistogramDiagnostics
  readonly warnings: readonly string[]
  /** Whether a plain CSV parser and `Number` read the columns in use as the reader did. */
  readonly isPlain: boolean
}

/** A draw with the only two things that may be published. */
export interface Published extends Drawn {
  readonly csv: Blob
  readonly json: Blob
}

/** What the worker does. All but `open` concern the file that was opened. */
export interface Jobs {
  open(file: File, reading: Reading): Promise<Opened>
  /** Reads the columns in use, so that a fault in them is found before any budget is spent. */
  check(settings: Settings): Promise<void>
  preview(settings: Settings): Promise<Drawn>
  publish(settings: Settings): Promise<Published>
  chooseCap(settings: Settings, epsilon: number): Promise<number>
  chooseBounds(settings: Settings, epsilon: number): Promise<ChosenBounds | undefined>
}

export type Request = { id: number; job: keyof Jobs; parameters: unknown[] }
export type Reply = { progress: number } | { id: number; result: unknown } | { id: number; failure: string }
