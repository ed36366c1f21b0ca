// Opens a file, and joins the controls of the first view to its session.
import type { Opened } from '../shared/messages.js'
import { fieldsOf } from '../shared/problem.js'
import { FileBudget } from './budget.js'
import { startControls, useColumns } from './controls.js'
import { byId, download, onPress, show } from './dom.js'
import { showFirstRows, showProgress, startFileView } from './file-view.js'
import { showProblem } from './problem-view.js'
import { askAbout, startQuestions } from './questions.js'
import { readReading, resetReading, showFound, startReadingControls } from './reading-controls.js'
import { showKeptReleases } from './releases-view.js'
import { SAMPLE_KEYS, sampleFile } from './sample.js'
import { CHOICE_EPSILON, Session } from './session.js'
import { FileWorker } from './worker-client.js'

const sample = sampleFile()
let file = sample
let worker = new FileWorker(showProgress)
/** How many times a file has been opened. Only the latest is shown. */
let openings = 0
let session: Session | undefined
/** The names that the controls were filled from. They keep their settings if the file is read again with the same. */
let filledFrom: string | undefined

function fillControls(opened: Opened): void {
  const names = JSON.stringify(opened.names)
  if (filledFrom === names) return
  filledFrom = names
  useColumns(opened, file === sample ? SAMPLE_KEYS : new Map())
  askAbout(opened, file === sample)
  // Nothing that was drawn of other columns may stay under this file's name.
  byId('result').hidden = byId('reproduce').hidden = true
}

async function read(): Promise<void> {
  session?.close()
  session = undefined
  if (!worker.isFree) {
    worker.close()
    worker = new FileWorker(showProgress)
  }
  const opening = ++openings
  byId('release-view').ariaBusy = 'true'
  byId('save-sample').hidden = file !== sample
  show('file-name', file.name)
  show('rows', '')
  for (const id of ['file-problem', 'release-problem', 'budget-problem', 'choice-problem']) showProblem(id)
  showProgress()
  try {
    const [opened, budget] = await Promise.all([worker.ask('open', file, readReading()), FileBudget.open(file.name)])
    if (opening !== openings) return
    showFirstRows(opened)
    showFound(opened)
    fillControls(opened)
    byId('workbench').hidden = false
    session = new Session(worker, opened, budget)
    session.preview()
  } catch (error) {
    if (opening !== openings) return
    showFirstRows()
    showFound(undefined)
    showProgress()
    showProblem('file-problem', fieldsOf(error))
    byId('workbench').hidden = byId('reproduce').hidden = true
    byId('release-view').ariaBusy = null
  }
}

function useFile(next: File): void {
  file = next
  filledFrom = undefined
  resetReading()
  read()
}

async function copy(id: string): Promise<void> {
  getSelection()?.selectAllChildren(byId(id))
  // Where the browser refuses, the text is left selected for the user to copy.
  await navigator.clipboard?.writeText(byId(id).textContent ?? '').catch(() => {})
}

export async function startReleaseView(): Promise<void> {
  const preview = (): void => session?.preview()
  // Enter in a field would submit the form.
  byId('release-view').onsubmit = (event) => event.preventDefault()
  startFileView(useFile)
  startReadingControls(read)
  startControls(preview)
  startQuestions(preview)
  for (const id of ['choose-cap', 'choose-bounds']) show(id, `Choose privately, for ε = ${CHOICE_EPSILON}`)
  onPress('sample', () => useFile(sample))
  onPress('save-sample', () => download(sample))
  // Previews are free, so each of several quick clicks draws one.
  byId('again').onclick = preview
  onPress('release', () => session?.release())
  onPress('choose-cap', () => session?.chooseCap())
  onPress('choose-bounds', () => session?.chooseBounds())
  onPress('renew', () => session?.renewBudget())
  for (const id of ['code', 'command']) onPress(`copy-${id}`, () => copy(id))
  useFile(sample)
  await showKeptReleases()
}
