// Settles how a file is to be read, or throws the question that must be answered first.
import type { ReadOptions } from 'laplace-dp/files'
import { foldName } from '../../src/read/names.js'
import type { Opened } from '../shared/messages.js'
import { isFilled, type Reading } from '../shared/reading.js'
import { endBefore } from './footer.js'
import { assumedHeader, checkUnlikeRows } from './header-doubt.js'
import { whyNotATable } from './not-a-table.js'
import { forTheCommand } from './plain-words.js'
import { Source } from './source.js'
import { Top } from './top.js'

/** Each preview reads the file again. */
const MOST_BYTES = 256 * 2 ** 20
const MOST_COLUMNS = 1000

/** Gives a name by its place to a column that has none, or that has an earlier one's. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>()
  return names.map((given, place) => {
    let name = given || `column ${place + 1}`
    while (taken.has(foldName(name))) name += ` (${place + 1})`
    taken.add(foldName(name))
    return name
  })
}

export async function openFile(
  file: File,
  reading: Reading,
  onProgress: (part: number) => void,
): Promise<{ opened: Opened; source: Source }> {
  if (file.size > MOST_BYTES) throw forTheCommand(`is over ${MOST_BYTES / 2 ** 20} MiB`)
  const { header: givenLine, footer, ...given } = reading
  const end = footer === undefined ? undefined : await endBefore(file, footer, given.encoding)
  const body = file.slice(0, end)

  return Top.read(body, given, async (top) => {
    const cause = given.separator === undefined ? whyNotATable(top.lines) : undefined
    if (cause) throw new Error(cause)
    const hasHeader = givenLine !== 'none'
    const header =
      givenLine === undefined
        ? await assumedHeader(top, new Source(body, given, onProgress), file, reading)
        : top.headerOn(hasHeader ? givenLine : top.lines.findIndex(isFilled) + 1 || 1)
    const found = hasHeader ? header.names : header.fields.map(() => '')
    if (found.length > MOST_COLUMNS) throw forTheCommand('has over a thousand columns')

    const names = distinctNames(found)
    const options: ReadOptions = {
      ...given,
      separator: header.separator,
      headerLine: hasHeader ? header.line : undefined,
      columns: names.some((name, place) => name !== found[place]) ? names : undefined,
      // With no header, the reader does not go by a BOM.
      encoding: top.marked === 'utf-8' ? undefined : (top.marked ?? given.encoding),
    }
    const rows = (await top.firstRows(options)).map((row) => row.slice(0, names.length))
    if (rows.length === 0) throw new Error('The file has no rows below its header.')
    if (givenLine === undefined) checkUnlikeRows(top, header, rows)

    const dropsRepeats = options.columns === undefined && names.length > 1
    const firstRows = rows.filter((row) => !dropsRepeats || row.some((field, place) => field !== names[place]))
    const opened = {
      fileName: file.name,
      names,
      firstRows,
      options,
      footerBytes: end === undefined ? undefined : file.size - end,
      repeatsHeader: firstRows.length < rows.length,
    }
    return { opened, source: new Source(body, options, onProgress) }
  })
}
