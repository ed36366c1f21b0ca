// What earlier runs left staged. Nothing is removed unless it is certain that it was not paid for, or was published.
import { existsSync } from 'node:fs'
import type { Charge } from '../../budget/journal.js'
import type { Ledger } from '../ledger/ledger.js'
import type { Destination } from '../output/destination.js'
import { paragraph, type Screen } from '../output/terminal.js'
import { inTurn } from './deliver.js'
import { Staging, sha256Of } from './staging.js'

interface Charged {
  readonly ledger: Ledger
  readonly stderr: Screen
  /** The token of the release that this run is a retry of. */
  readonly retried: string | undefined
}

/**
 * Finishes a folder that a kill left half replaced, removes what dead runs never sealed, and warns of releases that were
 * paid for and are waiting. It gives those whose charge may yet arrive, to pass to `clearUnpaid`.
 */
export async function clearLeftovers(
  places: readonly string[],
  { folder }: Destination,
  charged?: Charged,
): Promise<Staging[]> {
  if (folder !== undefined && existsSync(folder)) await inTurn(folder, charged?.retried, () => {})
  const sealed: Staging[] = []
  const dead = new Set<Staging>()
  for (const staging of Staging.allIn(places)) {
    const lock = staging.isOfThisHost ? await staging.lock(0) : 'impossible'
    if (lock === 'busy') continue
    if (lock === 'held') dead.add(staging)
    try {
      const manifest = staging.readManifest()
      if (manifest?.ledger !== undefined) {
        if (charged?.ledger.exists && manifest.ledger === sha256Of(charged.ledger.identity)) sealed.push(staging)
      } else if (lock === 'held' && (manifest === undefined || staging.publishingTo === undefined)) staging.remove()
    } finally {
      staging.close()
    }
  }
  if (charged === undefined || sealed.length === 0) return []

  const { ledger, stderr, retried } = charged
  const charges = await chargesByToken(ledger)
  for (const staging of sealed) {
    const charge = charges.get(staging.token)
    if (charge && staging.token !== retried)
      stderr.write(paragraph(stderr, 'warning: ', waitingInWords(staging, charge)))
  }
  const uncharged = sealed.filter((staging) => !charges.has(staging.token))
  if (!ledger.isExclusive) return uncharged.filter((staging) => dead.has(staging))
  for (const staging of uncharged) staging.remove()
  return []
}

/**
 * Call it once this run's own charge is stored. Until then, a dead run's charge may still be on its way to the server.
 * Afterwards every position that it could have asked for is taken, so a charge that is not in the ledger never will be.
 */
export async function clearUnpaid(stagings: readonly Staging[], ledger: Ledger): Promise<void> {
  if (stagings.length === 0) return
  // The run has published, so it does not fail for this. The next one tries again.
  const charges = await chargesByToken(ledger).catch(() => undefined)
  for (const staging of stagings) if (charges && !charges.has(staging.token)) staging.remove()
}

async function chargesByToken(ledger: Ledger): Promise<Map<string | undefined, Charge>> {
  return new Map((await ledger.history()).map(({ charge }) => [charge.staged?.token, charge]))
}

function waitingInWords(staging: Staging, { id, at }: Charge): string {
  const remedy =
    id === undefined
      ? 'Copy it from there, and then remove that folder.'
      : `Run its command again, with --id ${JSON.stringify(id)}, to publish it.`
  return `A release that was paid for at ${at} is still kept in ${staging.filesInWords()}. ${remedy}`
}
