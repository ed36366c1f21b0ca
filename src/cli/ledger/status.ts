// What a ledger has spent, and what is left.
import { closeSync, openSync } from 'node:fs'
import { statusOf } from '../../budget/account.js'
import type { LedgerEntry, Replay } from '../../budget/entries.js'
import type { AccountState, Charge } from '../../budget/journal.js'
import { replayInto } from '../../budget/ledger/file-journal.js'
import { checkExists, orIoFailure, resolveLinks } from '../../budget/ledger/file-ledger.js'
import { readLedgerFile } from '../../budget/ledger/ledger-format.js'
import type { Limits } from '../../budget/limits.js'
import { amountLeft, amountOf, UNITS_IN_LIMIT } from '../../budget/units.js'
import { Loads } from '../../server/loads.js'
import { replayEntry } from '../../server/query-server.js'
import type { LedgerFlags } from './flags.js'
import { checkLimitFlags, Ledger } from './ledger.js'
import { accountOf } from './url.js'

type Spending = Limits & {
  readonly epsilonSpent: number
  readonly deltaSpent: number
  /** For a query server, whose `epsilonSpent` is that of the cell that has had the most. */
  readonly cells?: number
  readonly dataset?: string | undefined
  readonly entries: readonly Charge[]
}

/** What is left is a number of releases in a series, and otherwise an ε and a δ. */
export type LedgerStatus = Spending & {
  readonly releasesLeft?: number
  readonly epsilonLeft?: number
  readonly deltaLeft?: number
}

/** Reads the ledger, and starts it first if the flags say so. */
export async function ledgerStatus(flags: LedgerFlags & { readonly ledger: string }): Promise<LedgerStatus> {
  if (accountOf(flags.ledger, flags.account) === undefined && !flags.newLedger) {
    const spending = readWithoutLock(flags.ledger)
    checkLimitFlags(`the ledger ${flags.ledger}`, spending, flags)
    return withWhatIsLeft(spending)
  }
  return Ledger.use(flags, async (ledger) => {
    ledger.checkFlags(flags)
    await ledger.start()
    return withWhatIsLeft(spendingOf(await ledger.history()))
  })
}

function spendingOf(states: readonly AccountState[]): Spending {
  return { ...states[0].limits, ...statusOf(states) }
}

function withWhatIsLeft({ entries, ...totals }: Spending): LedgerStatus {
  const leftOf = (limit: number, spent: number): number =>
    limit === 0 ? 0 : amountLeft((1 - spent / limit) * UNITS_IN_LIMIT, limit)
  const left = totals.each
    ? { releasesLeft: totals.releases - entries.length }
    : { epsilonLeft: leftOf(totals.epsilon, totals.epsilonSpent), deltaLeft: leftOf(totals.delta, totals.deltaSpent) }
  return { ...totals, ...left, entries }
}

/** It writes nothing, so it works while a run or a query server holds the file. */
function readWithoutLock(path: string): Spending {
  return orIoFailure('read', path, () => {
    checkExists(resolveLinks(path), 'Check its path, or start a fresh budget with --new-ledger and --budget.')
    const file = openSync(path, 'r')
    try {
      const states: AccountState[] = []
      let server: ServerReplay | undefined
      const { dataset } = readLedgerFile(file, path, (settings) => {
        if (settings.owner === 'privacyBudget') return replayInto(states, settings)
        if (settings.owner === 'queryServer') server = replayServer(settings)
        return server?.replay
      })
      return server ? { dataset, ...server.spending() } : spendingOf(states)
    } finally {
      closeSync(file)
    }
  })
}

interface ServerReplay {
  readonly replay: Replay
  spending(): Spending
}

function replayServer(settings: LedgerEntry): ServerReplay {
  const [cells, epsilon] = [Number(settings.cells), Number(settings.epsilon)]
  const entries: Charge[] = []
  const loads = new Loads(cells)
  return {
    replay(entry) {
      if (!replayEntry(entry, loads)) return false
      if (entry.units === undefined) return true
      const most = [entry.units as number | number[]].flat().reduce((a, b) => Math.max(a, b))
      const label = cellsInWords(entry.spans as number[] | undefined)
      entries.push({ label, epsilon: amountOf(most, epsilon), delta: 0 })
      return true
    },
    spending() {
      const epsilonSpent = amountOf(loads.largest, epsilon)
      return { epsilon, delta: 0, epsilonSpent, deltaSpent: 0, cells, entries }
    },
  }
}

function cellsInWords(spans: readonly number[] | undefined): string {
  if (spans === undefined) return 'a weighted sum'
  return spans.length === 2 ? `cells ${spans[0]} to ${spans[1] - 1}` : `${spans.length / 2} runs of cells`
}
