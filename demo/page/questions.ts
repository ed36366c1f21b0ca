// Asks about the two mistakes that would void the guarantee, and that no reader can rule out.
import type { Opened } from '../shared/messages.js'
import type { Settings } from '../shared/settings.js'
import { setControl } from './controls.js'
import { byId, onPress, show } from './dom.js'

const NAMES_A_COUNT =
  /^(n|num|number|total)$|(^|[^a-z])(counts?|cnt|freq|frequency|population|people|persons|users|visitors)($|[^a-z])/i
const NAMES_A_PERSON = /(^|[^a-z])(id|user|e?mail|name|person|patient|customer)/i

let countsColumn: string | undefined
let isCountedAnswered = false
let isUnitAnswered = false

/** A column of whole numbers that is named as a count, or that stands beside a single column of distinct keys. */
function likelyCounts({ names, firstRows }: Opened): string | undefined {
  const whole = names.filter((_, place) => firstRows.every((row) => /^\d[\d,. ]*$/.test(row[place])))
  const named = whole.find((name) => NAMES_A_COUNT.test(name))
  if (named !== undefined || names.length !== 2 || NAMES_A_PERSON.test(names[0])) return named
  const hasDistinctKeys = new Set(firstRows.map(([key]) => key)).size === firstRows.length
  return hasDistinctKeys && whole.includes(names[1]) ? names[1] : undefined
}

/** Nothing is asked about the sample, whose rows are known to be people. */
export function askAbout(opened: Opened, isSample: boolean): void {
  countsColumn = likelyCounts(opened)
  isCountedAnswered = isSample || countsColumn === undefined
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
  onPress('is-counted', () => {
    setControl('value', countsColumn ?? '')
    setControl('statistic', 'counted')
    byId('cap').focus()
  })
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
