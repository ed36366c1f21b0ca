// From files to a target: opens each in turn, picks its rows, and hands them over in batches.
import { conflict } from '../base/options.js'
import type { KeyList } from '../columns/batch.js'
import { columnsOf, type Need } from '../columns/target.js'
import { Syntax } from './fields/fields.js'
import type { Rematcher } from './fields/rematch.js'
import { FileBatch } from './file-batch.js'
import { type DataFile, type OnProgress, withInput } from './input.js'
import { contentsOf, readContents } from './open.js'
import type { Settings } from './options.js'
import type { RawFile, Request } from './raw.js'
import { refusePickingByTotals } from './totals.js'
import { type Filter, filterOf } from './where.js'

/** A target that may use all that a file's batch offers. */
export interface FileTarget {
  readonly needs: readonly Need[]
  add(batch: FileBatch): void
  warning?(): string | undefined
}

/** Where a reading reports to. */
export interface Listener {
  /** They hold no values from the data. */
  readonly warnings: Set<string>
  readonly onProgress?: OnProgress | undefined
}

/** What became of the rows. It is secret. */
export interface RowCounts {
  read: number
  filteredOut: number
}

/** Refuses settings that do not go with what a target needs, and gives the filters. It opens no file. */
export function checkReading(needs: readonly Need[], settings: Settings): Filter[] {
  const { where, zone, epoch, spell } = settings
  refusePickingByTotals(needs, settings)
  const filters = where.map((condition) => filterOf(condition, needs, settings))
  const rules = needs.flatMap((need) => (need.as === 'time' ? [need.rules] : []))
  if (
    zone !== undefined &&
    !filters.some(({ span }) => span) &&
    (rules.length === 0 || rules.some((one) => one.zone !== zone))
  ) {
    throw conflict(
      `${spell('zone')} needs a time to read in that zone: one in ${spell('where')}, or dimensions that have the same zone.`,
    )
  }
  const other = rules.find((one) => one.epoch && epoch && one.epoch !== epoch)
  if (other) throw conflict(`${spell('epoch')} is ${epoch}, but a dimension's epoch is ${other.epoch}.`)
  return filters
}

export async function readFiles(
  target: FileTarget,
  files: readonly DataFile[],
  settings: Settings,
  { warnings, onProgress }: Listener,
): Promise<RowCounts> {
  const { needs } = target
  const filters = checkReading(needs, settings)
  const wanted = columnsOf([...needs, ...filters])
  const findsTotals = needs.some(({ as }) => as === 'total')
  const request: Request = { wanted, settings, findsTotals, isOneOfMany: files.length > 1, warnings, onProgress }
  const rematchers = new WeakMap<KeyList, Rematcher>()
  const counts = { read: 0, filteredOut: 0 }
  // For each column: the error if every file with rows so far has lacked it, and null once one has had it.
  const absences: (Error | null | undefined)[] = wanted.map(() => undefined)

  async function take(file: RawFile): Promise<void> {
    const context = { file, request, needs, syntax: new Syntax(settings, file.pointMayGroup), rematchers }
    const before = counts.read
    for await (const raw of file.parts) {
      const batch = new FileBatch(context, raw).picked(filters)
      counts.read += raw.rows
      counts.filteredOut += raw.rows - batch.rows
      if (batch.rows > 0) target.add(batch)
    }
    if (counts.read === before) return
    for (const [column, earlier] of absences.entries()) {
      const absence = file.absenceOf?.(column)
      absences[column] = absence && earlier !== null ? (earlier ?? absence) : null
      if (absence) warnings.add(`Some files have no column "${wanted[column]}", so it is missing in their rows.`)
    }
  }

  for (const file of files) {
    await withInput(file, onProgress, async (input) =>
      take(await readContents(await contentsOf(input, settings), request)),
    )
  }
  const absence = absences.find(Boolean)
  if (absence) throw absence
  warnOfNoRows(counts, files, settings, warnings)
  const warning = target.warning?.()
  if (warning) warnings.add(warning)
  return counts
}

function warnOfNoRows(counts: RowCounts, files: readonly DataFile[], { spell }: Settings, warnings: Set<string>): void {
  if (counts.read === 0) warnings.add(files.length === 1 ? `${files[0].name} has no rows.` : 'The files have no rows.')
  else if (counts.filteredOut === counts.read) {
    warnings.add(`No row passed ${spell('where')}. Note that = compares text, and minds letter case.`)
  }
}
