// What choose-cap and choose-bounds share: their flags for the input, the two engines, and the output.

import type { Command } from 'commander'
import type { PrivacyBudget } from '../../base/spending.js'
import { checkReading } from '../../read/read-files.js'
import type { ChoiceRule } from '../../tables/choose/chooser.js'
import { guaranteeInWords, type Line } from '../../write/in-words.js'
import { addInputFlags, type InputFlags } from '../flags.js'
import { keptFiles, type Read, readSource, type Source } from '../input/source.js'
import { addLedgerFlags, type LedgerFlags } from '../ledger/flags.js'
import { standardOutput } from '../output/destination.js'
import type { Drawn, ReadData } from '../publish/job.js'
import { publish } from '../publish/publish.js'
import { addEngineFlag, type EngineFlags } from '../release/engine.js'
import type { Session } from '../session.js'

export interface ChoiceFlags extends InputFlags, EngineFlags, LedgerFlags {
  readonly epsilon: number
  readonly unit?: string
}

/** One of the library's choosers, with its options checked. */
export interface ChoiceJob<Rule extends ChoiceRule<Truth, Choice>, Truth, Choice> {
  /** As in a `Job`. */
  readonly plan: object
  readonly keyFiles: readonly string[]
  rule(budget: PrivacyBudget | undefined): Rule
  /** The true counts, under --engine duckdb. */
  countInDuckdb(rule: Rule, read: Read): Promise<Truth>
  /** The flags to pass on and the choice in words, or else why there is none. */
  describe(choice: Choice): { flags: string; lines: Line[] } | { failure: string }
}

/** More bytes than any choice's flags take. */
const FLAGS_ROOM = 256

export function addChoiceFlags(command: Command): void {
  addInputFlags(command)
  addEngineFlag(command)
  addLedgerFlags(command)
}

/** Reads the file, chooses and prints. Standard output holds the flags alone, so that a shell can pass them on. */
export async function runChoice<Rule extends ChoiceRule<Truth, Choice>, Truth, Choice>(
  source: Source,
  flags: ChoiceFlags,
  session: Session,
  job: ChoiceJob<Rule, Truth, Choice>,
): Promise<void> {
  checkReading(job.rule(undefined).newCounter().needs, source.settings)
  const destination = standardOutput(flags, keptFiles(source, job.keyFiles), session.streams)

  async function count(rule: Rule): Promise<Truth> {
    if (flags.engine === 'duckdb') return job.countInDuckdb(rule, (target) => readSource(source, target, session))
    const counter = rule.newCounter()
    await readSource(source, counter, session)
    return counter.total()
  }

  function draw(rule: Rule, truth: Truth): Drawn {
    rule.charge()
    const words = job.describe(rule.choose(truth))
    const change = flags.unit === undefined ? 'any one row' : `all the rows of any one "${flags.unit}"`
    const privacy: Line = ['Privacy', guaranteeInWords(flags.epsilon, 0, `Adding or removing ${change}`)]
    if ('failure' in words) return { texts: [[]], summary: { lines: [privacy] }, failure: words.failure }
    return { texts: [[`${words.flags}\n`]], summary: { lines: [...words.lines, privacy] } }
  }

  async function read(budget: PrivacyBudget | undefined): Promise<ReadData> {
    const rule = job.rule(budget)
    const truth = await count(rule)
    return { room: () => [FLAGS_ROOM], rowsDependOnNoise: false, draw: () => draw(rule, truth) }
  }

  const cost = { epsilon: flags.epsilon, delta: 0 }
  await publish({ cost, plan: job.plan, destination, read }, flags, session)
}
