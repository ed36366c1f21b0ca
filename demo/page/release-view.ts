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
let worker: FileWorker | undefined
let session: Session | undefined
/** What the controls were last filled from. They keep their settings if a file is read again with the same columns. */
let filledFrom: { file: File; names: string } | undefined

function fillControls(opened: Opened): void {
  const names = JSON.stringify(opened.names)
  if (filledFrom?.file === file && filledFrom.names === names) return
  filledFrom = { file, names }
  useColumns(opened, file === sample ? SAMPLE_KEYS : new Map())
  askAbout(opened, file === sample)
  // Nothing that was drawn of other columns may stay under this file's name.
  byId('result').hidden = byId('reproduce').hidden = true
}

async function read(): Promise<void> {
  session?.close()
  worker?.close()
  session = undefined
  const own = new FileWorker(showProgress)
  worker = own
  byId('release-view').ariaBusy = 'true'
  byId('save-sample').hidden = file !== sample
  show('file-name', file.name)
  show('rows', '')
  for (const id of ['file-problem', 'release-problem', 'budget-problem', 'choice-problem']) showProblem(id)
  showProgress()
  try {
    const [opened, budget] = await Promise.all([own.ask('open', file, readReading()), FileBudget.open(file.name)])
    if (worker !== own) return
    showFirstRows(opened)
    showFound(opened)
    fillControls(opened)
    byId('workbench').hidden = false
    session = new Session(own, opened, budget)
    session.preview()
  } catch (error) {
    if (worker !== own) return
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
