import { drawChart, MOST_BARS } from './chart.js'
import { byId, counted, element, formatNumber } from './dom.js'
import { DELTA, type Release, release, type Settings, toCsv } from './release.js'
import { SAMPLE_KEYS, sampleTable } from './sample.js'
import { MOST_BYTES, readTable, type Table } from './table.js'

/** The stops of the slider. */
const EPSILONS = [0.01, 0.015, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10]

const slider = byId<HTMLInputElement>('epsilon')
const columnChoice = byId<HTMLSelectElement>('column')
const unitChoice = byId<HTMLSelectElement>('unit')
const cap = byId<HTMLInputElement>('cap')
const keys = byId<HTMLTextAreaElement>('keys')
const picker = byId<HTMLInputElement>('file')

let table: Table
/** The public keys of each column, as typed. */
let typedKeys: string[] = []
let shown: Release | undefined

function readSettings(): Settings {
  const listed = keys.value.split('\n').map((key) => key.trim().normalize('NFC'))
  return {
    epsilon: EPSILONS[slider.valueAsNumber],
    column: columnChoice.selectedIndex,
    unit: unitChoice.selectedIndex > 0 ? unitChoice.selectedIndex - 1 : undefined,
    maxContributions: cap.valueAsNumber,
    publicKeys: [...new Set(listed.filter(Boolean))],
  }
}

function notesOn({ bars, result, rowsUnlisted, rowsWithoutUnit, rowsOverCap }: Release): string[] {
  const withheld = bars.filter(({ released }) => released === undefined).length
  return [
    rowsOverCap > 0 &&
      `The cap left out ${counted(rowsOverCap, 'row')}, so released counts run low. The band covers the noise, and not that loss.`,
    result.threshold !== undefined &&
      `A key could give someone away, so one is released only if its noisy count is ${formatNumber(result.threshold)} or more. ` +
        `That withholds ${formatNumber(withheld)} of ${counted(bars.length, 'key')}.`,
    rowsUnlisted > 0 && `Left out for an empty or unlisted key: ${counted(rowsUnlisted, 'row')}.`,
    rowsWithoutUnit > 0 && `Left out for naming nobody to protect: ${counted(rowsWithoutUnit, 'row')}.`,
    bars.length > MOST_BARS &&
      `The chart has the ${MOST_BARS} largest of ${counted(bars.length, 'key')}. A download has all that are released.`,
  ].filter((note) => note !== false)
}

function showProblem(id: string, message: string): void {
  byId(id).textContent = message
}

function update(): void {
  const settings = readSettings()
  byId('epsilon-value').textContent = String(settings.epsilon)
  slider.setAttribute('aria-valuetext', String(settings.epsilon))
  cap.disabled = settings.unit === undefined
  if (cap.disabled) cap.valueAsNumber = 1
  shown = undefined
  try {
    if (!cap.disabled && !cap.validity.valid) throw new Error('The cap must be a whole number from 1 to 1000.')
    shown = release(table, settings)
  } catch (error) {
    showProblem('release-problem', (error as Error).message)
  }
  byId('result').hidden = shown === undefined
  if (shown === undefined) return
  showProblem('release-problem', '')
  const delta = shown.result.delta > 0 ? [', ', element('span', 'unbroken', `δ = ${DELTA.toExponential()}`)] : []
  byId('guarantee').replaceChildren(`ε = ${settings.epsilon}`, ...delta)
  byId('scale').textContent = formatNumber(shown.scale, { maximumSignificantDigits: 3 })
  byId('error').textContent = `± ${formatNumber(shown.error)}`
  byId('backend').textContent = shown.result.backend === 'wasm' ? 'WebAssembly' : 'JavaScript'
  byId('notes').replaceChildren(...notesOn(shown).map((note) => element('li', '', note)))
  drawChart(shown)
}

/** It goes by the name alone. Were it to look at the values, one row could decide which column is released. */
function suitsChart(name: string): boolean {
  return !/(^|[^a-z])(id|user|e?mail|time|dat(e|um))|^column \d+$/i.test(name)
}

/** It is no refusal, since one person's answer may happen to spell the name of its column. */
function doubtAboutHeader({ names, columns, headerLine }: Table): string {
  if (!names.some((name, place) => columns[place].includes(name))) return ''
  return `Line ${headerLine} was read as the header, but it looks like a row. If it is one, add a header above it: without one the guarantee does not hold.`
}

function useTable(next: Table, name: string, publicKeys: readonly string[][] = []): void {
  table = next
  typedKeys = publicKeys.map((list) => list.join('\n'))
  const header = table.headerLine ? `, header on line ${table.headerLine}` : ''
  byId('source').replaceChildren(element('strong', '', name), ` ${counted(table.rows, 'row')}${header}`)
  columnChoice.replaceChildren(...table.names.map((column) => new Option(column)))
  columnChoice.selectedIndex = Math.max(0, table.names.findIndex(suitsChart))
  unitChoice.replaceChildren(new Option('Each row'), ...table.names.map((column) => new Option(`Each ${column}`)))
  showProblem('file-problem', doubtAboutHeader(table))
  useColumn()
}

function useColumn(): void {
  keys.value = typedKeys[columnChoice.selectedIndex] ?? ''
  update()
}

function useSample(): void {
  useTable(sampleTable(), 'Synthetic travel survey', SAMPLE_KEYS)
}

async function useFile(file: File | undefined): Promise<void> {
  if (file === undefined) return
  try {
    if (file.size > MOST_BYTES)
      throw new Error(`It is over ${MOST_BYTES / 2 ** 20} MiB. The laplace-dp command reads larger files.`)
    useTable(await readTable(file.name, new Uint8Array(await file.arrayBuffer())), file.name)
  } catch (error) {
    const { message } = error as Error
    const flags = / --[a-z]/.test(message) ? ' (Flags are for the laplace-dp command.)' : ''
    showProblem('file-problem', `${file.name} was not loaded. ${message}${flags}`)
  }
  // Otherwise choosing the same file again, once it is mended, would do nothing.
  picker.value = ''
}

function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

function acceptDrops(): void {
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
    useFile(event.dataTransfer?.files[0])
  })
}

export function startReleaseView(): void {
  slider.max = String(EPSILONS.length - 1)
  slider.valueAsNumber = EPSILONS.indexOf(0.2)
  for (const control of [slider, unitChoice, cap]) control.addEventListener('input', update)
  columnChoice.addEventListener('input', useColumn)
  keys.addEventListener('input', () => {
    typedKeys[columnChoice.selectedIndex] = keys.value
    update()
  })
  picker.addEventListener('change', () => useFile(picker.files?.[0]))
  byId('choose').onclick = () => picker.click()
  byId('sample').onclick = useSample
  byId('again').onclick = update
  byId('download-csv').onclick = () => shown && download('release.csv', 'text/csv', toCsv(shown))
  byId('download-json').onclick = () =>
    shown && download('release.json', 'application/json', JSON.stringify(shown.result))
  acceptDrops()
  useSample()
}
