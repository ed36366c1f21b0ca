// Takes a file from the user, and shows how it was read.
import type { DecimalMark } from '../../src/read/fields/numbers.js'
import type { Opened, Reading } from '../shared/messages.js'
import { byId, element, show } from './dom.js'

const SHOWN_ROWS = 4
const HEADER_LINES = 100

const separator = byId<HTMLSelectElement>('separator')
const header = byId<HTMLSelectElement>('header')
const decimal = byId<HTMLSelectElement>('decimal')
const marker = byId<HTMLInputElement>('marker')

export function readReading(): Reading {
  return {
    separator: separator.value || undefined,
    header: header.value === 'none' ? 'none' : Number(header.value) || undefined,
    decimal: (decimal.value as DecimalMark) || undefined,
    missingMarker: marker.value.trim() || undefined,
  }
}

/** It is no refusal, since one person's answer may happen to spell the name of its column. */
function doubtAboutHeader({ names, firstRows, dialect: { headerLine } }: Opened): string {
  const isLikeRow = names.some((name, place) => firstRows.some((row) => row[place] === name))
  if (headerLine === undefined || !isLikeRow) return ''
  return `Line ${headerLine} was read as the header, but it looks like a row. If it is one, set “Header” to “None”.`
}

/** With no file open, it clears what was shown of the last. */
export function showFirstRows(opened?: Opened): void {
  const found = [...separator.options].find(({ value }) => value === opened?.dialect.separator)
  const line = opened?.dialect.headerLine
  separator.options[0].text = found && !separator.value ? `${found.text} (found)` : 'Find it'
  header.options[0].text = line && !header.value ? `Line ${line} (found)` : 'Find it'
  const headings = opened?.names.map((name) => Object.assign(element('th', '', name), { scope: 'col' })) ?? []
  const rows = opened?.firstRows.slice(0, SHOWN_ROWS) ?? []
  byId('first-names').replaceChildren(...headings)
  byId('first-rows').replaceChildren(
    ...rows.map((row) => element('tr', '', ...row.map((field) => element('td', '', field)))),
  )
  byId('first').hidden = opened === undefined
  show('file-problem', opened ? doubtAboutHeader(opened) : '')
}

/** Shows the part of the file that has been read, or hides the bar. */
export function showProgress(part?: number): void {
  const bar = byId<HTMLProgressElement>('reading')
  bar.hidden = part === undefined
  bar.value = part ?? 0
}

function acceptDrops(onFile: (file: File | undefined) => void): void {
  const highlight = (isOver: boolean): boolean => byId('drop').classList.toggle('over', isOver)
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false
  // The whole page is a target, since a near miss would make the browser leave it to open the file.
  addEventListener('dragover', (event) => {
    if (highlight(hasFiles(event))) event.preventDefault()
  })
  addEventListener('dragleave', () => highlight(false))
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return
    event.preventDefault()
    highlight(false)
    location.hash = 'release'
    onFile(event.dataTransfer?.files[0])
  })
}

export function resetReading(): void {
  for (const control of [separator, header, decimal, marker]) control.value = ''
}

export function startFileView(onFile: (file: File) => void, onReading: () => void): void {
  const picker = byId<HTMLInputElement>('file')
  const take = (file: File | undefined): void => file && onFile(file)
  for (let line = 1; line <= HEADER_LINES; line++) header.append(new Option(`Line ${line}`, String(line)))
  for (const control of [separator, header, decimal, marker]) control.addEventListener('change', onReading)
  picker.addEventListener('change', () => {
    take(picker.files?.[0])
    // Otherwise choosing the same file again, once it is mended, would do nothing.
    picker.value = ''
  })
  byId('choose').onclick = () => picker.click()
  acceptDrops(take)
}
