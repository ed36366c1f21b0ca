import type { Target } from '../../columns/target.js'
import { once, type TakesRecords } from '../once.js'
import { frozenWith } from '../release/report.js'

/** A private choice that is still taking records. Only the choice can be read from it. */
export interface Chooser<Choice> extends TakesRecords {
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
  const chooser = {}
  const { methods } = once(chooser, rule.newCounter(), {
    noun: owner,
    charge: rule.charge,
    release(counter, pay) {
      const truth = counter.total()
      pay()
      return Object.freeze(rule.choose(truth))
    },
  })
  return frozenWith(chooser, methods)
}
