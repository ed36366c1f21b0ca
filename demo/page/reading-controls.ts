// The controls that say how the file is written.
import type { Opened } from '../shared/messages.js'
import { MOST_FOOTER_LINES, MOST_HEADER_LINES, ONE_COLUMN, type Reading } from '../shared/reading.js'
import { byId } from './dom.js'

const choices = ['separator', 'header', 'footer', 'encoding', 'quotes', 'decimal'].map(byId<HTMLSelectElement>)
const [separator, header, footer, encoding, quotes, decimal] = choices
const marker = byId<HTMLInputElement>('marker')

export function readReading(): Reading {
  // A comma between digits is part of a number.
  const markers = marker.value.split(/(?<!\d),|,(?!\d)/).flatMap((text) => text.trim() || [])
  return {
    separator: separator.value || undefined,
    header: header.value === 'none' ? 'none' : Number(header.value) || undefined,
    footer: Number(footer.value) || undefined,
    encoding: encoding.value || undefined,
    quotes: (quotes.value as Reading['quotes']) || undefined,
    decimal: (decimal.value as Reading['decimal']) || undefined,
    missingMarkers: markers.length > 0 ? markers : undefined,
  }
}

/** Sets a control as if the user had. It takes the focus, since the button that was pressed goes away. */
export function setReading(answer: Reading): void {
  for (const [id, value] of Object.entries(answer)) {
    const control = byId<HTMLSelectElement>(id)
    control.value = String(value)
    control.focus({ preventScroll: true })
    control.dispatchEvent(new Event('change'))
  }
}

export function resetReading(): void {
  for (const control of [...choices, marker]) control.value = ''
}

/** Says what was found for the controls that were left to the reader. */
export function showFound(opened: Opened | undefined): void {
  const { separator: character, headerLine, encoding: marked } = opened?.options ?? {}
  const found = [...separator.options].find(({ value }) => value === character)
  separator.options[0].text = found && !separator.value ? `${found.text} (found)` : 'Find it'
  header.options[0].text = headerLine && !header.value ? `Line ${headerLine} (found)` : 'Find it'
  encoding.options[0].text = marked && !encoding.value ? 'UTF-16 (found)' : 'UTF-8'
}

export function startReadingControls(onChange: () => void): void {
  separator.append(new Option('None', ONE_COLUMN))
  for (let line = 1; line <= MOST_HEADER_LINES; line++) header.append(new Option(`Line ${line}`, String(line)))
  for (let lines = 1; lines <= MOST_FOOTER_LINES; lines++) {
    footer.append(new Option(lines === 1 ? 'The last line' : `The last ${lines} lines`, String(lines)))
  }
  for (const control of [...choices, marker]) control.addEventListener('change', onChange)
}
