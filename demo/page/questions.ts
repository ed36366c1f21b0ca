// Asks about the two mistakes that would void the guarantee, and that no reader can rule out.
import type { Opened } from '../shared/messages.js'
import type { Settings } from '../shared/settings.js'
import { useCounts } from './controls.js'
import { countsIn } from './counted-table.js'
import { byId, onPress, show } from './dom.js'

let countsColumn: string | undefined
let isCountedAnswered = false
let isUnitAnswered = false

/** Nothing is asked about the sample, whose rows are known to be people. */
export function askAbout(opened: Opened, isSample: boolean): void {
  const { column, isLikely } = countsIn(opened)
  countsColumn = column
  isCountedAnswered = isSample || !isLikely
  isUnitAnswered = isSample
  show('counts-column', countsColumn ?? '')
}

/** Shows the question that is open under these settings, and says whether there is one. */
export function showQuestion({ statistic, columns }: Settings): boolean {
  const isCounted = statistic === 'counted'
  const asksCounted = !isCountedAnswered && !isCounted
  const asksUnit = !asksCounted && !isUnitAnswered && !isCounted && columns.unit === undefined
  byId('ask-counted').hidden = !asksCounted
  byId('ask-unit').hidden = !asksUnit
  return asksCounted || asksUnit
}

/** The button that was pressed is hidden by its answer, so each answer says where the focus goes. */
export function startQuestions(onAnswer: () => void): void {
  for (const id of ['is-counted', 'is-many']) {
    onPress(id, () => {
      useCounts(countsColumn)
      byId('value').focus()
    })
  }
  onPress('not-counted', () => {
    isCountedAnswered = true
    onAnswer()
    byId(byId('ask-unit').hidden ? 'epsilon' : 'is-person').focus()
  })
  onPress('is-person', () => {
    isUnitAnswered = true
    onAnswer()
    byId('epsilon').focus()
  })
  onPress('not-person', () => {
    show('choice', 'Under “Protect”, choose the column that names the person.')
    byId('unit').focus()
  })
}
