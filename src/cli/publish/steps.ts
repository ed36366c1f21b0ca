// Stage, charge, publish: the order of the steps, and what a failure in each one leaves.
import { createHash } from 'node:crypto'
import { dirname } from 'node:path'
import { onExit } from 'signal-exit'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { alreadySpent, type Charge, ChargeInDoubt } from '../../budget/journal.js'
import { readLabel, readName } from '../../budget/options.js'
import { reservedBudget } from '../../budget/privacy-budget.js'
import { jsonText } from '../../write/json.js'
import { figure } from '../../write/text.js'
import { ioError } from '../errors.js'
import { LEDGER_FLAGS } from '../ledger/flags.js'
import { checkLimitFlags, type Ledger } from '../ledger/ledger.js'
import type { Destination, FileDestination } from '../output/destination.js'
import { formatOf } from '../output/format.js'
import { paragraph, type Screen } from '../output/terminal.js'
import { deliver } from './deliver.js'
import type { Drawn, Job, PublishFlags, ReadData } from './job.js'
import { clearLeftovers, clearUnpaid } from './leftovers.js'
import { Staging } from './staging.js'

type Published = Omit<Drawn, 'texts'>

/** The flags that may differ between a run and its retry. */
const NOT_IN_PLAN: readonly string[] = [...LEDGER_FLAGS, 'output', 'format', 'diagnostics', 'engine']
const NO_ROOM_CODES = ['ENOSPC', 'EDQUOT', 'EFBIG', 'ENOMEM']

/** With no ledger, staging only makes the files appear whole. */
export async function publishFree(job: Job, destination: FileDestination): Promise<Published> {
  await clearLeftovers(placesFor(destination), destination)
  const data = await job.read(undefined)
  const staging = await Staging.create(placesFor(destination), namesFor(destination))
  return holding(staging, undefined, async () => {
    const drawn = data.draw()
    await orWriteFailure(destination, async () => {
      await staging.write(drawn.texts)
      staging.seal({})
    })
    await deliver(staging, destination)
    return drawn
  })
}

export async function publishCharged(
  job: Job,
  flags: PublishFlags,
  ledger: Ledger,
  stderr: Screen,
): Promise<Published> {
  const { cost, destination } = job
  const id = flags.id === undefined ? undefined : readName('--id', flags.id)
  const label = flags.label === undefined ? undefined : readLabel('--label', flags.label)
  const places = placesFor(destination, ledger)
  const plan = digestOf(job, flags)

  // A retry is the same command again, so it may still have --new-ledger.
  const earlier = id === undefined ? undefined : await ledger.find(id)
  if (earlier) checkLimitFlags(ledger.name, ledger.state.limits, flags)
  else ledger.checkFlags(flags)
  const unpaid = await clearLeftovers(places, destination, { ledger, stderr, retried: earlier?.staged?.token })
  if (earlier) return publishAgain(earlier, plan, places, destination, ledger, stderr)

  // 1. Check that the charge fits, read the data, and take the disk that the release is known to need.
  ledger.checkFits(cost)
  const data = await job.read(reservedBudget(cost))
  const staging = await Staging.create(places, namesFor(destination, flags))
  return holding(staging, stderr, async () => {
    const room = data.room()
    await staging.reserve(room, Buffer.byteLength(JSON.stringify([id, label]))).catch((error) => {
      const bytes = figure(room.reduce((total, one) => total + one))
      const note = `A release that is charged first takes the most room that it can need, here ${bytes} bytes.`
      throw withNote(ioError(`write to ${destination.inWords}`, error), `${note} Nothing was charged.`)
    })

    // 2. Draw, into a folder that only its owner can open.
    const drawn = await drawInto(staging, data, job, ledger)
    await ledger.start()
    const sha256 = await orWriteFailure(destination, () =>
      staging.seal({ ledger: ledger.identity, failure: drawn.failure }),
    )

    // 3. Charge. From here on the files are kept, unless it is certain that nothing was stored.
    staging.keptBecause = inDoubt(id)
    try {
      await ledger.charge({ ...cost, id, label, staged: { token: staging.token, sha256, plan } })
    } catch (error) {
      if (!(error instanceof ChargeInDoubt)) staging.keptBecause = undefined
      throw error
    }

    // 4. Publish.
    staging.keptBecause = paidFor(staging, id)
    await deliver(staging, destination)
    await clearUnpaid(unpaid, ledger)
    return drawn
  })
}

