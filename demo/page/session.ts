// One open file: its previews, which cost nothing, and its releases and private choices, which its budget pays for.
// What is paid for is drawn first, so that a fault in the file costs nothing, and is shown only once the charge is stored.
import { LaplaceError } from 'laplace-dp'
import type { Drawn, Opened } from '../shared/messages.js'
import { fieldsOf, type ProblemFields } from '../shared/problem.js'
import { deltaOf, type Settings } from '../shared/settings.js'
import type { FileBudget } from './budget.js'
import { showBudget } from './budget-view.js'
import { checkColumns, checkSettings, readSettings, setControl, showControls } from './controls.js'
import { byId, formatNumber, setEnabled, show } from './dom.js'
import { showProgress } from './file-view.js'
import { showProblem } from './problem-view.js'
import { showQuestion } from './questions.js'
import { addRelease } from './releases-view.js'
import { showResult, summaryOf } from './result-view.js'
import { codeFor, commandFor } from './snippets.js'
import type { FileWorker } from './worker-client.js'

/** What one private choice of the cap or of the bounds costs. */
export const CHOICE_EPSILON = 0.2

function problemOf(error: unknown): ProblemFields {
  const isUsedUp = error instanceof LaplaceError && error.code === 'BUDGET_EXCEEDED'
  return isUsedUp ? { message: 'The budget has too little left, so nothing was spent.' } : fieldsOf(error)
}

export class Session {
  private isClosed = false
  private isPreviewStale = false
  /** The work in hand. Each piece waits for the last, so that a late preview cannot paint over a release. */
  private work: Promise<void> = Promise.resolve()
  private piecesInHand = 0
  /** Whether a release is under way or on show. Until the next preview, a second press spends nothing. */
  private isReleased = false
  /** The private choices that were paid for, by all that they depend on. Asking again spends nothing. */
  private readonly choices = new Map<string, unknown>()

  constructor(
    private readonly worker: FileWorker,
    private readonly opened: Opened,
    private readonly budget: FileBudget,
  ) {}

  close(): void {
    this.isClosed = true
  }

  /** Changes that come while the worker is busy are merged into one preview, of the latest settings. */
  preview(): void {
    const settings = readSettings()
    showControls(settings)
    showQuestion(settings)
    show('choice', '')
    show('release', `Release, and spend ε = ${settings.epsilon}`)
    this.setReleased(false)
    if (this.isPreviewStale) return
    this.isPreviewStale = true
    this.inTurn('release-problem', async () => {
      this.isPreviewStale = false
      const latest = readSettings()
      try {
        checkSettings(latest)
        this.showDraw(await this.worker.ask('preview', latest), latest, false)
      } catch (error) {
        if (!this.isClosed) byId('result').hidden = byId('reproduce').hidden = true
        throw error
      }
    })
  }

  /** The noise is drawn anew, so that nobody can pick a preview that lies close to the truth. */
  release(): void {
    if (this.isReleased) return
    this.setReleased(true)
    const settings = readSettings()
    this.inTurn('budget-problem', async () => {
      try {
        checkAnswered(settings)
        checkSettings(settings)
        const published = await this.worker.ask('publish', settings)
        await this.budget.spend(settings.epsilon, deltaOf(settings), 'release')
        const summary = summaryOf(published, settings, this.opened.fileName)
        await addRelease({
          time: new Date().toISOString(),
          statistic: settings.statistic,
          summary,
          json: published.json,
        })
        if (!this.isClosed) this.showDraw(published, settings, true)
      } catch (error) {
        this.setReleased(false)
        throw error
      }
    })
  }

  chooseCap(): void {
    const settings = readSettings()
    const { columns, publicKeys, epsilon } = settings
    this.inTurn('choice-problem', async () => {
      const cap = await this.choose('cap', settings, [columns.key, columns.unit, publicKeys, epsilon], () =>
        this.worker.ask('chooseCap', settings, CHOICE_EPSILON),
      )
      setControl('cap', cap)
      show('choice', `A cap of ${formatNumber(cap)} was chosen, for ε = ${CHOICE_EPSILON}.`)
    })
  }

  chooseBounds(): void {
    const settings = readSettings()
    this.inTurn('choice-problem', async () => {
      const bounds = await this.choose('bounds', settings, [settings.columns, settings.publicKeys], () =>
        this.worker.ask('chooseBounds', settings, CHOICE_EPSILON),
      )
      if (!bounds) {
        const advice = 'Type values that you know without the data.'
        return show(
          'choice',
          `There are too few people to say, and finding that out spent ε = ${CHOICE_EPSILON}. ${advice}`,
        )
      }
      setControl('lower', bounds.lower)
      setControl('upper', bounds.upper)
      show('choice', `The lowest and the highest value were chosen, for ε = ${CHOICE_EPSILON}.`)
    })
  }

  renewBudget(): void {
    this.inTurn('budget-problem', () => this.budget.renew())
    byId('release').focus()
  }

  private async choose<Choice>(
    label: string,
    settings: Settings,
    dependsOn: unknown[],
    draw: () => Promise<Choice>,
  ): Promise<Choice> {
    checkAnswered(settings)
    checkColumns(settings)
    const subject = JSON.stringify([label, dependsOn])
    if (!this.choices.has(subject)) {
      const choice = await draw()
      await this.budget.spend(CHOICE_EPSILON, 0, label)
      this.choices.set(subject, choice)
    }
    return this.choices.get(subject) as Choice
  }

  private setReleased(isReleased: boolean): void {
    if (this.isClosed) return
    this.isReleased = isReleased
    setEnabled('release', !isReleased)
  }

  /** Shows under `problemId` any error that `action` throws. The failure of an earlier press goes away. */
  private inTurn(problemId: string, action: () => Promise<void>): void {
    this.piecesInHand++
    byId('release-view').ariaBusy = 'true'
    this.work = this.work.then(async () => {
      if (this.isClosed) return
      const problem = await action().then(() => undefined, problemOf)
      if (this.isClosed) return
      for (const id of ['budget-problem', 'choice-problem']) showProblem(id)
      showProblem(problemId, problem)
      showProgress()
      const settings = readSettings()
      await showBudget(this.budget, settings.epsilon, deltaOf(settings)).catch((error) =>
        showProblem('budget-problem', { message: `${problemOf(error).message} Reload the page.` }),
      )
      if (--this.piecesInHand === 0 && !this.isClosed) byId('release-view').ariaBusy = null
    })
  }

  private showDraw(drawn: Drawn, settings: Settings, isReleased: boolean): void {
    showResult(drawn, settings, isReleased)
    show('code', codeFor(this.opened, settings))
    show('command', commandFor(this.opened, settings))
    byId('result').hidden = byId('reproduce').hidden = false
  }
}

function checkAnswered(settings: Settings): void {
  if (showQuestion(settings)) throw new Error('First answer the question about what a row is. Nothing was spent.')
}
