// Reads what a ledger file has spent. It takes no lock and writes nothing, so it works while a run holds the file.
import { closeSync, openSync } from 'node:fs'
import type { PrivacyBudget } from '../../base/spending.js'
import type { AccountEntry, Amounts } from '../../budget/account-record.js'
import type { LedgerEntry } from '../../budget/entries.js'
import { orIoFailure, resolveLinks } from '../../budget/ledger/file-ledger.js'
import { checkExists } from '../../budget/ledger/ledger-file.js'
import { damaged, readLedgerFile } from '../../budget/ledger/ledger-format.js'
import { Allowance } from '../../budget/privacy-budget.js'
import { amountOf } from '../../budget/units.js'
import { Loads } from '../../server/loads.js'
import { fromAnswerEntry } from '../../server/memory.js'

/** Only the command notes the time `at` in a file. */
export type ShownCharge = Amounts & Partial<AccountEntry>

export interface LedgerStatus extends PrivacyBudget {
  /** For a query server, whose `epsilonSpent` is that of the cell that has had the most. */
  readonly cells?: number
  readonly dataset?: string | undefined
  readonly entries: readonly ShownCharge[]
}

interface Replay {
  add(entry: LedgerEntry): boolean
  status(): LedgerStatus
}

export function readLedgerStatus(path: string): LedgerStatus {
  return orIoFailure('read', path, () => {
    checkExists(resolveLinks(path))
    const file = openSync(path, 'r')
    try {
      let replay!: Replay
      const start = ({ owner, cells, epsilon, delta }: LedgerEntry): void => {
        if (owner === 'privacyBudget') replay = replayBudget(Number(epsilon), Number(delta))
        else if (owner === 'queryServer') replay = replayServer(Number(cells), Number(epsilon))
        else throw damaged(path, 'line 3 names no known owner')
      }
      const { dataset } = readLedgerFile(file, path, start, (entry) => replay.add(entry))
      return { dataset, ...replay.status() }
    } finally {
      closeSync(file)
    }
  })
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)

function replayBudget(epsilon: number, delta: number): Replay {
  const entries: ShownCharge[] = []
  const [epsilons, deltas] = [new Allowance('epsilon', epsilon), new Allowance('delta', delta)]
  return {
    add(entry) {
      if (!epsilons.restore(entry.epsilon) || !deltas.restore(entry.delta)) return false
      const cost = {
        epsilon: amountOf(entry.epsilon as number, epsilon),
        delta: amountOf(entry.delta as number, delta),
      }
      entries.push({ id: textOf(entry.id), label: textOf(entry.label), ...cost, at: textOf(entry.at) })
      return true
    },
    status: () => ({ epsilon, delta, epsilonSpent: epsilons.spent, deltaSpent: deltas.spent, entries }),
  }
}

function replayServer(cells: number, epsilon: number): Replay {
  const entries: ShownCharge[] = []
  const loads = new Loads(cells)
  return {
    add(entry) {
      if (fromAnswerEntry(entry)) return true
      if (!loads.restore(entry)) return false
      const most = [entry.units as number | number[]].flat().reduce((a, b) => Math.max(a, b))
      const label = cellsInWords(entry.spans as number[] | undefined)
      entries.push({ label, epsilon: amountOf(most, epsilon), delta: 0 })
      return true
    },
    status() {
      const epsilonSpent = amountOf(loads.largest, epsilon)
      return { epsilon, delta: 0, epsilonSpent, deltaSpent: 0, cells, entries }
    },
  }
}

function cellsInWords(spans: readonly number[] | undefined): string {
  if (spans === undefined) return 'a weighted sum'
  return spans.length === 2 ? `cells ${spans[0]} to ${spans[1] - 1}` : `${spans.length / 2} runs of cells`
}