async function drawInto(staging: Staging, data: ReadData, job: Job, ledger: Ledger): Promise<Drawn> {
  try {
    const drawn = data.draw()
    await staging.write(drawn.texts)
    return drawn
  } catch (error) {
    const failure =
      error instanceof RangeError
        ? new LaplaceError('LIMIT_EXCEEDED', `There is no memory for the release: ${error.message}.`, { cause: error })
        : ioError(`write to ${job.destination.inWords}`, error)
    const isOutOfRoom = failure.code === 'LIMIT_EXCEEDED' || NO_ROOM_CODES.includes((error as { code: string }).code)
    if (!isOutOfRoom || !data.rowsDependOnNoise) throw withNote(failure, 'Nothing was charged.')
    // Retrying for free until a draw fits would pick among draws. The files go first, since the ledger needs room too.
    staging.remove()
    await ledger.start()
    await ledger.charge({ ...job.cost, label: 'ran out of room' })
    throw withNote(
      failure,
      'How much room this release takes depends on its noise, so the attempt was charged, though it published ' +
        'nothing. Any --id is still free. Make more room before you run it again.',
    )
  }
}

/** Publishes what an earlier run with this id paid for, if its files are still staged. It reads no data. */
async function publishAgain(
  earlier: Charge,
  plan: string,
  places: readonly string[],
  destination: Destination,
  ledger: Ledger,
  stderr: Screen,
): Promise<Published> {
  const { staged, id, at } = earlier
  const staging = staged && (await Staging.find(places, staged.token))
  if (!staged || !staging) throw alreadySpent(ledger.name, earlier)
  if (staging === 'busy') throw alreadySpent(ledger.name, earlier, ' Another run is publishing its release.')
  if (staged.plan !== plan) {
    staging.close()
    throw alreadySpent(
      ledger.name,
      earlier,
      ` Its release has another plan or other flags, and waits in ${staging.path}.`,
    )
  }
  staging.keptBecause = `It is kept in ${staging.path}.`
  return holding(staging, stderr, async () => {
    const { failure } = await staging.verify(staged.sha256)
    staging.keptBecause = paidFor(staging, id)
    await deliver(staging, destination)
    const text = `The release that was paid for at ${at}, to ${destination.inWords}. No data was read, and nothing more was charged.`
    return { summary: { lines: [['Released', text]] }, failure }
  })
}

/** Runs `work`. However that ends, even by a signal, the files are either removed or kept with a word to say so. */
async function holding(
  staging: Staging,
  stderr: Screen | undefined,
  work: () => Promise<Published>,
): Promise<Published> {
  const letGo = (): void => {
    if (staging.keptBecause === undefined) staging.remove()
    staging.close()
  }
  const stopWatching = onExit(() => {
    if (staging.keptBecause) stderr?.write(paragraph(stderr, 'error: ', `Interrupted. ${staging.keptBecause}`))
    letGo()
  })
  try {
    return await work()
  } catch (error) {
    throw staging.keptBecause ? withNote(error, staging.keptBecause) : error
  } finally {
    letGo()
    stopWatching()
  }
}

function inDoubt(id: string | undefined): string {
  return id === undefined
    ? 'The release is kept. The next run with this ledger says where it is if it was paid for, and removes it if not.'
    : 'The release is kept. Run the same command again: it publishes this release if it was paid for, or else draws anew.'
}

function paidFor(staging: Staging, id: string | undefined): string {
  const kept = `The release was paid for, and is kept in ${staging.filesInWords()}.`
  return id === undefined
    ? `${kept} Copy it from there, and then remove that folder.`
    : `${kept} Run the command again with the same --id to publish it.`
}

function withNote(error: unknown, note: string): LaplaceError {
  const code = error instanceof LaplaceError ? error.code : 'IO_FAILED'
  return new LaplaceError(code, `${messageOf(error)} ${note}`, { cause: error })
}

async function orWriteFailure<Result>(to: Destination, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    throw ioError(`write to ${to.inWords}`, error)
  }
}

/** Where a release is staged, and then any other folder in which a retry looks for it. */
function placesFor({ paths, folder }: Destination, ledger?: Ledger): string[] {
  const beside = paths && (folder ?? dirname(paths[0]))
  return [...new Set([beside, ledger?.home])].filter((place) => place !== undefined)
}

function namesFor(destination: Destination, flags: PublishFlags = {}): string[] {
  return destination.paths ? destination.names.slice() : [`release.${formatOf(flags)}`]
}

function digestOf({ plan, destination }: Job, flags: PublishFlags): string {
  const given = Object.entries(flags).filter(([name]) => !NOT_IN_PLAN.includes(name))
  // The flags are in the order in which they were typed, which means nothing.
  given.sort(([a], [b]) => (a < b ? -1 : 1))
  const form = { format: formatOf(flags), texts: destination.paths?.length ?? 1 }
  const hash = createHash('sha256')
  for (const chunk of jsonText({ plan, flags: Object.fromEntries(given), ...form })) hash.update(chunk)
  return hash.digest('hex')
}
