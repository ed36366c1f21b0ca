// One open file: its previews, which cost nothing, and its releases and private choices, which its budget pays for.
import { LaplaceError } from 'laplace-dp'
import type { Drawn, Opened, Published } from '../shared/messages.js'
import { deltaOf, measureName, type Settings } from '../shared/settings.js'
import type { FileBudget } from './budget.js'
import { showBudget } from './budget-view.js'
import { checkColumns, checkSettings, readSettings, setControl, showControls } from './controls.js'
import { byId, counted, download, formatNumber, show } from './dom.js'
import { showProgress } from './file-view.js'
import { inPlainWords } from './plain-words.js'
import { showQuestion } from './questions.js'
import { showResult } from './result-view.js'
import { codeFor, commandFor } from './snippets.js'
import type { FileWorker } from './worker-client.js'

/** What one private choice of the cap or of the bounds costs. */
export const CHOICE_EPSILON = 0.2

function wordsFor(error: unknown): string {
  const isUsedUp = error instanceof LaplaceError && error.code === 'BUDGET_EXCEEDED'
  return isUsedUp ? 'The budget has too little left, so nothing was spent.' : inPlainWords((error as Error).message)
}

export class Session {
  private isClosed = false
  private isPreviewStale = false
  /** The work in hand. Each piece waits for the last, so that a late preview cannot paint over a release. */
  private work: Promise<void> = Promise.resolve()
  private piecesInHand = 0
  private isSpending = false
  private published: Published | undefined
  private publishedName = ''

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
    show('release', `Release, and spend ε = ${settings.epsilon}`)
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
    this.spend('budget-problem', async (settings) => {
      checkSettings(settings)
      await this.worker.ask('preview', settings)
      await this.budget.spend(settings.epsilon, deltaOf(settings), 'release')
      const published = await this.worker.ask('publish', settings)
      this.published = published
      // The time tells releases apart. No name comes from the file, whose name or first line may be private.
      this.publishedName = `release-${settings.statistic}-${new Date().toISOString().replace(/[-:.]/g, '')}`
      this.showDraw(published, settings, true)
      const size = published.keysReleased > 0 ? counted(published.keysReleased, 'row') : 'no rows, as no key had enough'
      show(
        'published',
        `Your last release, the ${measureName(settings)} by “${settings.columns.key}” at ε = ${settings.epsilon}, has ${size}.`,
      )
      byId('downloads').hidden = false
    })
  }

  chooseCap(): void {
    this.spend('choice', async (settings) => {
      await this.payForChoice(settings, 'cap')
      const cap = await this.worker.ask('chooseCap', settings, CHOICE_EPSILON)
      setControl('cap', cap)
      return `A cap of ${formatNumber(cap)} was chosen, for ε = ${CHOICE_EPSILON}.`
    })
  }

  chooseBounds(): void {
    this.spend('choice', async (settings) => {
      await this.payForChoice(settings, 'bounds')
      const bounds = await this.worker.ask('chooseBounds', settings, CHOICE_EPSILON)
      if (!bounds) return 'There are too few people to say. Type values that you know without the data.'
      setControl('lower', bounds.lower)
      setControl('upper', bounds.upper)
      return `The lowest and the highest value were chosen, for ε = ${CHOICE_EPSILON}.`
    })
  }

  renewBudget(): void {
    this.inTurn('budget-problem', () => this.budget.renew())
    byId('release').focus()
  }

  download(format: 'csv' | 'json'): void {
    if (this.published) download(`${this.publishedName}.${format}`, this.published[format])
  }

  private async payForChoice(settings: Settings, label: string): Promise<void> {
    checkColumns(settings)
    await this.worker.ask('check', settings)
    await this.budget.spend(CHOICE_EPSILON, 0, label)
  }

  /** A second press, while the first is being served, spends nothing. */
  private spend(messageId: string, action: (settings: Settings) => Promise<unknown>): void {
    if (this.isSpending) return
    this.isSpending = true
    const settings = readSettings()
    this.inTurn(messageId, async () => {
      try {
        if (showQuestion(settings)) throw new Error('First answer the question about what a row is.')
        return await action(settings)
      } finally {
        this.isSpending = false
      }
    })
  }

  /** Shows under `messageId` the error that `action` throws, or any text that it gives. */
  private inTurn(messageId: string, action: () => Promise<unknown>): void {
    this.piecesInHand++
    byId('release-view').ariaBusy = 'true'
    this.work = this.work.then(async () => {
      if (this.isClosed) return
      const message = await action().catch(wordsFor)
      if (this.isClosed) return
      show('budget-problem', '')
      show(messageId, typeof message === 'string' ? message : '')
      showProgress()
      const settings = readSettings()
      await showBudget(this.budget, settings.epsilon, deltaOf(settings)).catch((error) =>
        show('budget-problem', `${wordsFor(error)} Reload the page.`),
      )
      if (--this.piecesInHand === 0 && !this.isClosed) byId('release-view').ariaBusy = null
    })
  }

  private showDraw(drawn: Drawn, settings: Settings, isReleased: boolean): void {
    showResult(drawn, settings, isReleased)
    show('code', codeFor(this.opened, settings, drawn.isPlain))
    show('command', commandFor(this.opened, settings))
    byId('result').hidden = byId('reproduce').hidden = false
  }
}
