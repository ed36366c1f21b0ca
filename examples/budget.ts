// A daily report spends from one budget. The ledger remembers across restarts, so the fourth report is refused.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { discreteLaplaceMechanism, LaplaceError, privacyBudget } from 'laplace-dp'
import { fileLedger } from 'laplace-dp/node'

/** Opens and closes everything, as a job that runs once a day would. */
function report(path: string, signUps: number): void {
  const ledger = fileLedger(path)
  try {
    const budget = privacyBudget({ epsilon: 0.3, ledger })
    const released = discreteLaplaceMechanism({ epsilon: 0.1, sensitivity: 1, budget }).release(signUps)
    console.log(`About ${released} sign-ups so far. Spent ${budget.epsilonSpent} of ${budget.epsilon}.`)
  } catch (error) {
    if (!(error instanceof LaplaceError && error.code === 'BUDGET_EXCEEDED')) throw error
    console.log(`Refused. ${error.message}`)
  } finally {
    ledger.close()
  }
}

// A real ledger lives as long as its data does. Deleting it forgets what was spent.
const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-'))
try {
  const path = join(folder, 'sign-ups.ledger')
  for (const signUps of [1204, 1377, 1530, 1698]) report(path, signUps)
  console.log(`\nThe ledger holds charges, and no data:\n${readFileSync(path, 'utf8')}`)
} finally {
  rmSync(folder, { recursive: true })
}
