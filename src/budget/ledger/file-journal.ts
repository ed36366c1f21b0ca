// A budget's ledger file as a journal, so that the command charges a file just as it does an account.
import { statSync } from 'node:fs'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { Balance } from '../balance.js'
import type { LedgerEntry, Replay } from '../entries.js'
import { type AccountState, balanceOf, type Charge, ChargeInDoubt, type Journal, openingOf } from '../journal.js'
import { storedLimits } from '../limits.js'
import { MAX_UNITS } from '../units.js'
import { checkOwner, lockLedger, orIoFailure, resolveLinks } from './file-ledger.js'
import { createLedger, isAbsent, LedgerFile } from './ledger-file.js'
import { attempt } from './lock.js'

const OWNER = 'privacyBudget'

export interface FileJournal extends Journal {
  /** With its links followed. */
  readonly path: string
  close(): void
}

/** Replays a budget's ledger into `states`, from its opening on. */
export function replayInto(states: AccountState[], settings: LedgerEntry): Replay | undefined {
  const limits = storedLimits(settings)
  if (limits === undefined) return undefined
  const balance = new Balance('the ledger', limits, MAX_UNITS)
  const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
  states.push(openingOf(limits))
  return (entry) => {
    const [id, label, at] = [entry.id, entry.label, entry.at].map(textOf)
    const staged = entry.staged as Charge['staged']
    if (!balance.restore(entry)) return false
    states.push({ limits, ...balance.totals, charge: { ...balance.amountsOf(entry), id, label, at, staged } })
    return true
  }
}

/** Holds the ledger's lock until `close`. If there is no file, the journal is empty, and its opening makes one. */
export function fileJournal(givenPath: string): FileJournal {
  const path = orIoFailure('open', givenPath, () => resolveLinks(givenPath))
  const name = `the ledger ${path}`
  const states: AccountState[] = []
  const open = (): LedgerFile =>
    new LedgerFile(path, (settings) => {
      checkOwner(path, settings, OWNER)
      return replayInto(states, settings)
    })
  const unlock = lockLedger(path)
  let file: LedgerFile | undefined
  try {
    file = orIoFailure('open', path, () => (isAbsent(path) ? undefined : open()))
  } catch (error) {
    unlock()
    throw error
  }

  function appendCharge(to: LedgerFile, { charge: { epsilon, delta, ...notes } }: AccountState): void {
    const cost = balanceOf(name, states[states.length - 1]).costOf(epsilon, delta)
    const sizeBefore = orIoFailure('write to', path, () => statSync(path).size)
    try {
      to.append({ ...cost, ...notes })
    } catch (cause) {
      let isTakenBack = false
      attempt(() => {
        isTakenBack = statSync(path).size === sizeBefore
      })
      if (!isTakenBack) throw new ChargeInDoubt(name, messageOf(cause).replace(/\.$/, ''), cause)
      if (cause instanceof LaplaceError) throw cause
      throw new LaplaceError('IO_FAILED', `Cannot write to ${name}: ${messageOf(cause)}. Nothing was charged.`, {
        cause,
      })
    }
  }

  return {
    name,
    path,
    async append(state) {
      if (state.charges !== states.length) return false
      if (file === undefined) {
        orIoFailure('start', path, () => {
          if (isAbsent(path)) createLedger(path, { owner: OWNER, ...state.limits })
          else throw new Error('something else has made a file there')
          file = open()
        })
      } else {
        appendCharge(file, state)
        states.push(state)
      }
      return true
    },
    last: async () => states.at(-1),
    find: async (id) => states.find(({ charge }) => charge.id === id),
    list: async () => states,
    close() {
      // Every write was synced, so a failure to close loses nothing.
      attempt(() => file?.close())
      unlock()
    },
  }
}
