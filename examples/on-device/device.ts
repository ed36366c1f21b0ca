// Runs on each user's device. The true answer never leaves it.
import { type BudgetStore, budgetAccount, discreteLaplaceMechanism, privacyBudget, sensitivity } from 'laplace-dp'

export const ANSWERS: readonly string[] = ['light', 'dark', 'system', 'high contrast']

/** All that one device may give away in a day: two reports. */
export const DAILY_EPSILON = 4

// The server sees who reports, so what is hidden is one answer against another: two cells change, by 1 each.
export const REPORT = { epsilon: 2, sensitivity: sensitivity.histogram({ neighbours: 'replace' }) }

/** The noise of a report. A mechanism with a budget has a slightly wider scale, so this one has a budget too. */
export const { noise } = discreteLaplaceMechanism({ ...REPORT, budget: privacyBudget({ epsilon: REPORT.epsilon }) })

/**
 * Every call spends ε anew, and rejects once the day's is gone or if the charge cannot be stored. To retry a failed
 * upload, send the same report again.
 */
export async function noisyReport(answer: string, store: BudgetStore): Promise<number[]> {
  const today = new Date().toISOString().slice(0, 10)
  const account = await budgetAccount({ store, name: `reports/${today}`, epsilon: DAILY_EPSILON })
  const budget = await account.reserve({ epsilon: REPORT.epsilon, label: 'theme' })
  return discreteLaplaceMechanism({ ...REPORT, budget }).release(
    ANSWERS.map((candidate) => Number(candidate === answer)),
  )
}

export async function send(report: number[], server: string): Promise<void> {
  const response = await fetch(new URL('report', server), { method: 'POST', body: JSON.stringify(report) })
  if (!response.ok) throw new Error(`The server refused the report: ${await response.text()}`)
}
