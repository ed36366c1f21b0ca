// Takes a file from the user, and shows how it was read.
import type { Opened } from '../shared/messages.js'
import { byId, element } from './dom.js'

const SHOWN_ROWS = 4

/** With no file open, it clears what was shown of the last. */
export function showFirstRows(opened?: Opened): void {
  const headings = opened?.names.map((name) => Object.assign(element('th', '', name), { scope: 'col' })) ?? []
  const rows = opened?.firstRows.slice(0, SHOWN_ROWS) ?? []
  byId('first-names').replaceChildren(...headings)
  byId('first-rows').replaceChildren(
    ...rows.map((row) => element('tr', '', ...row.map((field) => element('td', '', field)))),
  )
  byId('first').hidden = opened === undefined
  byId('repeats').hidden = !opened?.repeatsHeader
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

export function startFileView(onFile: (file: File) => void): void {
  const picker = byId<HTMLInputElement>('file')
  const take = (file: File | undefined): void => file && onFile(file)
  picker.addEventListener('change', () => {
    take(picker.files?.[0])
    // Otherwise choosing the same file again, once it is mended, would do nothing.
    picker.value = ''
  })
  byId('choose').onclick = () => picker.click()
  acceptDrops(take)
}
