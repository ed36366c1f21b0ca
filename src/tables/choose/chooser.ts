import { LaplaceError } from '../../base/errors.js'
import type { HistogramRecords } from '../../columns/records.js'
import { Intake, type Target, withFill } from '../../columns/target.js'

/** A private choice that is still taking records. Only the choice can be read from it. */
export interface Chooser<Choice> {
  /** Takes in a batch of records, as a histogram does. If it throws, nothing of the batch was taken in. */
  add(records: HistogramRecords): this
  /** Charges the budget and chooses. A second call returns the same choice and spends nothing. */
  release(): Choice
}

/** How to choose from some true counts, whether they were made here or in a database. It holds no data. */
export interface ChoiceRule<Truth, Choice> {
  /** An empty counter, for records in memory. */
  newCounter(): Counter<Truth>
  /** Charges the budget, unless the entropy source is broken. */
  charge(): void
  /** Draws the noise. The charge must come first. */
  choose(truth: Truth): Choice
}

/** The secret state of a choice in memory. */
interface Counter<Truth> extends Target {
  total(): Truth
}

/** Counts records, and then chooses with one charge. `owner` names the function, for errors. */
export function chooseOnce<Truth, Choice>(owner: string, rule: ChoiceRule<Truth, Choice>): Chooser<Choice> {
  let counter: Counter<Truth> | undefined = rule.newCounter()
  let isCharged = false
  let choice: Choice
  const intake = new Intake(owner, () => {
    if (counter !== undefined) return counter
    const message = `This ${owner} has been released. Make a new one, which spends epsilon anew.`
    throw new LaplaceError('ALREADY_RELEASED', message)
  })
  const chooser: Chooser<Choice> = {
    add(records: HistogramRecords): Chooser<Choice> {
      intake.add(records)
      return chooser
    },
    release(): Choice {
      if (counter === undefined) return choice
      intake.checkWhole()
      const truth = counter.total()
      // A release that failed showed nothing, so the next try is the same one release.
      if (!isCharged) rule.charge()
      isCharged = true
      choice = Object.freeze(rule.choose(truth))
      counter = undefined
      return choice
    },
  }
  return Object.freeze(withFill(chooser, intake.fill))
}
